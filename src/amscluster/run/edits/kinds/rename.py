"""The edit that names a topic, a subtopic or a story."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import Edit, Entry, read_name
from amscluster.run.edits.targets import Target

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor


@dataclass(frozen=True)
class Rename(Edit):
    kind, required = "rename", ("to",)
    uses_places = False
    usage, help = "3=NAME", "name a topic, a subtopic or a story"

    target: Target
    name: str

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        return cls(place, Target.read(entry["rename"]), read_name(entry["to"]))

    def entry(self) -> Entry:
        return {"rename": str(self.target), "to": self.name}

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self.target,)

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        yield replace(self, target=editor.named(self, self.target))

    def apply(self, editor: "Editor") -> None:
        for node in editor.nodes(self):
            editor.rename(node, self.name)
