"""How finding stories grows with the corpus: in synthetic text, and in signatures."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from synthetic import synthetic_corpus
from timing import Process, Row, paired, run_process

from amscluster.run.folder import RunFolder
from amscluster.run.store import Run
from amscluster.run.story_search import search_windows
from amscluster.stories.days import UNDATED
from amscluster.stories.history import History
from amscluster.stories.search import find_stories
from amscluster.stories.signature import (
    SIGNATURE_SCHEMA,
    TERM_BITS,
    WIDTH,
    as_column,
    pack,
)
from amscluster.stories.windows import Joiner
from amscluster.text.options import TextOptions
from amscluster.util.parquet_files import read_table, write_tables

BATCH = 1000
SIZES = np.random.default_rng(0).permutation(np.maximum(120 // np.arange(1, 501), 1))
Documents = tuple[pa.Table, np.ndarray]  # signatures and days


def planted(count: int, is_dated: bool) -> Documents:
    """Terms by Zipf's law, half of them an event's. Events have from 1 to 120 reports."""
    rng = np.random.default_rng(0)
    events = np.repeat(np.arange(count), np.resize(SIZES, count))[:count]

    def words(documents: int, each: int) -> np.ndarray:
        ranks = np.exp(rng.uniform(np.log(30), np.log(500_000), (documents, each)))
        return ranks.astype(np.uint32) * np.uint32(2654435761) >> (32 - TERM_BITS)

    own = rng.permuted(words(events[-1] + 1, 48)[events], axis=1)[:, : WIDTH // 2]
    terms = np.hstack([own, words(count, WIDTH // 2)])
    packed = pack(terms, rng.uniform(1, 3, terms.shape).astype(np.float32))
    sketches = rng.integers(2**16, size=(count, 32), dtype=np.uint16)
    keys = rng.integers(2**63, size=count, dtype=np.uint64)
    table = pa.table([keys, as_column(packed), as_column(sketches)], schema=SIGNATURE_SCHEMA)
    days = (np.searchsorted(events, events) // BATCH + rng.integers(3, size=count)).astype("i4")
    order = np.argsort(days, kind="stable") if is_dated else rng.permutation(count)
    return table.take(order), days[order] if is_dated else np.full(count, UNDATED, np.int32)


def write_part(entries: pa.Table, path: Path) -> None:
    write_tables(path, map(pa.table, entries.to_batches(2000)), compress=False)


def search(documents: Documents, out: Path) -> None:
    """As one window, whatever its size, and without headlines."""
    signatures, days = documents
    write_part(find_stories(signatures, days, History()).part, out)


def update(documents: Documents, earlier: Path) -> None:
    write_part(find_stories(*documents, History([earlier])).part, earlier.with_name("update"))


def split(count: int, is_dated: bool) -> tuple[Documents, Documents]:
    table, days = planted(count + BATCH, is_dated)
    return (table[:count], days[:count]), (table[count:], days[count:])


def search_alone(documents: Documents, out: Path) -> Process:
    """In a process of its own, for its memory."""
    source = out.with_suffix(".input")
    write_tables(source, [documents[0].append_column("day", [documents[1]])])
    return run_process([sys.executable, __file__, source, out])


def stored_run(count: int, folder: Path) -> Run:
    run_process(
        [sys.executable, "-m", "amscluster", "cluster", synthetic_corpus(count), "--out", folder]
    )
    return RunFolder(folder, folder).run()


def stories(run: Run) -> None:
    joiner = Joiner(len(run))
    dates = run.columns("documents", ["date"])["date"]
    for window in search_windows(dates, partial(run.take, "assigned"), TextOptions()):
        joiner.entries(window)
    joiner.headlines()


def rows() -> Iterator[Row]:
    yield whole_step()
    yield from searches()


def whole_step() -> Row:
    with tempfile.TemporaryDirectory() as name:
        runs = [stored_run(count, Path(name, str(count))) for count in (10_000, 100_000)]
        small, large = paired(*(partial(stories, run) for run in runs), rounds=3)
        few, many = (len(run.headlines()) for run in runs)
    note = f"{many:,} stories against {few:,}"
    name = "Stories and headlines of 100,000 dated articles"
    return Row(name, "10,000", large, small, "within 12×", note=note)


def searches() -> Iterator[Row]:
    for is_dated, kind in ((True, "dated"), (False, "undated")):
        with tempfile.TemporaryDirectory() as name:
            fits, updates = [], []
            for count in (10_000, 100_000, 1_000_000):
                (first, batch), part = split(count, is_dated), Path(name, str(count))
                fits.append(partial(search, first, part))
                updates.append(partial(update, batch, part))
            small, large = paired(*fits[:2], rounds=1)
            yield Row(
                f"The search alone, in 100,000 {kind} documents",
                "10,000",
                large,
                small,
                "within 12×",
            )
            huge = search_alone(first, part)
            yield Row("In 1,000,000", "10,000", huge.seconds, small, "6 GB", huge.peak_mb)
            small, large, largest = paired(*updates, rounds=3)
            yield Row("1,000 more into 100,000", "into 10,000", large, small, "within 1.5×")
            yield Row("1,000 more into 1,000,000", "into 10,000", largest, small, "within 3×")


if __name__ == "__main__":
    stored = read_table(Path(sys.argv[1]))
    search((stored, stored["day"].to_numpy()), Path(sys.argv[2]))
