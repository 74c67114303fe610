"""The names and descriptions that a language model has suggested for a run's topics.

They are stored beside the model, and go with it at a refit. Only `amscluster name` adds to them.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np
import xxhash

from amscluster.run.archive import Archive
from amscluster.run.index import NAMES_FILE
from amscluster.topics.summary import Topic

_FORMAT = 1


@dataclass(frozen=True)
class Suggestion:
    level: Literal["topic", "subtopic"]
    id: int
    # A digest of the name that the topic had from its keywords. That changes with what the topic
    # holds, and the suggestion then no longer applies.
    replaces: str
    quoted: list[int]  # the keys of the documents whose headlines were sent
    name: str
    description: str
    model: str


def name_digest(topic: Topic) -> str:
    return xxhash.xxh3_64_hexdigest(topic.name.encode(errors="replace"))


def read_suggestions(archive: Archive) -> list[Suggestion]:
    """The stored ones, oldest first, less any that may quote a document which has left the run.

    A damaged file has none, since they can be asked for again.
    """
    try:
        content = archive.storage.read_json(NAMES_FILE)
        stored = [Suggestion(**each) for each in content["names"] if content["format"] == _FORMAT]
        quoted = np.array([key for each in stored for key in each.quoted], np.int64)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []
    gone = set(quoted[~np.isin(quoted, archive.versions.keys)].tolist())
    return [each for each in stored if gone.isdisjoint(each.quoted)]


def store_suggestions(archive: Archive, new: Iterable[Suggestion] = ()) -> None:
    """Write them again with the `new` ones. This erases those on documents that have left."""
    if kept := [*read_suggestions(archive), *new]:
        archive.storage.write_json(NAMES_FILE, {"format": _FORMAT, "names": [*map(asdict, kept)]})
    else:
        archive.storage.delete(NAMES_FILE)


def with_suggestions(topics: list[Topic], suggestions: list[Suggestion]) -> list[Topic]:
    """The topics under their latest suggested names.

    A name that the user gave stays, and no topic takes a name that another of its level has.
    """
    latest = {(each.level, each.id, each.replaces): each for each in suggestions}
    taken, named = {(topic.level, topic.name.casefold()) for topic in topics}, []
    for topic in topics:
        suggestion = latest.get((topic.level, topic.id, name_digest(topic)))
        if suggestion and not topic.by_user:
            key = topic.level, suggestion.name.casefold()
            name = topic.name if key in taken else suggestion.name
            taken.add(key)
            topic = replace(topic, name=name, description=suggestion.description)
        named.append(topic)
    return named
