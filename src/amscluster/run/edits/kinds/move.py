"""The edit that puts documents in another topic."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import (
    Edit,
    Entry,
    around_equals,
    learning_entry,
    option_ids,
    read_ids,
    read_learning,
    written_list,
)
from amscluster.run.edits.targets import Target
from amscluster.util.errors import InputError

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor


@dataclass(frozen=True)
class Move(Edit):
    kind, required, optional, document_keys = "move", ("to",), ("learn", "updates"), ("move",)
    usage, help = "ID,ID=3", "move documents; @FILE=3 takes their ids from a file's lines"

    ids: tuple[str, ...]
    target: Target
    learns: bool
    updates: int | None

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        if (target := Target.read(entry["to"])).node[0] == "story":
            raise InputError("documents move to a topic or a subtopic, and not to a story.")
        return cls(place, read_ids(entry["move"]), target, *read_learning(entry))

    @classmethod
    def option_entry(cls, text: str) -> Entry:
        ids, target = around_equals(text, last=True)  # an id may hold one; a number does not
        return {"move": option_ids(ids), "to": target, "learn": True}

    def entry(self) -> Entry:
        entry = {"move": written_list(self.ids), "to": str(self.target)}
        return entry | learning_entry(self.learns, self.updates)

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self.target,)

    @property
    def documents(self) -> tuple[str, ...]:
        return self.ids

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        target, ids = editor.named(self, self.target), editor.documents.ids_in(self)
        yield replace(self, ids=ids, target=target, updates=editor.updates)

    def apply(self, editor: "Editor") -> None:
        rows = editor.rows(self)
        for node in editor.nodes(self):
            editor.place(self, rows, node, "move" if self.learns else None, self.updates)
