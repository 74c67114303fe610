"""Reading text files with one document a line, and perhaps a label before or after a tab."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.batch import batched
from amscluster.corpus.log import log
from amscluster.corpus.tables.cells import filled, is_prose
from amscluster.corpus.tables.delimited import Sample
from amscluster.corpus.tables.raw_table import RawTable

_PREFIXED = re.compile(r"^__label__(\S+)\s+(?:, )?")  # fastText's way
_QUOTED_CELL = re.compile(r'"(?<![^\t\r\n]")(?:[^"]|"")*+"(?![^\t\r\n])')


def is_table(start: str, sample: Sample) -> bool:
    """Whether a text file has more to it than lines: a header, quotes or further columns."""
    header, separator = sample.header, sample.dialect.separator
    rows = [row for row in sample.rows[header.start :] if filled(row) > 1]
    if header.known and (len(header.names) > 1 or not header.skipped):
        return header.known > 1 or sample.regularity >= 0.7 or len(header.names) == 1
    if sample.regularity < 0.9 or not rows:
        return False
    width = len(header.names)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    short = [cells for cells in columns if filled(cells) and not any(map(is_prose, cells))]
    long = [cells for cells in columns if any(map(is_prose, cells))]
    if not long:
        return False
    if separator != "\t":
        # Commas in prose are followed by a space, and part no labels or ids from the text.
        has_labels = any(len(set(cells)) <= 0.8 * len(cells) for cells in short)
        has_ids = any(all(map(str.isdecimal, cells)) for cells in short)
        return separator not in ",;|" or ((has_labels or has_ids) and not sample.dialect.spaced)
    quoted = _QUOTED_CELL.search(start)
    titled = header.skipped and (start[:1] == "#" or not filled(sample.rows[header.start - 1]))
    return bool(short) and bool(width > 2 or quoted or titled or any(header.names))


def read_lines(lines: Iterable[str], path: Path) -> Iterator[RawTable]:
    """The lines that are not blank, in chunks, with their labels if they have any."""
    lines = (_PREFIXED.sub(r"\1\t", line) if line[0] == "_" else line for line in lines)
    numbered = ((at, line) for at, line in enumerate(lines, 1) if not line.isspace())
    label_at, last, count = None, 0, 0
    for batch in batched(numbered, lambda each: 3 * len(each[1])):
        numbers, texts = zip(*batch, strict=True)
        label_at = label_at if count else label_position(texts)
        last, count = numbers[-1], count + len(numbers)
        yield RawTable(_table(texts, label_at), numbers, has_header=label_at is None)
    if last > count:
        log.warning(
            "%s: skipped %d blank line(s), so ids count documents, not lines.", path, last - count
        )


def label_position(lines: Sequence[str]) -> int | None:
    """The label's place: 0 before a tab, -1 after one, or None if tabs are only spacing."""
    rows = [line.split("\t") for line in lines if "\t" in line]
    if not rows or len(rows) < 0.6 * len(lines):
        return None
    total = sum(len(line.encode()) for line in lines)
    for at in (0, -1):
        sizes = [len(row[at].strip().encode()) for row in rows]
        if max(sizes) <= 60 and sum(sizes) < total / 2 and sum(map(bool, sizes)) > len(rows) / 2:
            return at
    return None


def _table(lines: Sequence[str], label_at: int | None) -> pa.Table:
    columns = {"text": lines}
    if label_at is not None:
        parts = [line.rpartition("\t") if label_at else line.partition("\t") for line in lines]
        texts = [part[-1 - label_at] if part[1] else "".join(part) for part in parts]
        columns = {"text": texts, "column1": [part[label_at] if part[1] else "" for part in parts]}
    trimmed = ([cell.strip() for cell in cells] for cells in columns.values())
    return pa.table([pa.array(cells, pa.large_string()) for cells in trimmed], list(columns))
