"""The edit that puts a document in another topic."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import Edit, Entry, around_equals, read_text
from amscluster.run.edits.targets import Target

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor


@dataclass(frozen=True)
class Move(Edit):
    kind, required = "move", ("to",)
    usage, help = "DOCUMENT_ID=3", "move a document"

    id: str
    target: Target

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        return cls(place, read_text(entry["move"]), Target.read(entry["to"]))

    @classmethod
    def option_entry(cls, text: str) -> Entry:
        id, target = around_equals(text, last=True)  # an id may hold one; a number does not
        return {"move": id, "to": target}

    def entry(self) -> Entry:
        return {"move": self.id, "to": str(self.target)}

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self.target,)

    @property
    def documents(self) -> tuple[str, ...]:
        return (self.id,)

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        target = editor.named(self, self.target)
        editor.documents.existing(self)
        yield replace(self, target=target)

    def apply(self, editor: "Editor") -> None:
        for node in editor.nodes(self):
            editor.moves |= dict.fromkeys(editor.rows(self), node)
