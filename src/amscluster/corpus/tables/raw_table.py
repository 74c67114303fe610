"""The raw table that each format's reader gives, and how it is made from rows or records."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus import limits
from amscluster.corpus.batch import batched
from amscluster.corpus.log import log
from amscluster.corpus.tables.cells import Row, filled
from amscluster.corpus.tables.header import Header
from amscluster.corpus.tables.names import role_of
from amscluster.util.arrays import as_text, distinct_names, is_text, spell
from amscluster.util.errors import InputError

Record = dict[str, Any]
_WRAPPERS = ("$oid", "$date", "rendered", "main")  # as in {"id": {"$oid": "5f..."}}
_BATCHES = 25  # at a time, so that the first shows nearly every key
_PADDING = ' \t\ufeff"'


@dataclass(frozen=True)
class RawTable:
    """A table, or a chunk of one, before its columns are given roles."""

    table: pa.Table
    row_numbers: Sequence[int]  # from 1, as a spreadsheet or an editor shows them
    has_header: bool = True
    separator: str | None = None

    def without(self, rows: Collection[int]) -> "RawTable":
        """This table less the rows at these positions."""
        if not rows:
            return self
        kept = [at for at in range(len(self.table)) if at not in rows]
        table = self.table.take(pa.array(kept, pa.int64()))
        return replace(self, table=table, row_numbers=[self.row_numbers[at] for at in kept])

    def slice(self, start: int, stop: int) -> "RawTable":
        return replace(self, table=self.table[start:stop], row_numbers=self.row_numbers[start:stop])


def join(raws: Sequence[RawTable]) -> RawTable:
    """Consecutive chunks as one table."""
    table = pa.concat_tables(raw.table for raw in raws)
    numbers = list(chain.from_iterable(raw.row_numbers for raw in raws))
    return replace(raws[0], table=table, row_numbers=numbers)


@dataclass(frozen=True)
class ColumnLayout:
    """Which cells of a row are columns, and what they are called."""

    positions: list[int]
    names: list[str]
    has_header: bool
    separator: str | None = None

    @classmethod
    def of(
        cls, header: Header, rows: Sequence[Row], separator: str | None = None
    ) -> "ColumnLayout":
        """The layout that these rows show. A column with no name and no value is left out."""
        columns = zip_longest(header.names, *rows[header.start :], fillvalue="")
        used = [at for at, column in enumerate(columns) if any(map(str.strip, column))]
        # In delimited text, cells beyond the header come from a separator inside a value.
        width = len(header.names) if separator else None
        positions = [at for at in used if width is None or at < width]
        names = [header.names[at] if at < len(header.names) else "" for at in positions]
        return cls(positions, distinct_names(names), any(header.names), separator)


def tables_from_rows(
    rows: Iterable[tuple[int, Row]], layout: ColumnLayout, path: object
) -> Iterator[RawTable]:
    """Numbered rows in batches, less the empty ones; short rows are padded."""
    checked = _checked(rows, layout, path)
    for batch in batched(checked, lambda each: 3 * sum(map(len, each[1])) + len(each[1])):
        numbers, cells = zip(*batch, strict=True)
        columns = list(zip(*cells, strict=False))
        arrays = [pa.array(columns[at], pa.large_string()) for at in layout.positions]
        yield RawTable(pa.table(arrays, layout.names), numbers, layout.has_header, layout.separator)


def _checked(
    rows: Iterable[tuple[int, Row]], layout: ColumnLayout, path: object
) -> Iterator[tuple[int, Row]]:
    width = layout.positions[-1] + 1
    margins = sorted(set(range(width)) - set(layout.positions))
    for number, row in rows:
        # A lone "" is how a table of one column writes an empty document.
        if not any(map(str.strip, row)) and not (width == 1 and row == [""]):
            continue
        if len(row) != width or margins:
            row = [*row, *[""] * (width - len(row))]
            if filled([*row[width:], *(row[at] for at in margins)]):
                raise InputError(
                    f"{path}, row {number}, has more cells than the table has columns "
                    f"({len(layout.names)}). Name every column, and put quotes around a value "
                    f"that holds the separator {layout.separator!r}."
                )
        yield number, row


def tables_from_records(records: Iterable[tuple[int, Record]], path: object) -> Iterator[RawTable]:
    """Numbered records in chunks. The columns are the first chunk's keys, read as text."""
    spelt = ((at, {key: _cell(key, each[key]) for key in each}) for at, each in records)
    names: dict[str, None] = {}
    late: set[str] = set()
    for batch in batched(spelt, _bytes, _BATCHES):
        numbers, cells = zip(*batch, strict=True)
        keys = dict.fromkeys(chain.from_iterable(cells))
        names = names or keys
        limits.check_columns(len(names), path)
        late |= keys.keys() - names.keys()
        columns = ([record.get(name) for record in cells] for name in names)
        arrays = [pa.array(column, pa.large_string()) for column in columns]
        yield RawTable(pa.table(arrays, [name.encode(errors="replace") for name in names]), numbers)
    if late:
        log.warning("%s: did not read %s, which the first records lack.", path, sorted(late)[:10])


def _bytes(numbered: tuple[int, Record]) -> int:
    return sum(map(len, filter(None, numbered[1].values())))


def _cell(key: str, value: object) -> bytes | None:
    """A record's value as bytes, since an escape may be half of a surrogate pair."""
    if isinstance(value, str):
        return value.encode(errors="replace")
    if isinstance(value, list) and role_of(key) and all(isinstance(x, str | None) for x in value):
        value = "\n".join(filter(None, value))  # crawlers store whatever a selector matched
    elif isinstance(value, dict) and role_of(key):
        value = next((value[name] for name in _WRAPPERS if name in value), value)
    return None if (text := spell(value)) is None else _cell(key, text)


def without_repeated_headers(raws: Iterable[RawTable], path: Path) -> Iterator[RawTable]:
    """The chunks less rows that repeat the header, as files joined end to end have."""
    count = 0
    for raw in raws:
        repeats = _repeats(raw, path) if raw.has_header and raw.table.num_columns else set()
        count += len(repeats)
        if len(raw.table) > len(repeats):
            yield raw.without(repeats)
    if count:
        log.warning("%s: skipped %d row(s) that repeat the header.", path, count)


def _repeats(raw: RawTable, path: Path) -> set[int]:
    table, names = raw.table, raw.table.column_names
    # The first name may be missing, or follow a byte-order mark.
    if not is_text(table[-1].type) or not any(map(str.isalpha, names[-1])):
        return set()
    suspects = pc.is_in(pc.utf8_trim(as_text(table[-1]), _PADDING), pa.array(names))
    repeats = set()
    for at in pc.indices_nonzero(suspects).to_pylist():
        cells = [str(column[at].as_py() or "").strip(_PADDING) for column in table.columns]
        if all(cell in (name, "") for cell, name in zip(cells, names, strict=True)):
            repeats |= {at} if any(cells[:-1]) or len(cells) == 1 else set()
        elif set(cells) == set(names):
            raise InputError(
                f"{path}, row {raw.row_numbers[at]}, repeats the header in another order. "
                "Keep the joined files apart, in a folder, and give that."
            )
    return repeats
