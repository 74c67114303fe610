"""Rows of a table that are not data: units under the header, totals and notes at the foot."""

import re
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.log import log
from amscluster.corpus.numbers.cells import read_numbers
from amscluster.corpus.tables.cells import TOTAL
from amscluster.corpus.tables.grid import Grid
from amscluster.util.arrays import spell

_FOOT_ROWS = 10
_PHRASE = re.compile(r"[^\W\d].*[\s:：]")


def without_margins(grid: Grid, path: Path) -> tuple[Grid, dict[str, str]]:
    """The rows of data, and the columns' units if a row gave them. Each row skipped is reported."""
    count = len(grid.table)
    start = int(count > 1 and grid.has_header and _are_units(_cells(grid, 0), _cells(grid, 1)))
    end = count
    while end > max(start + 1, count - _FOOT_ROWS) and _is_foot(_cells(grid, end - 1)):
        end -= 1
    for at in (*range(start), *range(end, count)):
        log.warning(
            "%s: skipped row %d, which holds units, a total or a note: %r.",
            path,
            grid.row_numbers[at],
            " ".join(_cells(grid, at)).strip()[:60],
        )
    units = dict(zip(grid.table.column_names, _cells(grid, 0), strict=True)) if start else {}
    return grid.slice(start, end), units


def _cells(grid: Grid, row: int) -> list[str]:
    return [(spell(column[row].as_py()) or "").strip()[:200] for column in grid.table.columns]


def _are_units(cells: list[str], below: list[str]) -> bool:
    """No number in the row, and words over at least two numbers; or only dashes, for no units."""
    row, next_row = (read_numbers(pa.chunked_array([each])) for each in (cells, below))
    are_words = not row.numeric.any() and (next_row.numeric & ~row.blank).sum() >= 2
    return bool(are_words or (len(cells) > 1 and set(cells) == {"-"}))


def _is_foot(cells: list[str]) -> bool:
    first, *others = [cell for cell in cells if cell] or [""]
    is_note = len(cells) > 1 and not others and _PHRASE.search(first)
    return bool(is_note or TOTAL.fullmatch(first))
