"""The topics' sheets: a row for each document."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.report.workbook import limits
from amscluster.report.workbook.limits import Changes, fitted, is_moment, links, shareable
from amscluster.report.workbook.reorder import Reordered
from amscluster.report.workbook.row_order import RowOrder
from amscluster.report.workbook.sheets import Column, Sheet, Style, text_width, width_for
from amscluster.report.workbook.wording import Say
from amscluster.run.columns import columns_of, document_tables
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.quoting import readable_column
from amscluster.util.arrays import as_text, beside, blank_to_null, is_text
from amscluster.util.progress import Progress

_LINES = 2
# The columns that come first, with the most width for each. Any other of ours follows them.
_WIDEST = {
    **{"id": 24, "date": 14, "time": 14, "title": 46, "cluster_name": 22, "subtopic_name": 24},
    **{"story_name": 32, "text": 70, "url": 24},
}
_WIDEST_OTHER = 30
_PROSE = ("title", "text")
_SHOWN_AGAIN = ("title", "date", "moment", "url")  # which are read from the input's own columns
# Few enough digits to be an amount, and not a telephone number or an id.
_AMOUNT = r"^-?(0|[1-9]\d{0,8})(\.\d{1,6})?$"


@dataclass
class _Seen:
    """What holds of all of a column's values so far."""

    name: str | None  # of one of our columns, and None for one of the input's own
    kind: pa.DataType = field(default_factory=pa.null)
    changes: Changes = field(default_factory=Changes)
    width: float = 0
    is_amounts: bool = True
    repeats: list[str] = field(default_factory=lambda: [*_SHOWN_AGAIN])

    @property
    def is_own(self) -> bool:
        return self.name is None

    def fit(self, column: pa.ChunkedArray) -> pa.Array:
        if self.name in _PROSE:  # one that opens with blank lines would look empty
            column = pa.chunked_array([pc.ascii_ltrim_whitespace(readable_column(column))])
        elif is_text(column.type) or pa.types.is_nested(column.type):
            column = pa.chunked_array([shareable(as_text(column), self.changes)])
        values = fitted(column, self.changes)
        self.kind = values.type
        return values

    def measure(self, values: pa.Array) -> None:
        texts = blank_to_null(as_text(pa.chunked_array([values])))
        self.width = max(self.width, text_width(texts))
        if self.is_own and self.is_amounts:
            self.is_amounts = not pc.match_substring_regex(texts, _AMOUNT).false_count

    def compare(self, column: pa.ChunkedArray, ours: dict[str, pa.Array]) -> None:
        """Notes which of our columns say all that this one does."""
        if self.repeats:
            if is_moment(column.type) and pa.types.is_timestamp(column.type):
                column = column.cast(pa.timestamp("s"), safe=False)
            texts = blank_to_null(as_text(column))
            given = texts.is_valid()
            self.repeats = [
                name
                for name in self.repeats
                if texts.filter(given).equals(ours[name].filter(given))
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
    edited: EditedRun, order: RowOrder, changes: Changes, spill: IO, progress: Progress, say: Say
) -> list[Sheet]:
    """The sheets read their rows from `spill`, an empty file."""
    seen: dict[str, _Seen] = {}
    progress.start("Reading", len(order.places))
    rows = Reordered(progress.counting(_batches(edited, changes, seen, say)), order.places, spill)
    shown = [name for name, column in seen.items() if column.is_shown or column.name == "text"]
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


def _column(heading: str, seen: _Seen) -> Column:
    widest = _WIDEST.get(seen.name or "", _WIDEST_OTHER)
    if seen.name == "text":
        return Column(heading, heading, "text", widest)
    style = "decimal" if not seen.is_own and pa.types.is_floating(seen.kind) else seen.style
    link = heading if seen.name == "url" else None
    return Column(heading, heading, style, width_for(heading, seen.width, widest), link)


def _said(ours: pa.Table) -> dict[str, pa.Array]:
    """What our columns say that the input's own may say again, as text."""
    said = {name: as_text(ours[name]) for name in ("title", "date", "url")}
    midnight, space = (pa.scalar(text, pa.large_string()) for text in ("00:00:00", " "))
    times = as_text(ours["time"]).fill_null(midnight) if "time" in ours.column_names else midnight
    return said | {"moment": pc.binary_join_element_wise(said["date"], times, space)}


def _batches(
    edited: EditedRun, changes: Changes, seen: dict[str, _Seen], say: Say
) -> Iterator[pa.RecordBatch]:
    """The documents by heading, with values that fit their cells."""
    headings = {column.name: say(column.heading) for column in columns_of("workbook")}
    for ours, theirs in document_tables(edited, "workbook"):
        names = [name for name in {**_WIDEST, **headings} if name in ours.column_names]
        own = fitted(pa.chunked_array([theirs.column_names], pa.string()), Changes()).to_pylist()
        table = ours.select(names).rename_columns([headings[name] for name in names])
        table, compared, values = beside(table, theirs.rename_columns(own)), _said(ours), {}
        for heading, name in zip_longest(table.column_names, names):
            so_far = seen.setdefault(heading, _Seen(name))
            values[heading] = so_far.fit(table[heading])
            if name == "url" and edited.run.origin.model_written:  # these lead nowhere
                values[heading] = pa.nulls(len(table), pa.string())
            elif name == "url":
                values[heading] = links(blank_to_null(values[heading]), changes)
                # An address that is no link is shown only in the input's own column.
                compared["url"] = pc.if_else(values[heading].is_valid(), compared["url"], None)
            if name != "text":  # which is nearly all of the bytes
                so_far.measure(values[heading])
            if so_far.is_own:
                so_far.compare(table[heading], compared)
        yield pa.record_batch(values)
