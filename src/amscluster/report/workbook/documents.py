"""The topics' sheets: a row for each document."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.report.workbook import limits
from amscluster.report.workbook.limits import Changes, fitted, is_moment, links, shareable
from amscluster.report.workbook.reorder import Reordered
from amscluster.report.workbook.row_order import RowOrder, looked_up
from amscluster.report.workbook.sheets import Column, Sheet, Style, text_width
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.store import OWN
from amscluster.util.arrays import as_text, beside, blank_to_null, is_text
from amscluster.util.progress import Progress

_LINES = 2
_WIDEST = {"ID": 24, "Title": 46, "Subtopic": 24, "Story": 32, "Text": 70, "Link": 24}
_WIDEST_OTHER = 30
_SHOWN_AGAIN = ("Title", "Date", "Link")  # which are read from the input's own columns
# Few enough digits to be an amount, and not a telephone number or an id.
_AMOUNT = r"^-?(0|[1-9]\d{0,8})(\.\d{1,6})?$"


@dataclass
class _Seen:
    """What holds of all of a column's values so far."""

    is_own: bool
    kind: pa.DataType = field(default_factory=pa.null)
    changes: Changes = field(default_factory=Changes)
    width: float = 0
    is_amounts: bool = True
    repeats: list[str] = field(default_factory=lambda: [*_SHOWN_AGAIN])

    def fit(self, column: pa.ChunkedArray, is_prose: bool) -> pa.Array:
        values = fitted(column, self.changes)
        self.kind = values.type
        return shareable(values, self.changes) if is_text(self.kind) else values

    def measure(self, values: pa.Array, batch: pa.RecordBatch) -> None:
        texts = blank_to_null(as_text(pa.chunked_array([values])))
        self.width = max(self.width, text_width(texts))
        if self.is_own:
            given = texts.is_valid()
            self.is_amounts = (
                self.is_amounts and not pc.match_substring_regex(texts, _AMOUNT).false_count
            )
            self.repeats = [
                name
                for name in self.repeats
                if texts.filter(given).equals(batch[name].filter(given).cast(texts.type))
            ]

    @property
    def is_shown(self) -> bool:
        return self.width > 0 and not (self.is_own and self.repeats)

    @property
    def becomes_numbers(self) -> bool:
        """Text files have no types, and Excel neither sorts nor sums numbers that are text."""
        return self.is_own and self.is_amounts and is_text(self.kind)

    @property
    def style(self) -> Style:
        if is_moment(self.kind):
            return "date" if pa.types.is_date(self.kind) else "time"
        if pa.types.is_integer(self.kind):
            return "whole"
        return "text" if is_text(self.kind) and not self.becomes_numbers else "number"


def document_sheets(
    edited: EditedRun, order: RowOrder, changes: Changes, spill: IO, progress: Progress
) -> list[Sheet]:
    """The sheets read their rows from `spill`, an empty file."""
    seen: dict[str, _Seen] = {}
    progress.start("Reading", len(order.places))
    rows = Reordered(progress.counting(_batches(edited, changes, seen)), order.places, spill)
    shown = [name for name, column in seen.items() if column.is_shown or name == "Text"]
    changes["columns"] += len(shown[limits.SHEET_COLUMNS :])
    columns = [_column(name, seen[name]) for name in shown[: limits.SHEET_COLUMNS]]
    for column in columns:
        changes.update(seen[column.name].changes)
    amounts = [column.name for column in columns if seen[column.name].becomes_numbers]

    def tables(places: range) -> Iterator[pa.Table]:
        for table in progress.counting(rows.tables(places)):
            values = {column.name: table[column.name] for column in columns}
            yield pa.table(values | {n: blank_to_null(values[n]).cast("double") for n in amounts})

    return [Sheet(name, columns, tables(at), len(at), lines=_LINES) for name, at in order.pages]


def _column(name: str, seen: _Seen) -> Column:
    if name == "Text":
        return Column(name, "text", _WIDEST[name])
    if name == "Confidence":
        return Column.holding(name, "decimal", 0)
    style = "link" if name == "Link" else seen.style
    return Column.holding(name, style, seen.width, _WIDEST.get(name, _WIDEST_OTHER))


def _batches(
    edited: EditedRun, changes: Changes, seen: dict[str, _Seen]
) -> Iterator[pa.RecordBatch]:
    run, found = edited.run, _found(edited)
    for table in run.documents(["id", "date", "title", "url", "text"]):
        here, found = found[: len(table)], found[len(table) :]
        ours = {"ID": table["id"], "Date": table["date"], "Title": table["title"]}
        ours |= {"Subtopic": here["Subtopic"], "Story": here["Story"]}
        # A text that opens with blank lines would look empty.
        ours |= {"Text": pc.ascii_ltrim_whitespace(table["text"]), "Link": table["url"]}
        ours |= dict(zip(here.column_names, here.columns, strict=True))
        theirs = table.select([name for name in table.column_names if name.startswith(OWN)])
        names = pa.chunked_array([[n.removeprefix(OWN) for n in theirs.column_names]], pa.string())
        theirs = theirs.rename_columns(fitted(names, Changes()).to_pylist())
        table, values = beside(pa.table(ours), theirs), {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            so_far = seen.setdefault(name, _Seen(is_own=name not in ours))
            values[name] = so_far.fit(column, is_prose=name in ("Title", "Text"))
        addresses = blank_to_null(values["Link"])
        # The sample's addresses lead nowhere.
        is_sample = run.origin.model_written
        values["Link"] = pa.nulls(len(table), "string") if is_sample else links(addresses, changes)
        batch = pa.record_batch(values)
        for name in values.keys() - {"Text"}:  # which is nearly all of the bytes
            seen[name].measure(values[name], batch)
        yield batch


def _found(edited: EditedRun) -> pa.Table:
    """What the run made of each document."""
    run, placed = edited.run, edited.placed
    originals = placed["original"].to_numpy()
    reprinted = pa.array(originals, mask=originals == np.arange(len(originals)))
    columns = {
        "Subtopic": looked_up(placed["subtopic"], edited.at("subtopic"), "name"),
        "Story": looked_up(placed["story"], edited.at("story"), "name"),
        "Confidence": placed["confidence"].to_numpy().astype(np.float64).round(4),
        "Reprint of": run.columns("documents", ["id"])["id"].take(reprinted),
    }
    return pa.table(columns | ({"Fits": placed["fits"]} if run.origin.kind == "predict" else {}))
