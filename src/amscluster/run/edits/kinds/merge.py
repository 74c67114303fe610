"""The edit that merges topics, subtopics or stories, or puts a subtopic under another topic."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import Edit, Entry, read_targets
from amscluster.run.edits.targets import Target
from amscluster.util.errors import InputError

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor


@dataclass(frozen=True)
class Merge(Edit):
    kind = "merge"
    usage, help = "2,3", "merge into the first; 2,s12 puts the subtopic under topic 2"

    listed: tuple[Target, ...]

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        listed = read_targets(entry["merge"])
        if len({target.node for target in listed}) < max(len(listed), 2):
            raise InputError("merge needs two or more different topics.")
        if len({target.node[0] == "story" for target in listed}) > 1:
            raise InputError("a story can only be merged with other stories.")
        return cls(place, listed)

    def entry(self) -> Entry:
        return {"merge": [*map(str, self.listed)]}

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.listed

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        yield replace(self, listed=tuple(editor.named(self, each) for each in self.listed))

    def apply(self, editor: "Editor") -> None:
        nodes = [*dict.fromkeys(editor.nodes(self))]
        for node in nodes[1:]:
            first = nodes[0]
            if first[0] == node[0]:
                editor.merge(node, first)
            elif first[0] == "topic":
                editor.set_parents({node[1]: first[1]})
            else:
                raise InputError(f"{self.place}: a topic cannot go into a subtopic.")
