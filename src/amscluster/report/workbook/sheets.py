"""A sheet with its columns and charts, as the file is told of it; and the names of sheets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.report.workbook import limits
from amscluster.report.workbook.limits import Changes, shortened
from amscluster.report.workbook.wording import Say

Style = Literal["text", "date", "time", "number", "whole", "count", "share", "decimal"]
CHART_POINTS = 250  # the height of a sheet's charts
_CAPTION_AND_HEADER = 2
_WIDEST = 50
_MARGINS, _FILTER_BUTTON = 3, 2
_NOT_IN_NAMES = re.compile(r"[\s:\\/?*\[\]\x00-\x1f\ufffe\uffff]+|_(?=x[0-9a-fA-F]{4}_)")


@dataclass(frozen=True)
class Column:
    name: str  # in the sheet's tables
    heading: str
    style: Style
    width: float  # in digits
    link: str | None = None  # the column of the tables that says where each cell leads


def width_for(heading: str, width: float, widest: float = _WIDEST) -> float:
    """As wide as a column's heading and its values, within reason."""
    return min(max(width, text_width(pa.array([heading])) + _FILTER_BUTTON) + _MARGINS, widest)


@dataclass(frozen=True)
class Chart:
    """A chart in XlsxWriter's terms."""

    title: str
    kind: dict[str, str]
    series: list[dict[str, Any]]
    x_axis: dict[str, Any]
    y_axis: dict[str, Any]
    width: int  # in pixels


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[Column]
    tables: Iterable[pa.Table]  # fitted values, read once
    size: int
    caption: str | None = None  # above the header
    lines: int = 1  # of text that a row shows
    header_lines: int = 1
    headings: Sequence[int] = ()  # rows that stand out
    shaded: range = range(0)  # columns whose cells are darker for larger values
    charts: Sequence[Chart] = ()  # between the caption and the header

    @property
    def header_row(self) -> int:
        return int(self.caption is not None)


def text_width(texts: pa.Array) -> float:
    """Of the widest. A Chinese character has three bytes, and is two digits wide."""
    return (pc.max(pc.add(pc.binary_length(texts), pc.utf8_length(texts))).as_py() or 0) / 2


def jump(sheet: str, row: int) -> str:
    """A link to a row of a sheet with no caption."""
    return f"internal:'{sheet}'!A{row + 2}"


class SheetNames:
    def __init__(self, reserved: Iterable[str], changes: Changes, say: Say) -> None:
        self._taken = {name.upper() for name in ("History", *reserved)}  # Excel keeps that one
        self._changes, self._say = changes, say

    def of_topic(self, name: str, id: int) -> str:
        plain = _NOT_IN_NAMES.sub(" ", name).replace("'", "’").strip() or self._say(
            "Topic {id}", id=id
        )
        allowed = self._free(plain, "", self._say(" (topic {id})", id=id))
        self._changes["name"] += allowed != name
        return allowed

    def pages(self, name: str, size: int, has_links: bool) -> list[tuple[str, range]]:
        """The sheet of this name and any that continue it, each with its rows."""
        most = limits.SHEET_LINKS if has_links else limits.SHEET_ROWS - _CAPTION_AND_HEADER
        first, *later = (range(size)[start : start + most] for start in range(0, size or 1, most))
        self._changes["continued"] += len(later)
        more = [(self._free(name, f" ({n})"), rows) for n, rows in enumerate(later, 2)]
        return [(name, first), *more]

    def _free(self, stem: str, *endings: str) -> str:
        spare = (f"{endings[-1]} {n}" for n in range(2, len(self._taken) + 2))
        names = (
            shortened(stem, limits.NAME_UNITS - len(ending)) + ending
            for some in (endings, spare)
            for ending in some
        )
        name = next(name for name in names if name.upper() not in self._taken)
        self._taken.add(name.upper())
        return name
