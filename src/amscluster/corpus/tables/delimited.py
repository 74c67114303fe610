"""Delimited text (CSV, TSV and the like): finding its separator and header, and reading its rows.

Rows are split by Python's csv module, but quotes that are only punctuation are forgiven.
csv.Sniffer is misled by titles and prose. CleverCSV is not, but is far slower and finds no header.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from operator import not_
from pathlib import Path
from statistics import mode

from amscluster.corpus import limits
from amscluster.corpus.log import log
from amscluster.corpus.tables.cells import Row, filled
from amscluster.corpus.tables.header import SAMPLE_ROWS, Header, find_header
from amscluster.corpus.tables.names import PROSE_ROLES, plain, role_of
from amscluster.corpus.tables.raw_table import ColumnLayout, RawTable, tables_from_rows
from amscluster.util.errors import InputError

_USUAL = "\t;,|"  # at a tie the first wins: commas may be decimal
_MADE_UP = re.compile(r"\x01|(?!__\w)[_|#@$^~][-_!|#@$%^*~=+&]{1,7}")  # such as _!_ or |||
_SAMPLE_CHARACTERS = 50_000
_NO_SEPARATOR = "\ud800"  # no decoded text holds half of a surrogate pair
_SEP_LINE = re.compile(r'"?sep=([\t;,|])"?[ \t;,|]*[\r\n]', re.IGNORECASE)


class RowError(Exception):
    """A fault in the next row of a file."""


@dataclass(frozen=True)
class Dialect:
    """The way in which a file separates and quotes its cells."""

    separator: str
    spaced: bool = False  # a space follows each separator
    unquoted: int = 0  # the cells of a row, if nearly every line is a row whatever its quotes

    def is_row(self, line: str) -> bool:
        """Whether a line is a whole row when its quotes are ignored."""
        if not self.unquoted or line.count(self.separator) + 1 != self.unquoted:
            return False
        is_prose = self.separator != "\t" and f"{self.separator} " in line
        return not (is_prose or line.startswith(self.separator))


def split_rows(
    lines: Iterator[str], dialect: Dialect, width: int | None
) -> Iterator[tuple[Row, list[str]]]:
    """The rows, each with its lines. Quotes that are only punctuation are kept as they stand."""
    if len(dialect.separator) > 1:
        yield from ((line.rstrip("\r\n").split(dialect.separator), [line]) for line in lines)
        return
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_DOCUMENT_BYTES))
    taken: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        reader = csv.reader(
            feed(), delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True
        )
        try:
            for row in reader:
                if len(taken) > 1 and sum(map(dialect.is_row, taken)) > 0.8 * len(taken):
                    raise csv.Error  # two stray quotes would join the rows between them
                yield row, taken
                taken = []
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise RowError(f"{limits.TOO_LARGE} Or is a quote not closed?") from error
            row, source = _loosely(taken, dialect)
            if width not in (None, len(row)):
                raise RowError(
                    'has a quote that is not closed. Inside quotes, write a quote twice ("").'
                ) from error
            put_back.extendleft(reversed(taken[len(source) :]))
            taken = []
            yield row, source


def _loosely(lines: list[str], dialect: Dialect) -> tuple[list[str], list[str]]:
    """A row that is not valid CSV, and its lines. Its quotes are taken literally if need be."""
    lines = lines[:1] if all(map(dialect.is_row, lines[:2])) else lines
    try:
        (row,) = csv.reader(
            [*lines[:-1], lines[-1].rstrip(" \r\n")], delimiter=dialect.separator, strict=True
        )
    except (csv.Error, ValueError):
        return lines[0].rstrip("\r\n").split(dialect.separator), lines[:1]
    return row, lines


@dataclass(frozen=True)
class Sample:
    """The first rows of a file as one separator divides them, and what they show."""

    dialect: Dialect
    rows: list[Row]  # the first ones
    header: Header
    lines_above: int  # before the first row of data
    regularity: float  # the share of rows as wide as the header; 0 for a single column


def sniff(lines: list[str], assumed: str, wanted: Collection[str]) -> Sample:
    """The sample whose separator gives usual names, or else rows of one width, or is `assumed`."""
    lines = lines[: 20 * SAMPLE_ROWS]
    start = [line for line in lines[:30] if line.strip()]
    if lines and (declared := _SEP_LINE.match(lines[0])):
        lines[0], candidates = "\n", [declared[1]]
    else:
        marks = dict.fromkeys(_MADE_UP.findall("".join(start[-3:])))
        candidates = [s for s in marks if sum(s in line for line in start) > 0.8 * len(start) > 1]
        candidates = candidates[:3] + [s for s in _USUAL if s == assumed or s in "".join(start)]
    best = max(
        (_sample_with(lines, separator, wanted) for separator in candidates),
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
    if role in PROSE_ROLES and not (is_table and (best.header.known or role != "text")):
        return _sample_with(lines, _NO_SEPARATOR, wanted)
    return best


def _sample_with(lines: list[str], separator: str, wanted: Collection[str]) -> Sample:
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
    return Sample(dialect, rows, header, sum(heights[: header.start]), regularity)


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


def read_delimited(lines: Iterator[str], sample: Sample, path: Path) -> Iterator[RawTable]:
    """The rows below the header, in chunks, as strings."""
    header, dialect = sample.header, sample.dialect
    if not header.names:
        return
    header.check(path)

    def numbered() -> Iterator[tuple[int, Row]]:
        number, width = header.start, len(header.names)
        doubtful = []
        try:
            for row, source in split_rows(islice(lines, sample.lines_above, None), dialect, width):
                number += 1
                if len(source) > 4 and all(x.count(dialect.separator) == width - 1 for x in source):
                    doubtful.append(number)
                yield number, row
        except RowError as fault:
            raise InputError(f"{path}, row {number + 1}, {fault}") from None
        if 0 < len(doubtful) < number / 10:
            log.warning(
                "%s, row %d: quotes join several lines that look like rows into one cell. "
                "If they are rows, remove the quotes.",
                path,
                doubtful[0],
            )

    yield from tables_from_rows(
        numbered(), ColumnLayout.of(header, sample.rows, dialect.separator), path
    )
