"""The edit that makes a topic from a few keywords."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import (
    LONGEST_NAME,
    Edit,
    Entry,
    read_list,
    read_name,
    read_topic_ids,
    read_updates,
    written_new_ids,
)
from amscluster.run.edits.targets import LEVELS, Node
from amscluster.topics.summary import Topic
from amscluster.util.errors import InputError
from amscluster.util.language import worded

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor
    from amscluster.topics.changes import TopicChanges


@dataclass(frozen=True)
class Add(Edit):
    kind, required, optional = "add", ("keywords",), ("ids", "updates")
    usage, help = "NAME=WORD,WORD", "add a topic of the documents like those with these keywords"

    name: str
    keywords: tuple[str, ...]
    ids: tuple[Node, ...]  # the topic's and its subtopic's, once they are chosen
    updates: int | None

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        ids = read_topic_ids(entry)
        if not (keywords := read_list(entry["keywords"])):
            raise InputError("add needs one keyword or more.")
        if max(map(len, keywords)) > LONGEST_NAME:
            raise InputError(f"a keyword may have {LONGEST_NAME} characters at most.")
        return cls(place, read_name(entry["add"]), tuple(keywords), ids, read_updates(entry))

    def entry(self) -> Entry:
        entry: Entry = {"add": self.name, "keywords": [*self.keywords]}
        ids = written_new_ids(self.ids)
        return entry | ({"ids": ids, "updates": self.updates} if ids else {})

    @property
    def new_ids(self) -> tuple[Node, ...]:
        return self.ids

    @cached_property
    def key(self) -> str:
        return json.dumps([self.name, *self.keywords], ensure_ascii=False)

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        ids = editor.ids_for(self, LEVELS)
        yield replace(
            self, ids=ids, updates=editor.updates if self.updates is None else self.updates
        )

    def apply(self, editor: "Editor") -> None:
        ids = editor.ids_for(self, LEVELS)
        listed = ", ".join(self.keywords[:10]) + ", …" * (len(self.keywords) > 10)
        failure = worded(f"no document has any of {listed}", f"没有文档含有 {listed} 中的任何一个")
        editor.learns_from(self.updates)
        editor.add_topic(self, ids, lambda: self._learnt(editor, ids), failure)

    def _learnt(self, editor: "Editor", ids: tuple[Node, ...]) -> "TopicChanges | None":
        from amscluster.run.learning import learn_topic  # the other edits need no Numba

        (_, id), (_, subtopic) = ids
        topic = Topic(id, self.name, [*self.keywords], [], 0)
        return learn_topic(editor.run_after(self.updates), topic, subtopic, editor.words)
