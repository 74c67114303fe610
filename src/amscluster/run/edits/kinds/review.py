"""The edit that records an answer to a question of the review view."""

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
from amscluster.run.edits.targets import LEVELS, Node, Target
from amscluster.topics.summary import Topic
from amscluster.util.errors import InputError

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor
    from amscluster.topics.changes import TopicChanges


@dataclass(frozen=True)
class Review(Edit):
    """The topic of a document that amscluster asked about: one that exists, or a new `name`.

    A move tells of a mistake that the user came across. Answers are a fair sample, of right and
    wrong alike, so every document is filed again by them.
    """

    kind, optional, document_keys = "review", ("to", "name", "ids", "updates"), ("review",)
    uses_places = False
    usage, help = "ID=3", "answer a question of to-label.csv; all documents follow the answers"

    asked: tuple[str, ...]
    target: Target | None
    name: str | None
    ids: tuple[Node, ...]  # of a new topic and its subtopic, once they are chosen
    updates: int | None

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        if ("to" in entry) == ("name" in entry):
            raise InputError("review needs either `to:` and a topic, or `name:` for a new one.")
        target = Target.read(entry["to"]) if "to" in entry else None
        if target and target.node[0] != "topic":
            raise InputError(f"an answer is a topic, and not a {target.node[0]}.")
        name, ids = (None, ()) if target else (read_name(entry["name"]), read_topic_ids(entry))
        return cls(place, read_ids(entry["review"]), target, name, ids, read_updates(entry))

    @classmethod
    def option_entry(cls, text: str) -> Entry:
        ids, target = around_equals(text, last=True)
        return {"review": option_ids(ids), "to": target}

    def entry(self) -> Entry:
        ids = written_new_ids(self.ids) or None
        more = {"to": self.target and str(self.target), "name": self.name, "ids": ids}
        entry = {"review": written_list(self.asked), **more, "updates": self.updates}
        return {key: value for key, value in entry.items() if value is not None}

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self.target,) if self.target else ()

    @property
    def documents(self) -> tuple[str, ...]:
        return self.asked

    @property
    def new_ids(self) -> tuple[Node, ...] | None:
        return None if self.target else self.ids

    @cached_property
    def key(self) -> str:
        entry = {key: value for key, value in self.entry().items() if key != "ids"}
        return json.dumps(entry, ensure_ascii=False)

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        edit = replace(self, asked=editor.documents.ids_in(self), updates=editor.updates)
        if target := self.target or self._named(editor):
            yield replace(edit, target=editor.named(self, target), name=None, ids=())
        else:
            yield replace(edit, ids=editor.ids_for(edit, LEVELS))

    def apply(self, editor: "Editor") -> None:
        rows, nodes = editor.rows(self), editor.nodes(self)
        if self.name:
            ids = editor.ids_for(self, LEVELS)
            editor.add_topic(self, ids, lambda: self._empty_topic(ids), "it has no topic")
            nodes = [ids[0]]
        for node in nodes:
            editor.answer(self, rows, node, self.updates)

    def _named(self, editor: "Editor") -> Target | None:
        """The topic that has the new name already, as after an earlier answer."""
        topics = (node for node, topic in editor.topics.items() if topic.name == self.name)
        return next((Target(node) for node in topics if node[0] == "topic"), None)

    def _empty_topic(self, ids: tuple[Node, ...]) -> "TopicChanges":
        from amscluster.topics.changes import TopicChanges

        topic = Topic(ids[0][1], self.name or "", [], [], 0)
        return TopicChanges(
            [topic, replace(topic, id=ids[1][1], level="subtopic", parent=topic.id)]
        )
