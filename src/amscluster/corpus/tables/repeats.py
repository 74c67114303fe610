"""Files that were joined end to end each bring their header."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.log import log
from amscluster.corpus.tables.grid import Grid
from amscluster.util.arrays import as_text, is_text
from amscluster.util.errors import InputError

_PADDING = ' \t\ufeff"'


def without_repeated_headers(grids: Iterable[Grid], path: Path) -> Iterator[Grid]:
    """Nor any stretch that is left without rows."""
    count = 0
    for grid in grids:
        repeats = _repeats(grid, path) if grid.has_header and grid.table.num_columns else set()
        count += len(repeats)
        if len(grid.table) > len(repeats):
            yield grid.without(repeats)
    if count:
        log.warning("%s: skipped %d row(s) that repeat the header.", path, count)


def _repeats(grid: Grid, path: Path) -> set[int]:
    table, names = grid.table, grid.table.column_names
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
                f"{path}, row {grid.row_numbers[at]}, repeats the header in another order. "
                "Keep the joined files apart, in a folder, and give that."
            )
    return repeats
