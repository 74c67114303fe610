"""Finding the separator and the header of delimited text.

csv.Sniffer is misled by titles and prose. CleverCSV is not, but is far slower and finds no header.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from operator import not_
from statistics import mode

from amscluster.corpus import limits
from amscluster.corpus.tables.cells import Row, filled
from amscluster.corpus.tables.dialect import Dialect, RowError, split_rows
from amscluster.corpus.tables.header import SAMPLE_ROWS, Header, find_header
from amscluster.corpus.tables.names import WORDED_ROLES, plain, role_of

_USUAL = "\t;,|"  # at a tie the first wins: commas may be decimal
_MADE_UP = re.compile(r"\x01|(?!__\w)[_|#@$^~][-_!|#@$%^*~=+&]{1,7}")  # such as _!_ or |||
_SAMPLE_CHARACTERS = 50_000
_NO_SEPARATOR = "\ud800"  # no decoded text holds half of a surrogate pair
_SEP_LINE = re.compile(r'"?sep=([\t;,|])"?[ \t;,|]*[\r\n]', re.IGNORECASE)


@dataclass(frozen=True)
class Sniffed:
    dialect: Dialect
    rows: list[Row]  # the first ones
    header: Header
    lines_above: int  # before the first row of data
    regularity: float  # the share of rows as wide as the header; 0 for a single column


def sniff(lines: list[str], assumed: str, wanted: Collection[str]) -> Sniffed:
    """The separator that gives usual names, or else rows of one width, or else the assumed one."""
    lines = lines[: 20 * SAMPLE_ROWS]
    start = [line for line in lines[:30] if line.strip()]
    if lines and (declared := _SEP_LINE.match(lines[0])):
        lines[0], candidates = "\n", [declared[1]]
    else:
        marks = dict.fromkeys(_MADE_UP.findall("".join(start[-3:])))
        candidates = [s for s in marks if sum(s in line for line in start) > 0.8 * len(start) > 1]
        candidates = candidates[:3] + [s for s in _USUAL if s == assumed or s in "".join(start)]
    best = max(
        (_sniffed(lines, separator, wanted) for separator in candidates),
        key=lambda each: (
            each.header.known,
            round(each.regularity, 1) if each.regularity >= 0.7 else 0,
            each.regularity < 0.7 and each.dialect.separator == assumed,
            -each.header.skipped,  # a header that is not parted looks like a title
        ),
    )
    # A lone column is often typed with no quotes around its commas.
    name = lines[0][:100].replace('"', "") if lines else ""
    role = "text" if plain(name) in map(plain, wanted) else role_of(name)
    is_table = any(best.header.names) and best.regularity >= 0.9
    if role in WORDED_ROLES and not (is_table and (best.header.known or role != "text")):
        return _sniffed(lines, _NO_SEPARATOR, wanted)
    return best


def _sniffed(lines: list[str], separator: str, wanted: Collection[str]) -> Sniffed:
    parted = [line.split(separator, 2)[1] for line in lines[:5] if separator in line]
    spaced = separator != "\t" and bool(parted) and all(cell[:1] == " " for cell in parted)
    dialect = Dialect(separator, spaced, _unquoted_width(lines, separator))
    rows: list[Row] = []
    heights = []

    def feed() -> Iterator[str]:
        size = 0
        for line in lines:
            yield line
            size += len(line)
            if size > _SAMPLE_CHARACTERS and len(rows) >= SAMPLE_ROWS // 4:
                break
        if len(rows) >= 3:
            raise RowError  # the sample may end inside a row, which must not count

    with suppress(RowError):  # the real reading will name any fault
        for row, source in islice(split_rows(feed(), dialect, None), SAMPLE_ROWS):
            rows.append(row[: limits.MAX_COLUMNS + 1])
            heights.append(len(source))
    header = find_header(rows, wanted)
    width = len(header.names)
    widths = Counter(len(row) for row in rows[header.start - any(header.names) :] if filled(row))
    regularity = widths[width] / widths.total() if width > 1 else 0
    return Sniffed(dialect, rows, header, sum(heights[: header.start]), regularity)


def _unquoted_width(lines: list[str], separator: str) -> int:
    """The cells of a row, if the lines below any title are rows whatever their quotes; else 0."""
    lines = [line for line in lines if line.strip()]
    width = mode([line.count(separator) for line in lines] or [0]) + 1
    if width == 1:
        return 0
    dialect = Dialect(separator, unquoted=width)
    are_rows = list(dropwhile(not_, map(dialect.is_row, lines)))
    above = lines[: len(lines) - len(are_rows)]
    if any(line.count(separator) >= width for line in above):
        return 0  # a wider header shows that these lines are parts of rows
    # Programs that write commas quote properly; people join cells by tabs without a thought.
    least = len(are_rows) * (0.9 if separator == "\t" else 1)
    return width if sum(are_rows) >= max(least, 3) else 0
