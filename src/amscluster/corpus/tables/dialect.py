"""Delimited text as rows: Python's csv module, forgiving quotes that are only punctuation."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from amscluster.corpus import limits
from amscluster.corpus.tables.cells import Row


class RowError(Exception):
    """What is wrong with the next row."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    spaced: bool = False  # a space follows each separator
    unquoted: int = 0  # the cells of a row, if nearly every line is a row whatever its quotes

    def is_row(self, line: str) -> bool:
        if not self.unquoted or line.count(self.separator) + 1 != self.unquoted:
            return False
        is_prose = self.separator != "\t" and f"{self.separator} " in line
        return not (is_prose or line.startswith(self.separator))


def split_rows(
    lines: Iterator[str], dialect: Dialect, width: int | None
) -> Iterator[tuple[Row, list[str]]]:
    """Rows, with their lines. A line whose quotes are only punctuation is taken as it stands."""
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
    """Forgive spaces after the last quote; otherwise take the first line's quotes literally."""
    lines = lines[:1] if all(map(dialect.is_row, lines[:2])) else lines
    try:
        (row,) = csv.reader(
            [*lines[:-1], lines[-1].rstrip(" \r\n")], delimiter=dialect.separator, strict=True
        )
    except (csv.Error, ValueError):
        return lines[0].rstrip("\r\n").split(dialect.separator), lines[:1]
    return row, lines
