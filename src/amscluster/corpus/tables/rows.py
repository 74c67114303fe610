"""Rows of cells, gathered into named columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa

from amscluster.corpus.batch import batched
from amscluster.corpus.tables.cells import Row, filled
from amscluster.corpus.tables.grid import Grid
from amscluster.corpus.tables.header import Header
from amscluster.util.arrays import distinct_names
from amscluster.util.errors import InputError


@dataclass(frozen=True)
class Layout:
    """Which cells of a row are columns, and what they are called."""

    positions: list[int]
    names: list[str]
    has_header: bool
    separator: str | None = None

    @classmethod
    def of(cls, header: Header, rows: Sequence[Row], separator: str | None = None) -> "Layout":
        """A column with neither a name nor a value in these rows is a margin."""
        columns = zip_longest(header.names, *rows[header.start :], fillvalue="")
        used = [at for at, column in enumerate(columns) if any(map(str.strip, column))]
        # In delimited text, cells beyond the header come from a separator inside a value.
        width = len(header.names) if separator else None
        positions = [at for at in used if width is None or at < width]
        names = [header.names[at] if at < len(header.names) else "" for at in positions]
        return cls(positions, distinct_names(names), any(header.names), separator)


def gather(rows: Iterable[tuple[int, Row]], layout: Layout, path: object) -> Iterator[Grid]:
    """Numbered rows in batches, less the empty ones; short rows are padded."""
    checked = _checked(rows, layout, path)
    for batch in batched(checked, lambda each: 3 * sum(map(len, each[1])) + len(each[1])):
        numbers, cells = zip(*batch, strict=True)
        columns = list(zip(*cells, strict=False))
        arrays = [pa.array(columns[at], pa.large_string()) for at in layout.positions]
        yield Grid(pa.table(arrays, layout.names), numbers, layout.has_header, layout.separator)


def _checked(
    rows: Iterable[tuple[int, Row]], layout: Layout, path: object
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
