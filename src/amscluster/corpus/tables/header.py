"""Finding where a table starts among title rows, and naming its columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import mode

from amscluster.corpus import limits
from amscluster.corpus.log import log
from amscluster.corpus.tables.cells import Row, filled, is_number, is_prose
from amscluster.corpus.tables.names import plain, role_of

SAMPLE_ROWS = 200
_HEADER_WITHIN = 30


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and where its data starts."""

    names: list[str]  # "" for a column without one; all "" when the table has no header
    start: int  # the index of the first row of data
    known: int  # how many of the names are usual ones
    skipped: int  # rows with something in them above the header

    def check(self, path: object) -> None:
        """Refuse too many columns, and warn of any rows above the header."""
        limits.check_columns(len(self.names), path)
        if self.skipped:
            log.warning("%s: skipped %d row(s) above the table.", path, self.skipped)


def find_header(rows: Sequence[Row], wanted: Collection[str] = ()) -> Header:
    """The header among a table's first rows. `wanted` holds the names that the user gave."""
    given = set(map(plain, wanted))
    counts = [filled(row) for row in rows]
    used = sorted(count for count in counts if count)
    if not used:
        return Header([], len(rows), 0, 0)
    usual = used[len(used) // 2]
    known = [
        len({cell for cell in row if len(cell) < 100 and (role_of(cell) or plain(cell) in given)})
        for row in rows[:_HEADER_WITHIN]
    ]
    at = known.index(max(known))
    # One usual name may be a mere value, unless all above it looks like a preamble.
    is_header = known[at] > 1 or (known[at] == 1 and _follows_preamble(rows, counts, at))
    if not is_header:
        at, is_header = _first_table_row(rows, counts, usual)
    width = mode(len(row) for row, count in zip(rows[at:], counts[at:], strict=True) if count)
    names = [cell.strip() for cell in rows[at]] if is_header else [""] * width
    found = known[at] if is_header and at < len(known) else 0
    return Header(names, at + is_header, found, sum(map(bool, counts[:at])))


def _follows_preamble(rows: Sequence[Row], counts: list[int], at: int) -> bool:
    has_numbers = any(map(is_number, rows[at]))
    is_like_data = has_numbers or any(map(is_prose, rows[at]))
    if is_like_data and ((at and has_numbers) or _recurs(rows[at], rows[at + 1 :])):
        return False
    if counts[at] <= max(counts) / 2:
        return False
    return at == 0 or counts[at - 1] == 0 or max(counts[:at]) < counts[at]


def _first_table_row(rows: Sequence[Row], counts: list[int], usual: int) -> tuple[int, bool]:
    """The header's index and True, or else the index of the first data and False."""
    enough = max(min(2, usual), usual // 2 + 1)
    wide = [at for at, count in enumerate(counts) if count >= enough]
    for at in wide[:10]:
        # Export details can be as wide as a narrow table, but a gap parts them from it.
        follows_gap = 0 < at < len(rows) - 1 and usual > 1 and not counts[at - 1]
        if follows_gap and all(map(_is_name, rows[at])) and not all(map(_is_name, rows[at + 1])):
            return at, True
    at = wide[0]
    above = rows[at - 1] if at and counts[at - 1] else []
    if len(above) == len(rows[at]) == 2 and not above[0] and _is_name(above[1]):
        return at - 1, True  # pandas leaves its index unnamed
    if _are_names(rows[at], rows[at + 1 :]):
        # Group names above the header fill fewer cells than it does.
        below = rows[at + 1 : at + 2]
        fuller = bool(below) and counts[at + 1] > counts[at] + 1 and all(map(_is_name, below[0]))
        return at + fuller, True
    # Rows of data with gaps in them are no titles.
    while at and counts[at - 1] and _is_gappy_data(rows[at - 1], rows[at]):
        at -= 1
    return at, False


def _is_gappy_data(row: Row, below: Row) -> bool:
    first = next(cell for cell in row if cell.strip())
    return len(row) == len(below) and (is_number(first) or not row[0].strip())


def _is_name(cell: str) -> bool:
    return not is_prose(cell) and not is_number(cell)


def _are_names(row: Row, below: Sequence[Row]) -> bool:
    numbers = [cell.strip() for cell in row if is_number(cell)]
    if numbers:
        return _counts_up(numbers) and not any(_counts_up(r[-len(numbers) :]) for r in below[:5])
    if below and all(any(map(is_number, r)) for r in below[:3]):
        return True
    if len(row) == 1 and below and not (row[0].isascii() and row[0].isidentifier()):
        # Above a column of short texts, only a much shorter one is a name.
        return len(row[0]) < sum(len(r[0]) for r in below if r) / len(below) / 3
    return all(map(_is_name, row)) and not _recurs(row, below)


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether a word of the row comes again in its column, as a name would not."""
    words = [(at, cell) for at, cell in enumerate(row) if cell.strip() and _is_name(cell)]
    return any(at < len(other) and other[at] == cell for other in below for at, cell in words)


def _counts_up(cells: Row) -> bool:
    """Whether cells are consecutive years, or pandas's default names 0, 1, 2."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 6 for cell in cells):
        return False
    first = int(cells[0])
    in_order = [int(cell) for cell in cells] == list(range(first, first + len(cells)))
    return in_order and (1900 < first < 2100 or (first == 0 and len(cells) > 2))
