"""CSV that is safe to open in Excel."""

import codecs
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from amscluster.util.arrays import as_text
from amscluster.util.atomic import atomic

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def write_csv(table: pa.Table, path: Path | str) -> None:
    with CsvWriter(path, table.schema) as writer:
        writer.write(table)


class CsvWriter:
    """Writes tables of one schema to a file that appears when the block succeeds."""

    def __init__(self, path: Path | str, schema: pa.Schema) -> None:
        self._path = Path(path)
        names = _defused(pa.array(schema.names, pa.large_string())).to_pylist()
        kinds = [kind if _is_plain(kind) else pa.large_string() for kind in schema.types]
        self._schema = pa.schema(zip(names, kinds, strict=True))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            file = stack.enter_context(stack.enter_context(atomic(self._path)).open("wb"))
            file.write(codecs.BOM_UTF8)  # without it, Excel assumes the system's code page
            self._writer = stack.enter_context(pyarrow.csv.CSVWriter(file, self._schema))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def write(self, table: pa.Table) -> None:
        columns = [c if _is_plain(c.type) else _defused(as_text(c)) for c in table.columns]
        self._writer.write_table(pa.Table.from_arrays(columns, schema=self._schema))


def _is_plain(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_date)
    return any(test(kind) for test in tests)


def _defused(cells: pa.Array) -> pa.Array:
    """An apostrophe before whatever a spreadsheet would run; quotes alone don't stop it."""
    risky = pc.match_substring_regex(cells, _FORMULA)
    if not pc.any(risky).as_py():
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
