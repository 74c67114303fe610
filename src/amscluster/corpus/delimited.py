"""CSV, TSV and their kin, read as strings."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from amscluster.corpus import limits
from amscluster.corpus.header import SAMPLE_ROWS, Header, Row, find_header
from amscluster.corpus.rows import Grid, Layout, gather
from amscluster.errors import InputError

_SEPARATORS = "\t;,|"  # at a tie the first wins: commas may be decimal
_SEP_LINE = re.compile(rb'"?sep=([\t;,|])"?\s*?[\r\n]', re.IGNORECASE)
_FENCE = re.compile(rb"\A```\w*(?=[\r\n])|(?<=[\r\n])```\s*\Z")


def read_delimited(
    blocks: Iterator[bytes], path: Path, separator: str, wanted: Collection[str] = ()
) -> Iterator[Grid]:
    """Stream a table; `separator` is the one to assume where the file shows none."""
    first = unfenced(next(blocks, b""))
    separator, sample, header = sniff(first, separator, wanted)
    if not header.names:
        return
    limits.check_columns(len(header.names), path)
    header.report(path)
    layout = Layout.of(header, sample, separator)
    rows = _records(_lines(chain([first], blocks)), separator, len(header.names), path)
    yield from gather(islice(rows, header.start, None), layout, path)


def unfenced(block: bytes) -> bytes:
    """Without the code fence that comes along with text copied from a chat or a README."""
    return _FENCE.sub(b"", block) if block.startswith(b"```") else block


def sniff(block: bytes, assumed: str, wanted: Collection[str]) -> tuple[str, list[Row], Header]:
    """The separator that gives usual names, or else rows of one width; with the first rows."""
    lines = list(islice(_lines([block]), 20 * SAMPLE_ROWS))
    declared = _SEP_LINE.match(block)
    if declared:
        lines[0] = "\n"
    best = None
    for separator in declared[1].decode() if declared else _SEPARATORS:
        if separator != assumed and not any(separator in line for line in lines[:SAMPLE_ROWS]):
            continue
        rows = _sample(lines, separator)
        header = find_header(rows, wanted)
        widths = Counter(len(row) for row in rows[max(header.start - 1, 0) :] if any(row))
        width = len(header.names)
        regular = widths[width] / max(widths.total(), 1) if width > 1 else 0
        merit = (
            header.known,
            regular >= 0.7 and round(regular, 1),
            regular < 0.7 and separator == assumed,
        )
        if best is None or merit > best[0]:
            best = merit, separator, rows, header
    return best[1:] if best else (assumed, [], find_header([]))


def _sample(lines: list[str], separator: str) -> list[Row]:
    rows: list[Row] = []
    try:
        for _, row in islice(_records(iter(lines), separator, None, ""), SAMPLE_ROWS):
            rows.append(row[: limits.MAX_COLUMNS + 1])
    except InputError:
        pass  # the wrong separator, or a fault that the real reading will name
    return rows


def _lines(blocks: Iterable[bytes]) -> Iterator[str]:
    for block in blocks:
        yield from io.TextIOWrapper(io.BytesIO(block), "utf-8", newline="")


def _records(
    lines: Iterator[str], separator: str, width: int | None, path: object
) -> Iterator[tuple[int, Row]]:
    """Numbered rows. A line whose quotes are only punctuation is taken as it stands."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_DOCUMENT_BYTES))
    taken: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            taken.append(line)
            yield line

    number = 0
    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True):
                number += 1
                taken.clear()
                yield number, row
            return
        except csv.Error as error:
            number += 1
            if "field limit" in str(error):
                limits.check_document(limits.MAX_DOCUMENT_BYTES + 1, f"{path}, row {number},")
            row = taken[0].rstrip("\r\n").split(separator)
            if width not in (None, len(row)):
                raise InputError(
                    f"{path}, row {number}, has a quote that is not closed. Inside a quoted "
                    'value, write a quote twice ("").'
                ) from error
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()
            yield number, row
