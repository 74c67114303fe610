"""edits.yaml. It is the user's: entries are added at its end, and the rest stays as typed."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

from amscluster.corpus.decode import decode
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.kinds import read_entry
from amscluster.util.atomic import atomic
from amscluster.util.errors import InputError
from amscluster.util.out_folder import EDITS_FILE

_MAX_BYTES = 5_000_000
# Notepad's, in China. One short name is too little to tell more apart.
_ENCODINGS = ("utf-8", "utf-16", "gb18030")
_HEADER = """\
# Your corrections, applied in order. After changing any, run `amscluster edit` on this folder.
# 3 is a topic, s12 a subtopic and story7 a story. The name in brackets is the one that it was
# found with, by which it is known again after a refit.
"""


@dataclass(frozen=True)
class EditsFile:
    """The edits in a folder's edits.yaml, and the text that they were read from."""

    edits: list[Edit]
    text: str = _HEADER  # to add entries to
    indent: int = 0
    lines: tuple[int, ...] = ()  # at which the entries start, from 1; none if the text is ours

    @classmethod
    def read(cls, folder: Path) -> "EditsFile":
        path = folder / EDITS_FILE
        if not path.exists():
            return cls([])
        from amscluster.run.edits.syntax import parsed, written  # most runs need no YAML

        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over the {_MAX_BYTES:,} bytes that it may have.")
        text = decode(data := path.read_bytes(), among=_ENCODINGS)
        if text.count("\ufffd") > data.count("\ufffd".encode()):  # a document's id may have one
            raise InputError(f"{path} is not legible. Save it as UTF-8.")
        entries, indent = parsed(text, path)
        edits = [read_entry(f"{path}, line {line}", entry) for line, entry in entries]
        if indent is None:
            return cls(edits, _HEADER + written(edits))
        return cls(edits, text, indent, tuple(line for line, _ in entries))

    def without_last(self, count: int) -> "EditsFile":
        """The file less its last entries. Comments on lines of their own stay."""
        if not count:
            return self
        if not 0 < count <= len(self.edits):
            raise InputError(
                f"{EDITS_FILE} has {len(self.edits)} entries to take back, not {count}."
            )
        from amscluster.run.edits.syntax import written

        edits, lines = self.edits[:-count], self.text.splitlines()
        if not self.lines:
            return EditsFile(edits, _HEADER + written(edits))
        end = self.lines[-count] - 1
        while not lines[end].lstrip().startswith(("-", "－")):  # the dash may stand above its entry
            end -= 1
        comments = [line for line in lines[end:] if line.lstrip().startswith("#")]
        return EditsFile(edits, "\n".join(lines[:end] + comments), self.indent, self.lines[:-count])

    def write(self, folder: Path, added: list[Edit]) -> None:
        from amscluster.run.edits.syntax import written

        entries = textwrap.indent(written(added), " " * self.indent)
        text = "\n".join([*self.text.splitlines(), entries])
        if len(text.encode()) + text.count("\n") > _MAX_BYTES:  # Windows doubles each line's end
            raise InputError(
                f"{EDITS_FILE} would be over the {_MAX_BYTES:,} bytes that it may have."
            )
        with atomic(folder / EDITS_FILE) as scratch:
            scratch.write_text(text, "utf-8")
