"""report/: the documents in shards, which the page loads to search and read them.

A page opened from a file can load scripts and nothing else, so a shard is a script of one call.
It belongs to one batch of the run, and is written again only if that batch changes.
"""

import hashlib
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from amscluster.report.html.catalogue import FIELDS, TEXTS_FOLDER, Shard
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import first_reported
from amscluster.run.results.quoting import readable_column, shareable_column
from amscluster.run.storage import KeyedRows
from amscluster.util.out_folder import earlier_files, keep_files

_FORMAT = 2
_UNPRINTABLE = bytes(range(9))
_END = "\x1f"  # of a field
_SHARD_BYTES = 1_000_000
_NAME = re.compile(rf"{TEXTS_FOLDER}/((\d+-\w+)-(\d+)-(\d+)-(\w+)\.js)")
_ESCAPES = (b"\\", rb"\\"), (b'"', rb"\""), (b"\n", rb"\n"), (b"\r", rb"\r")


def write_texts(edited: EditedRun, staging: Path) -> list[Shard]:
    """Write the shards that the output folder lacks, keep the rest, and list them all."""
    run, keys = edited.run, edited.placed["hash"].to_numpy()
    first, earlier = first_reported(len(keys)), _by_source(earlier_files(staging))
    has_links = not run.origin.model_written  # the sample's addresses lead nowhere
    shards: list[Shard] = []
    kept: list[str] = []
    stop = 0
    for number, batch in run.batches():
        start, stop = stop, stop + len(batch)
        rows = range(max(first - start, 0), stop - start)
        if not rows:
            continue
        source = _source(number, batch, keys[start:stop], has_links)
        if found := _covering(earlier.get(source, []), rows):
            kept += [f"{TEXTS_FOLDER}/{shard['file']}" for shard in found]
        else:
            found = list(_write(batch, rows, source, has_links, staging / TEXTS_FOLDER))
        shards += [shard | {"first": start + shard["first"]} for shard in found]
    keep_files(staging, kept)
    return shards


def _source(number: int, batch: KeyedRows, keys: np.ndarray, has_links: bool) -> str:
    """A name for all that a batch's shards are made from. The keys stand for titles and texts."""
    digest = xxhash.xxh3_64(keys.tobytes(), seed=2 * _FORMAT + has_links)
    for table in batch.tables(["id", "url"]):
        digest.update(_records(table))
    return f"{number:06}-{digest.hexdigest()}"


def _by_source(files: set[str]) -> dict[str, list[Shard]]:
    found: dict[str, list[Shard]] = {}
    for match in filter(None, map(_NAME.fullmatch, files)):
        file, source, first, count, digest = match.groups()
        shard = Shard(file=file, first=int(first), count=int(count), digest=digest)
        found.setdefault(source, []).append(shard)
    return found


def _covering(shards: list[Shard], rows: range) -> list[Shard]:
    """Those that hold some of the rows; none, if any row is in none."""
    wanted = [shard for shard in shards if shard["first"] + shard["count"] > rows.start]
    held = sum(s["first"] + s["count"] - max(s["first"], rows.start) for s in wanted)
    return sorted(wanted, key=lambda shard: shard["first"]) if held == len(rows) else []


def _write(
    batch: KeyedRows, rows: range, source: str, has_links: bool, folder: Path
) -> Iterator[Shard]:
    folder.mkdir(exist_ok=True)
    first = rows.start
    for table in batch.tables(FIELDS, rows.start):
        table = _shown(table, has_links)
        sizes = pc.binary_length(table["text"]).to_numpy() + 200
        cuts = np.flatnonzero(np.diff(sizes.cumsum() // _SHARD_BYTES)) + 1
        for start, stop in pairwise([0, *cuts.tolist(), len(table)]):
            content = _content(table[start:stop])
            digest = hashlib.sha256(content).hexdigest()[:16]
            for character, escape in _ESCAPES:
                content = content.replace(character, escape)
            file = f"{source}-{first}-{stop - start}-{digest}.js"
            (folder / file).write_bytes(b'amsclusterTexts("%b","%b")' % (digest.encode(), content))
            yield Shard(file=file, first=first, count=stop - start, digest=digest)
            first += stop - start


def _shown(stored: pa.Table, has_links: bool) -> pa.Table:
    """The documents as the page shows them, so that it searches nothing else."""
    title, text = (readable_column(stored[name]) for name in ("title", "text"))
    url = shareable_column(stored["url"]) if has_links else pa.nulls(len(stored), pa.string())
    return pa.table([shareable_column(stored["id"]), title, url, text], FIELDS)


def _content(table: pa.Table) -> bytes:
    content = _records(table).tobytes()
    if np.count_nonzero(np.frombuffer(content, np.uint8) == ord(_END)) > len(table) * len(FIELDS):
        columns = [pc.replace_substring(column, _END, " ") for column in table.columns]
        content = _records(pa.table(columns, FIELDS)).tobytes()
    return content.translate(None, _UNPRINTABLE)


def _records(table: pa.Table) -> memoryview:
    """Every field of every row in turn, as UTF-8, each followed by _END."""
    fields = [column.cast(pa.large_string()) for column in table.columns]
    nothing, end = (pa.scalar(text, pa.large_string()) for text in ("", _END))
    rows = pc.binary_join_element_wise(*fields, nothing, end, null_handling="replace")
    _, offsets, data = rows.combine_chunks().buffers()
    return memoryview(data)[: np.frombuffer(offsets, np.int64)[len(table)]]
