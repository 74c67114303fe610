"""Reading a user's table of numbers as rows of features, with an account of every column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.corpus.log import log
from amscluster.corpus.numbers.cells import Reading, read_numbers, shown_mark
from amscluster.corpus.numbers.columns import sort_columns
from amscluster.corpus.numbers.options import TableOptions
from amscluster.corpus.tables.cells import TOTAL
from amscluster.corpus.tables.formats import read_raw_table
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import as_text, blank_to_null, spell
from amscluster.util.errors import InputError

MAX_COLUMNS = 5000
LARGEST_VALUE = 1e100  # sums of squares must stay finite
_FOOT_ROWS = 10
_PHRASE = re.compile(r"[^\W\d].*[\s:：]")


@dataclass(frozen=True)
class NumberTable:
    """A user's table, with the values of the columns that serve as features."""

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
    raw = read_raw_table(path, options.encoding)
    if raw.table.num_columns > MAX_COLUMNS:
        raise InputError(
            f"{path} has {raw.table.num_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep those that you need, or reduce them by PCA first."
        )
    raw, units = _without_units_and_totals(raw, path)
    readings, left_out = sort_columns(raw, options, path)
    table_mark = shown_mark(readings.values())
    features = {}
    for name, reading in readings.items():
        column = _Column(raw, name, path)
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
    return NumberTable(raw.table, raw.row_numbers, list(features), values, by_reason, used)


@dataclass(frozen=True)
class _Column:
    """One feature, checked cell by cell."""

    raw: RawTable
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
        """The unit that the column's cells share."""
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
        separator = self.raw.separator
        if (point < comma).all() and (separator == "," or (separator != ";" and all_alike)):
            return "."
        raise self._fault(
            ambiguous, "could have decimals or thousands. Say which with --decimal . or --decimal ,"
        )

    def _fault(self, cells: np.ndarray, problem: str) -> InputError:
        first, *others = np.flatnonzero(cells).tolist()
        cell = spell(self.raw.table[self.name][first].as_py()) or ""
        shown = repr(cell[:40]) if cell.strip() else "the empty cell"
        rows = ", ".join(str(self.raw.row_numbers[at]) for at in others[:5])
        more = f" and {len(others) - 5:,} more" if len(others) > 5 else ""
        return InputError(
            f"{self.path}, row {self.raw.row_numbers[first]}, column {self.name!r}: {shown} "
            + problem
            + (f" (Also in row {rows}{more}.)" if others else "")
        )


def _without_units_and_totals(raw: RawTable, path: Path) -> tuple[RawTable, dict[str, str]]:
    """The rows of data, and the columns' units if a row gave them. Each row skipped is reported."""
    count = len(raw.table)
    start = int(count > 1 and raw.has_header and _are_units(_cells(raw, 0), _cells(raw, 1)))
    end = count
    while end > max(start + 1, count - _FOOT_ROWS) and _is_foot(_cells(raw, end - 1)):
        end -= 1
    for at in (*range(start), *range(end, count)):
        log.warning(
            "%s: skipped row %d, which holds units, a total or a note: %r.",
            path,
            raw.row_numbers[at],
            " ".join(_cells(raw, at)).strip()[:60],
        )
    units = dict(zip(raw.table.column_names, _cells(raw, 0), strict=True)) if start else {}
    return raw.slice(start, end), units


def _cells(raw: RawTable, row: int) -> list[str]:
    return [(spell(column[row].as_py()) or "").strip()[:200] for column in raw.table.columns]


def _are_units(cells: list[str], below: list[str]) -> bool:
    """Whether a row gives units: words above at least two numbers, or only dashes."""
    row, next_row = (read_numbers(pa.chunked_array([each])) for each in (cells, below))
    are_words = not row.numeric.any() and (next_row.numeric & ~row.blank).sum() >= 2
    return bool(are_words or (len(cells) > 1 and set(cells) == {"-"}))


def _is_foot(cells: list[str]) -> bool:
    first, *others = [cell for cell in cells if cell] or [""]
    is_note = len(cells) > 1 and not others and _PHRASE.search(first)
    return bool(is_note or TOTAL.fullmatch(first))
