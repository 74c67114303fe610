"""What follows from all the edits together: other documents' moves, and the topics' new names."""

import json
from dataclasses import replace

import numpy as np
import xxhash

from amscluster.run.edits.editor import Editor
from amscluster.run.edits.memory import NAMED_AS_FOUND
from amscluster.run.edits.places import first_by_hash, places_after
from amscluster.run.edits.targets import Target
from amscluster.run.edits.teaching import taught_steps
from amscluster.topics.changes import Step, TopicChanges
from amscluster.topics.summary import COLUMN_OF, Topic

_UNCHANGED = 0.8  # the Jaccard overlap with its found documents, from which a topic keeps its name
_SAMPLE = 50_000


def derived_changes(editor: Editor) -> TopicChanges:
    """The steps by which other documents follow the user's, and the topics with their new names.

    They are remembered until the edits change, so they outlast the removal of old documents.
    """
    memory = editor.memory
    if len(editor.steps) == len(editor.found_steps) and not (editor.moves or editor.lesson_edits):
        memory.derived = {}
        return TopicChanges([])
    said = [(edit.key, memory.digests_of(edit)) for edit in editor.applied]
    key = xxhash.xxh3_64_hexdigest(json.dumps([said, editor.latest_use]).encode())
    if memory.derived == NAMED_AS_FOUND:
        memory.derived = NAMED_AS_FOUND | {"key": key}
    if memory.derived.get("key") != key:
        steps, lessons = taught_steps(editor, memory.derived.get("lessons", {}))
        topics = _renamed_topics(editor, steps)
        memory.derived = {"key": key, "lessons": lessons} | TopicChanges(topics).to_json()
        for topic in topics:
            names = memory.former_names.setdefault(str(Target((topic.level, topic.id))), [])
            names += [] if topic.name in names else [topic.name]
    parts = memory.derived, *memory.derived["lessons"].values()
    return sum(map(TopicChanges.from_json, parts), TopicChanges([]))


def is_same_topic(held: np.ndarray, holds: np.ndarray) -> bool:
    """Whether the documents that a topic held and holds, both flagged, are much the same."""
    return bool(np.count_nonzero(held & holds) >= _UNCHANGED * np.count_nonzero(held | holds))


def _renamed_topics(editor: Editor, taught: list[Step]) -> list[Topic]:
    """The topics that hold other documents than they were found with, described anew.

    A name that the user gave stays. The documents are those of the time of the edits, so an
    update renames nothing.
    """
    found = places_after(editor.run, editor.found_steps, {}, [])
    now, changed = editor.places(taught), []
    latest = max(
        [editor.latest_use, *(editor.found[n].added for n in editor.heirs if n in editor.found)]
    )
    for node, topic in editor.topics.items():
        rows = editor.rows_until(max(latest, topic.added))
        was, holds = (each[COLUMN_OF[topic.level]][rows] == topic.id for each in (found, now))
        is_changed = not is_same_topic(was, holds)
        # A topic that the user has made is described already, by the user's own words.
        if is_changed and holds.any() and not (editor.found[node].by_user and not was.any()):
            changed.append((node, max(latest, topic.added)))
    topics = dict(editor.topics)
    for node, update in sorted(changed, key=lambda each: each[0][0] != "topic"):
        topic, rows = topics[node], first_by_hash(editor.run, editor.rows_until(update), _SAMPLE)
        taken = [t.name for t in topics.values() if t.parent == topic.parent and t is not topic]
        members = now[COLUMN_OF[topic.level]][rows] == topic.id
        kin = None if topic.parent is None else now["cluster"][rows] == topic.parent
        if members.any():
            described = editor.described(topic, rows, members, taken, kin)
            topics[node] = replace(described, name=topic.name) if topic.by_user else described
    return [topics[node] for node, _ in changed]
