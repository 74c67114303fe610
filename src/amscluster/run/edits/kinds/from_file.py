"""The option that reads corrections from a workbook or a CSV file. It stands for other edits."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import Edit, Entry, at_place, read_text

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor


@dataclass(frozen=True)
class FromFile(Edit):
    kind, is_entry = "from", False
    usage, help = "FILE", "take the topics that you changed in an exported workbook or a CSV file"

    path: Path

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        path = Path(read_text(entry["from"]))
        return cls(path.name, path)  # the report quotes the place, and need not show the folder

    def entry(self) -> Entry:
        return {"from": str(self.path)}

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        from amscluster.run.edits.changed_topics import changes_in
        from amscluster.run.edits.kinds import read_entry
        from amscluster.run.edits.saved_table import read_saved_rows

        rows = read_saved_rows(self.path)
        with at_place(self.place):
            entries, remarks = changes_in(rows, editor)
        editor.remarks += [f"{self.place}: {remark}" for remark in remarks]
        for entry in entries:
            yield from read_entry(self.place, entry).completed(editor)

    def apply(self, editor: "Editor") -> None:
        raise TypeError("Only the edits that the file stands for are applied.")
