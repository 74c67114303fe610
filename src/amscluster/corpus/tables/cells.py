"""What a cell of a table looks like."""

import re
from collections.abc import Sequence

Row = Sequence[str]

TOTAL = re.compile(
    r"(?i)((grand )?totals?|sum|average|mean|[合总總共]\s*[计計]|平均值?|汇总)\s*[:：]?"
)
_NUMBER = re.compile(r"[-+−(]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%)-]?")


def filled(row: Row) -> int:
    """The number of a row's cells that are not blank."""
    return sum(1 for cell in row if cell and not cell.isspace())


def is_number(cell: str) -> bool:
    """Whether a cell is a number, however it is grouped or signed."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def is_prose(cell: str) -> bool:
    """Whether a cell reads as a headline or more, rather than a name, a code or an address."""
    if cell.isascii():
        return cell.count(" ") >= 4 and len(cell) >= 24
    return len(cell.encode(errors="replace")) >= 27
