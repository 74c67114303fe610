"""The edit that makes a topic from a few documents."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import (
    Edit,
    Entry,
    around_equals,
    option_ids,
    read_ids,
    read_name,
    read_topic_ids,
    read_updates,
    written_list,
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
class New(Edit):
    kind, required, optional = "new", ("documents",), ("ids", "updates")
    document_keys = ("documents",)
    usage, help = "NAME=ID,ID", "add a topic of these documents, or those of @FILE, and their like"

    name: str
    examples: tuple[str, ...]
    ids: tuple[Node, ...]  # the topic's and its subtopic's, once they are chosen
    updates: int | None

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        name, examples = read_name(entry["new"]), read_ids(entry["documents"])
        return cls(place, name, examples, read_topic_ids(entry), read_updates(entry))

    @classmethod
    def option_entry(cls, text: str) -> Entry:
        name, ids = around_equals(text)
        return {"new": name, "documents": option_ids(ids)}

    def entry(self) -> Entry:
        entry: Entry = {"new": self.name, "documents": written_list(self.examples)}
        ids = written_new_ids(self.ids)
        return entry | ({"ids": ids, "updates": self.updates} if ids else {})

    @property
    def documents(self) -> tuple[str, ...]:
        return self.examples

    @property
    def new_ids(self) -> tuple[Node, ...]:
        return self.ids

    @cached_property
    def key(self) -> str:
        return json.dumps({"new": self.name, "documents": self.examples}, ensure_ascii=False)

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        for topic in editor.topics.values():
            if (topic.level, topic.name) == ("topic", self.name):
                raise InputError(
                    f"{self.place}: topic {topic.id} has that name. To give it more documents, "
                    f"use --move ID,ID={topic.id}."
                )
        edit = replace(self, examples=editor.documents.ids_in(self), updates=editor.updates)
        yield replace(edit, ids=editor.ids_for(edit, LEVELS))

    def apply(self, editor: "Editor") -> None:
        ids, rows = editor.ids_for(self, LEVELS), editor.rows(self)
        editor.learns_from(self.updates)
        failure = worded("none of its documents is in this run", "它的文档都不在本次结果中")
        editor.add_topic(self, ids, lambda: self._learnt(editor, ids, rows), failure, rows)

    def _learnt(
        self, editor: "Editor", ids: tuple[Node, ...], rows: list[int]
    ) -> "TopicChanges | None":
        from amscluster.run.learning import learn_topic  # the other edits need no Numba

        ((_, id), (_, subtopic)), (run, rows) = ids, editor.run_with(rows, self.updates)
        return learn_topic(run, Topic(id, self.name, [], [], 0), subtopic, editor.words, rows)
