"""Parsing cells as numbers, however a spreadsheet or a person wrote them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.util.arrays import as_text

_BLANK = r"(?i)^(|[-–—?./]|--|n/?a|nan|null|none|nil|missing|<na>|\\n|#n/a|无|無|空|缺失|暂无)$"
_PLAIN = r"^[-+]?[\d.,]+([eE][-+]?\d+)?$"
_CURRENCY = r"[$€£¥]|US\$|USD|EUR|GBP|CNY|RMB"
_UNIT = rf"%|{_CURRENCY}|[万亿]?元|[万亿]|[mck]?m|[mk]?g|ml|ms|°[CF]"
# What a cell's format adds around a number; the minus of (1.5) and of 1.5- moves to the front.
_REWRITES = (
    (r"^'|^=\"|\"$", ""),
    (r"[−–]", "-"),
    ("∞", "inf"),
    (rf"^([-+(]?)\s*({_CURRENCY})\s*(.*?)(\)?)$", r"\1\3\2\4"),
    (r"^\((.*)\)$|^(\d.*)-$", r"-\1\2"),
    (r"\b[ '’](\d{3})\b", r"\1"),
)


@dataclass(frozen=True)
class Reading:
    """A column under each decimal mark, NaN where that mark gives no number."""

    by_mark: dict[str, np.ndarray]
    blank: np.ndarray
    units: pa.DictionaryArray | None = None  # each cell's, where any has one

    @property
    def numeric(self) -> np.ndarray:
        return ~(np.isnan(self.by_mark["."]) & np.isnan(self.by_mark[","]))

    @property
    def ambiguous(self) -> np.ndarray:
        """Cells such as 1,234, which are a different number under each mark."""
        point, comma = self.by_mark["."], self.by_mark[","]
        return (point < comma) | (point > comma)

    @property
    def likeliest(self) -> np.ndarray:
        """The numbers under the mark that reads more cells."""
        return self.by_mark[max(".,", key=self.votes)]

    def votes(self, mark: str) -> int:
        """How many cells are numbers under this mark alone."""
        other = self.by_mark["," if mark == "." else "."]
        return int((np.isnan(other) & ~np.isnan(self.by_mark[mark])).sum())


def read_numbers(column: pa.ChunkedArray) -> Reading:
    """Read a column of any type; dates, truth values and lists hold no numbers."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        values = _floats(column.combine_chunks())
        return Reading({".": values, ",": values}, np.isnan(values))
    cells = pc.utf8_trim_whitespace(as_text(column)).fill_null("")
    blank = _matches(cells, _BLANK)
    units = None
    percent = np.zeros(len(cells), dtype=bool)
    if not (blank | _matches(cells, _PLAIN)).all():
        cells = pc.utf8_normalize(cells, "NFKC")
        for pattern, replacement in _REWRITES:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
        percent = _matches(cells, "%$")
        written = pc.replace_substring_regex(cells, rf"^.*?\d\s*({_UNIT})$|^.*$", r"\1")
        units = written.dictionary_encode()
        cells = pc.replace_substring_regex(cells, rf"(\d)\s*({_UNIT})$", r"\1")
    by_mark = {mark: _parse(cells, mark) / np.where(percent, 100, 1) for mark in ".,"}
    return Reading(by_mark, blank, units)


def shown_mark(readings: Iterable[Reading]) -> str | None:
    """The decimal mark that these columns prove, if they agree on one."""
    proven = {mark for reading in readings for mark in ".," if reading.votes(mark)}
    return proven.pop() if len(proven) == 1 else None


def _parse(cells: pa.Array, mark: str) -> np.ndarray:
    group = "," if mark == "." else "."
    # Groups of three, with India's of two before them; none starts with a zero.
    whole = rf"\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}"
    number = rf"(({whole})([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity"
    cells = pc.if_else(pc.match_substring_regex(cells, f"(?i)^[-+]?({number})$"), cells, None)
    if mark == ".":
        with suppress(pa.ArrowInvalid):  # most columns need no more than this
            return _floats(cells)
    return _floats(pc.replace_substring(pc.replace_substring(cells, group, ""), ",", "."))


def _floats(values: pa.Array) -> np.ndarray:
    return np.asarray(values.cast(pa.float64(), safe=False))


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, pattern))
