"""What Excel cannot hold: values are made to fit, and each kind of change is counted."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.util.arrays import as_text
from amscluster.util.urls import without_secrets

CELL_UNITS = 32_767  # of UTF-16, in which an emoji counts twice
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
SHEET_LINKS = 65_530
LINK_UNITS = 2_079
LABEL_UNITS = 255
NAME_UNITS = 31
_DIGITS = 15
_FIRST_DAY, _LAST_DAY = datetime(1900, 3, 1), datetime(9999, 12, 31)  # Excel has a 1900-02-29

_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_WEB_ADDRESS = re.compile(r"(https?)(://[^\s/?#][^\x00-\x1f]*)", re.IGNORECASE | re.ASCII)
_ESCAPED = re.compile(r'[ "<>\[\]^`{}\\]|%(?![0-9a-fA-F]{2})')

_NOTES = {
    "cut": f"Texts cut to the {CELL_UNITS:,} characters that a cell holds, and ending in …",
    "control": "Texts whose control characters, which a workbook cannot hold, became spaces",
    "date": "Dates written as text, since Excel's calendar starts in 1900",
    "digits": f"Numbers written as text, since Excel keeps {_DIGITS} digits",
    "address": f"Addresses that are no links, being not http(s) or over {LINK_UNITS:,} characters",
    "credentials": "Cells whose address had a user name or password taken out",
    "name": f"Sheets whose name differs from their topic's, to suit Excel ({NAME_UNITS} "
    "characters, none of : \\ / ? * [ ], no two alike)",
    "continued": f"Sheets that continue another, since one holds {SHEET_ROWS:,} rows and "
    f"{SHEET_LINKS:,} links",
    "columns": f"Input columns left out, since a sheet holds {SHEET_COLUMNS:,}",
}


class Changes(Counter[str]):
    def notes(self) -> Iterator[str]:
        return (f"{note}: {self[kind]:,}." for kind, note in _NOTES.items() if self[kind])


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def shortened(text: str, limit: int) -> str:
    if units(text[: limit + 1]) <= limit:
        return text
    return text[:limit].encode("utf-16-le")[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…"


def is_moment(kind: pa.DataType) -> bool:
    """Excel knows no time zones, so a time that has one stays text."""
    return pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.tz is None)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def fitted(column: pa.ChunkedArray, changes: Changes) -> pa.Array:
    """Numbers, truth values and dates as they are, and anything else as text that fits a cell."""
    if is_moment(column.type) or is_number(column.type) or pa.types.is_boolean(column.type):
        values = column.combine_chunks()
        if pa.types.is_float32(values.type):  # by way of its digits, or 0.1 would grow a tail
            values = values.cast(pa.string()).cast(pa.float64())
        changes["date" if is_moment(column.type) else "digits"] += _count(_as_text_only(values))
        return values
    # A carriage return is stored as _x000D_, which some readers show.
    texts = pc.replace_substring_regex(as_text(column), r"\r\n?", "\n")
    odd = pc.match_substring_regex(texts, _FORBIDDEN)
    if _count(odd):
        changes["control"] += _count(odd)
        mended = pc.replace_substring_regex(texts.filter(odd), _FORBIDDEN, " ")
        texts = pc.replace_with_mask(texts, odd, mended)
    long = pc.greater(pc.binary_length(texts), CELL_UNITS)
    if _count(long):
        whole = texts.filter(long).to_pylist()
        cut = [shortened(text, CELL_UNITS) for text in whole]
        changes["cut"] += sum(before != after for before, after in zip(whole, cut, strict=True))
        texts = pc.replace_with_mask(texts, long, pa.array(cut, texts.type))
    return texts


def cells(values: pa.Array) -> list[object]:
    """Fitted values as the writer takes them."""
    as_text_only = _as_text_only(values)
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.timestamp("ms"), safe=False)
    if not _count(as_text_only):
        return values.to_pylist()
    plain = pc.if_else(as_text_only, None, values).to_pylist()
    spelt = pc.if_else(as_text_only, as_text(pa.chunked_array([values])), None).to_pylist()
    return [text or value for text, value in zip(spelt, plain, strict=True)]


def shareable(texts: pa.Array, changes: Changes) -> pa.Array:
    """The texts, with no credentials in those that are addresses."""
    secret = pc.match_substring_regex(texts, "[=@%]")
    if not _count(secret):
        return texts
    given = texts.filter(secret).to_pylist()
    bare = [without_secrets(text) for text in given]
    changes["credentials"] += sum(a != b for a, b in zip(given, bare, strict=True))
    return pc.replace_with_mask(texts, secret, pa.array(bare, texts.type))


def links(addresses: pa.Array, changes: Changes) -> pa.Array:
    """Those that may be clicked, and null for the rest."""
    found = pa.array([each and _link(each) for each in addresses.to_pylist()], pa.large_string())
    changes["address"] += found.null_count - addresses.null_count
    return found


def _link(address: str) -> str | None:
    if not (match := _WEB_ADDRESS.fullmatch(address)):
        return None
    # Excel measures, and refuses a workbook over, the address as it is stored.
    link = match[1].lower() + _ESCAPED.sub(lambda each: f"%{ord(each[0]):02X}", match[2])
    return link if units(link) <= LINK_UNITS else None


def _as_text_only(values: pa.Array) -> pa.Array:
    """Where Excel would change the value."""
    if is_moment(values.type):
        moments = values.cast(pa.timestamp("s"), safe=False)
        return pc.or_(pc.less(moments, _FIRST_DAY), pc.greater(moments, _LAST_DAY))
    if pa.types.is_integer(values.type):
        return pc.greater_equal(pc.abs(values.cast(pa.float64(), safe=False)), 10.0**_DIGITS)
    return pa.array([], pa.bool_())


def _count(mask: pa.Array) -> int:
    return int(mask.true_count)
