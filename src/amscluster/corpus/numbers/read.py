"""A user's table as rows of features, with an account of every column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.corpus.numbers.cells import Reading, shown_mark
from amscluster.corpus.numbers.columns import sort_columns
from amscluster.corpus.numbers.margins import without_margins
from amscluster.corpus.numbers.options import TableOptions
from amscluster.corpus.tables.formats import read_grid
from amscluster.corpus.tables.grid import Grid
from amscluster.util.arrays import as_text, blank_to_null, spell
from amscluster.util.errors import InputError

MAX_COLUMNS = 5000
LARGEST_VALUE = 1e100  # sums of squares must stay finite


@dataclass(frozen=True)
class NumberTable:
    table: pa.Table  # the input's columns
    row_numbers: Sequence[int]
    features: list[str]
    values: np.ndarray  # rows x features, NaN where a value is missing
    left_out: dict[str, list[str]]  # the others: id, label, text, empty, constant or unchosen
    units: list[str]  # each feature's, from its cells or a row of units; "" for none

    @property
    def id_column(self) -> str | None:
        return next(iter(self.left_out.get("id", [])), None)

    @property
    def label_column(self) -> str | None:
        return next(iter(self.left_out.get("label", [])), None)

    @cached_property
    def ids(self) -> pa.Array:
        """The id column as text, or else each row's place among the rows of data, from 1."""
        if self.id_column is None:
            return pa.arange(1, len(self.values) + 1).cast(pa.large_string())
        return as_text(self.table[self.id_column])

    @cached_property
    def classes(self) -> tuple[list[str], np.ndarray]:
        """The label column's distinct values, and each row's among them (-1 for none)."""
        if self.label_column is None:
            return [], np.full(len(self.values), -1)
        cells = blank_to_null(as_text(self.table[self.label_column])).to_pylist()
        names = sorted(set(cells) - {None}, key=lambda name: (len(name) * name.isdigit(), name))
        codes = {name: code for code, name in enumerate(names)}
        return names, np.array([codes.get(cell, -1) for cell in cells])


def read_number_table(
    path: Path, options: TableOptions, *, drop_constant: bool = True
) -> NumberTable:
    """Read the features; a cell that is no number stops with its row and column."""
    grid = read_grid(path, options.encoding)
    if grid.table.num_columns > MAX_COLUMNS:
        raise InputError(
            f"{path} has {grid.table.num_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep those that you need, or reduce them by PCA first."
        )
    grid, units = without_margins(grid, path)
    readings, left_out = sort_columns(grid, options, path)
    table_mark = shown_mark(readings.values())
    features = {}
    for name, reading in readings.items():
        column = _Column(grid, name, path)
        values = column.values(reading, options, table_mark)
        units[name] = column.unit(reading, values) or units.get(name, "").strip("()（）[]-")
        if drop_constant and np.nanmin(values) == np.nanmax(values):
            left_out[name] = "constant"
        else:
            features[name] = values
    if not features:
        reasons = ", ".join(f"{name[:40]!r} ({why})" for name, why in islice(left_out.items(), 20))
        raise InputError(
            f"{path} has no column of numbers that vary; it has {reasons}. Name the features "
            "with --columns, or, for documents, use `amscluster cluster`."
        )

    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(name)
    values = np.column_stack(list(features.values()))
    used = [units[name] for name in features]
    return NumberTable(grid.table, grid.row_numbers, list(features), values, by_reason, used)


@dataclass(frozen=True)
class _Column:
    """One feature, checked cell by cell."""

    grid: Grid
    name: str
    path: Path

    def values(self, reading: Reading, options: TableOptions, table_mark: str | None) -> np.ndarray:
        leave_out = f"or leave the column out with --exclude {self.name!r}"
        if (text := ~reading.numeric & ~reading.blank).any():
            raise self._fault(text, f"is not a number. Correct it, {leave_out}.")
        mark = options.decimal or self._mark(reading, table_mark)
        values = reading.by_mark[mark]
        if (other_mark := np.isnan(values) & ~reading.blank).any():
            raise self._fault(other_mark, f"is not a number where {mark!r} is the decimal mark.")
        if (huge := np.abs(values) > LARGEST_VALUE).any():
            raise self._fault(huge, f"is infinite or too large. Correct or clear it, {leave_out}.")
        if options.missing == "stop" and reading.blank.any():
            raise self._fault(
                reading.blank,
                "is a missing value. Fill it in, or use --missing skip (such rows get cluster -1) "
                f"or --missing fill (the column's median), {leave_out}.",
            )
        return values

    def unit(self, reading: Reading, values: np.ndarray) -> str:
        """The one that the column's cells share."""
        measured = (values != 0) & np.isfinite(values)  # zero needs no unit
        if reading.units is None or not measured.any():
            return ""
        codes = reading.units.indices.to_numpy()
        usual = np.bincount(codes[measured]).argmax()
        if (other := measured & (codes != usual)).any():
            raise self._fault(other, "is not in the unit of the column's other cells.")
        return str(reading.units.dictionary[usual].as_py()).replace("%", "% as a fraction")

    def _mark(self, reading: Reading, table_mark: str | None) -> str:
        """The decimal mark, by the column's own cells, else the table's, else the separator."""
        if reading.votes(".") or reading.votes(","):
            return max(".,", key=reading.votes)
        ambiguous = reading.ambiguous
        if table_mark or not ambiguous.any():
            return table_mark or "."
        point, comma = (np.abs(reading.by_mark[mark][ambiguous]) for mark in ".,")
        all_alike = (ambiguous | reading.blank).all()
        separator = self.grid.separator
        if (point < comma).all() and (separator == "," or (separator != ";" and all_alike)):
            return "."
        raise self._fault(
            ambiguous, "could have decimals or thousands. Say which with --decimal . or --decimal ,"
        )

    def _fault(self, cells: np.ndarray, problem: str) -> InputError:
        first, *others = np.flatnonzero(cells).tolist()
        cell = spell(self.grid.table[self.name][first].as_py()) or ""
        shown = repr(cell[:40]) if cell.strip() else "the empty cell"
        rows = ", ".join(str(self.grid.row_numbers[at]) for at in others[:5])
        more = f" and {len(others) - 5:,} more" if len(others) > 5 else ""
        return InputError(
            f"{self.path}, row {self.grid.row_numbers[first]}, column {self.name!r}: {shown} "
            + problem
            + (f" (Also in row {rows}{more}.)" if others else "")
        )
