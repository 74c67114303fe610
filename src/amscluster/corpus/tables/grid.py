"""What each format's reader gives."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import pyarrow as pa


@dataclass(frozen=True)
class Grid:
    """A table, or a stretch of one."""

    table: pa.Table
    row_numbers: Sequence[int]  # from 1, as a spreadsheet or an editor shows them
    has_header: bool = True
    separator: str | None = None

    def without(self, rows: Collection[int]) -> "Grid":
        if not rows:
            return self
        kept = [at for at in range(len(self.table)) if at not in rows]
        table = self.table.take(pa.array(kept, pa.int64()))
        return replace(self, table=table, row_numbers=[self.row_numbers[at] for at in kept])

    def slice(self, start: int, stop: int) -> "Grid":
        return replace(self, table=self.table[start:stop], row_numbers=self.row_numbers[start:stop])


def join(grids: Sequence[Grid]) -> Grid:
    table = pa.concat_tables(grid.table for grid in grids)
    numbers = list(chain.from_iterable(grid.row_numbers for grid in grids))
    return replace(grids[0], table=table, row_numbers=numbers)
