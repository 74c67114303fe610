"""Documents' ids as a user lists them: on the command line, or in a file."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.decode import decode
from amscluster.corpus.files import check_exists, file_format
from amscluster.corpus.limits import check_document
from amscluster.corpus.tables.formats import stream_raw_tables
from amscluster.util.arrays import as_text
from amscluster.util.errors import InputError

_COMMAS = re.compile("[,，、;；\t]")
_HEADINGS = {"id", "ids", "编号"}


def listed_ids(given: str, known: pa.ChunkedArray) -> list[str]:
    """The ids in `ID,ID` or in `@FILE`. The `known` ones tell an id with a comma from a list."""
    is_file = given.startswith("@") and not pc.any(pc.equal(known, given)).as_py()
    entries = _entries(Path(given[1:]).expanduser()) if is_file else [given]
    whole = set(known.filter(pc.is_in(known, pa.array(entries, pa.string()))).to_pylist())
    if is_file and entries and entries[0] not in whole and entries[0].lower() in _HEADINGS:
        entries = entries[1:]
    parts = ([each] if each in whole else map(str.strip, _COMMAS.split(each)) for each in entries)
    return [id for ids in parts for id in ids if id]


def _entries(path: Path) -> list[str]:
    """A text file's lines, or a table's column of ids."""
    check_exists(path)
    if file_format(path) in (None, "text"):
        check_document(path.stat().st_size, path)
        return [line.strip() for line in decode(path.read_bytes()).splitlines() if line.strip()]
    entries = []
    for number, raw in enumerate(stream_raw_tables(path, None, ())):
        names = raw.table.column_names
        named = [name for name in names if name.strip().lower() in _HEADINGS]
        if not named and len(names) > 1:
            raise InputError(f"{path} has several columns, and none is called id.")
        if raw.has_header and not named and not number:  # the first id was taken for a heading
            entries.append(names[0])
        cells = as_text(raw.table[(named or names)[0]]).drop_null()
        entries += pc.utf8_trim_whitespace(cells).to_pylist()
    return entries
