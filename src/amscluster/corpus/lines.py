"""Text files with one document a line, and perhaps a label before or after a tab."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.arrays import utf8_strings
from amscluster.corpus.delimited import read_delimited, sniff
from amscluster.corpus.header import SAMPLE_ROWS
from amscluster.corpus.rows import Grid


def read_lines(blocks: Iterator[bytes], path: Path, wanted: Collection[str]) -> Iterator[Grid]:
    """Blank lines are no documents. A table with usual column names is read as a table."""
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    separator, _, header = sniff(first[:100_000].rpartition(b"\n")[0] or b"", "\t", wanted)
    if header.known and not header.skipped and (len(header.names) > 1 or header.start == 1):
        yield from read_delimited(blocks, path, separator, wanted)
        return
    label_at = _label_position([line for line in first.splitlines() if line.strip()])
    start = 1
    for block in blocks:
        lines = block.splitlines()
        kept = [at for at, line in enumerate(lines) if not _is_blank(line)]
        if kept:
            yield Grid(_table([lines[at] for at in kept], label_at), [start + at for at in kept])
        start += len(lines)


def _is_blank(line: bytes) -> bool:
    return len(line) < 100 and not line.decode().strip()


def _label_position(lines: list[bytes]) -> int | None:
    """0 for label<TAB>text, -1 for text<TAB>label, and None when tabs are only spacing."""
    lines = lines[: 10 * SAMPLE_ROWS]
    rows = [line.split(b"\t") for line in lines if b"\t" in line]
    if not rows or len(rows) < 0.8 * len(lines):
        return None
    total = sum(map(len, lines))
    for at in (0, -1):
        labels = [row[at].strip() for row in rows]
        short = max(map(len, labels)) <= 60 and sum(map(len, labels)) < total / 2
        if short and sum(map(bool, labels)) > len(rows) / 2:
            return at
    return None


def _table(lines: list[bytes], label_at: int | None) -> pa.Table:
    if label_at is None:
        return pa.Table.from_arrays([utf8_strings(lines)], names=["text"])
    if label_at == 0:
        parts = [line.partition(b"\t") for line in lines]
    else:
        parts = [line.rpartition(b"\t")[::-1] for line in lines]
    texts = [text if tab else label for label, tab, text in parts]
    labels = [label if tab else None for label, tab, _ in parts]
    return pa.Table.from_arrays([utf8_strings(texts), utf8_strings(labels)], ["text", "label"])
