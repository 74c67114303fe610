"""What Excel cannot hold: values are made to fit, and each kind of change is counted."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.results.quoting import shareable_column
from amscluster.util.arrays import as_text
from amscluster.util.language import Language, said

CELL_UNITS = 32_767  # of UTF-16, in which an emoji counts twice
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
SHEET_LINKS = 65_530
LINK_UNITS = 2_079
NAME_UNITS = 31
_DIGITS = 15
_FIRST_DAY, _LAST_DAY = datetime(1900, 3, 1), datetime(9999, 12, 31)  # Excel has a 1900-02-29

_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_WEB_ADDRESS = re.compile(r"(https?)(://[^\s/?#][^\x00-\x1f]*)", re.IGNORECASE | re.ASCII)
_ESCAPED = re.compile(r'[ "<>\[\]^`{}\\]|%(?![0-9a-fA-F]{2})')

_NOTES = {
    "cut": (
        f"Texts cut to the {CELL_UNITS:,} characters that a cell holds, and ending in …",
        f"超过单元格上限 {CELL_UNITS:,} 个字符而被截短、以 … 结尾的文本",
    ),
    "control": (
        "Texts whose control characters, which a workbook cannot hold, became spaces",
        "含有工作簿无法保存的控制字符、已改为空格的文本",
    ),
    "date": (
        "Dates written as text, since Excel's calendar starts in 1900",
        "因 Excel 的日历始于 1900 年而写成文本的日期",
    ),
    "digits": (
        f"Numbers written as text, since Excel keeps {_DIGITS} digits",
        f"因 Excel 只保留 {_DIGITS} 位数字而写成文本的数",
    ),
    "address": (
        f"Addresses that are no links, being not http(s) or over {LINK_UNITS:,} characters",
        f"不是 http(s) 或超过 {LINK_UNITS:,} 个字符、因而未设为链接的网址",
    ),
    "secrets": (
        "Cells whose address had a password, a key or the like taken out",
        "网址中的密码、密钥等已被去除的单元格",
    ),
    "name": (
        f"Sheets whose name differs from their topic's, to suit Excel ({NAME_UNITS} characters, "
        "none of : \\ / ? * [ ], no two alike)",
        f"为符合 Excel 的要求（至多 {NAME_UNITS} 个字符，不含 : \\ / ? * [ ]，不得重名）"
        "而与主题不同名的工作表",
    ),
    "continued": (
        f"Sheets that continue another, since one holds {SHEET_ROWS:,} rows and "
        f"{SHEET_LINKS:,} links",
        f"因每张表至多 {SHEET_ROWS:,} 行、{SHEET_LINKS:,} 个链接而增加的续表",
    ),
    "columns": (
        f"Input columns left out, since a sheet holds {SHEET_COLUMNS:,}",
        f"因每张表至多 {SHEET_COLUMNS:,} 列而略去的输入列",
    ),
}


class Changes(Counter[str]):
    """How many values have had each kind of change."""

    def notes(self, language: Language) -> Iterator[str]:
        form = said(("{}: {:,}.", "{}：{:,}。"), language)
        made = (kind for kind in _NOTES if self[kind])
        return (form.format(said(_NOTES[kind], language), self[kind]) for kind in made)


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
    """The texts, with no secrets in their addresses."""
    bare = shareable_column(pa.chunked_array([texts]))
    changes["secrets"] += _count(pc.not_equal(bare, texts))
    return bare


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
