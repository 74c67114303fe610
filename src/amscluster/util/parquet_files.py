"""Our own Parquet files: whole, with a few facts in their metadata, or streamed by row group."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from amscluster.util.atomic import atomic
from amscluster.util.errors import InputError
from amscluster.util.parallel import map_threads, thread_count

_FACTS = b"amscluster"
_FORMAT = 1
_ROWS_A_THREAD = 50_000  # of a file; fewer are read before a thread has started


def write_table(path: Path, columns: dict[str, Any], **facts: Any) -> None:
    metadata = {_FACTS: json.dumps({"format": _FORMAT, **facts})}
    write_tables(path, [pa.table(columns)], pa.schema([], metadata))


def write_parquet(table: pa.Table, path: Path) -> None:
    """Write a Parquet file for users, with the statistics that their tools filter by."""
    with atomic(path) as scratch:
        pq.write_table(table, scratch, compression="zstd")


def write_tables(
    path: Path, tables: Iterable[pa.Table], empty: pa.Schema | None = None, compress: bool = True
) -> None:
    """Write the tables, one after another, as one Parquet file.

    `empty` has the file's metadata, and its columns if there are no tables.
    """
    empty = pa.schema([]) if empty is None else empty
    first = next(tables := iter(tables), None)
    schema = empty if first is None else first.schema.with_metadata(empty.metadata or {})
    # Dictionaries and statistics take longer than the rest of the write.
    repetitive = [each.name for each in schema if pa.types.is_dictionary(each.type)]
    options = {"use_dictionary": repetitive, "write_statistics": False}
    options["compression"] = "zstd" if compress else "none"
    with atomic(path) as scratch, pq.ParquetWriter(scratch, schema, **options) as writer:
        for table in () if first is None else chain([first], tables):
            writer.write_table(table)


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    # pq.read_table would import pyarrow.dataset.
    with _opened(path) as file:
        is_shared = thread_count() > 1 and file.metadata.num_rows > _ROWS_A_THREAD
        return file.read(columns, use_threads=is_shared)


def read_tables(
    path: Path, rows: range | None = None, columns: list[str] | None = None
) -> Iterator[pa.Table]:
    with _opened(path) as file:
        rows = range(file.metadata.num_rows) if rows is None else rows
        for group, held in _groups(file):
            if wanted := range(max(held.start, rows.start), min(held.stop, rows.stop)):
                table = file.read_row_group(group, columns, use_threads=False)
                yield table.slice(wanted.start - held.start, len(wanted))


def take_rows(path: Path, rows: np.ndarray, columns: list[str]) -> Iterator[pa.Table]:
    """The rows with these numbers, which are sorted. Groups that hold none are not read."""
    with _opened(path) as file:
        for group, held in _groups(file):
            first, stop = rows.searchsorted([held.start, held.stop])
            if first < stop:
                table = file.read_row_group(group, columns, use_threads=False)
                yield table.take(rows[first:stop] - held.start)


def take_across(
    sources: Sequence[Path | pa.Table], sizes: Sequence[int], rows: np.ndarray, columns: list[str]
) -> pa.Table:
    """Some rows of consecutive files or tables, in the order of `rows`."""
    wanted, order = np.unique(rows, return_inverse=True)
    last, first = sources[-1], 0
    schema = pq.read_schema(last) if isinstance(last, Path) else last.schema
    found = [schema.empty_table().select(columns)]
    for source, size in zip(sources, sizes, strict=True):
        own = wanted[slice(*wanted.searchsorted([first, first + size]))] - first
        first += size
        if not isinstance(source, Path):
            found.append(source.select(columns).take(own))
        elif len(own):
            shares = np.array_split(own, min(thread_count(), 1 + size // _ROWS_A_THREAD))
            readers = (take_rows(source, share, columns) for share in shares)
            found += chain.from_iterable(map_threads(list, readers))
    table = pa.concat_tables(found)
    return table if np.array_equal(wanted, rows) else table.take(order)


def count_rows(path: Path) -> int:
    with _opened(path) as file:
        return int(file.metadata.num_rows)


def shard_rows(path: Path, shard: int, shards: int) -> range:
    rows = count_rows(path)
    return range(rows * shard // shards, rows * (shard + 1) // shards)


def read_facts(path: Path) -> dict[str, Any]:
    return dict(json.loads(pq.read_metadata(path).metadata[_FACTS]))


def read_ids(path: Path) -> pa.ChunkedArray:
    return read_table(path, ["id"])["id"]


def read_columns(path: Path, names: list[str] | None = None) -> dict[str, np.ndarray]:
    table = read_table(path, names)
    return dict(zip(table.column_names, (each.to_numpy() for each in table.columns), strict=True))


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (FileNotFoundError, PermissionError):
        raise
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"{path} is damaged: {' '.join(str(error).split())}") from error


def _groups(file: pq.ParquetFile) -> Iterator[tuple[int, range]]:
    first, metadata = 0, file.metadata
    for group in range(file.num_row_groups):
        stop = first + metadata.row_group(group).num_rows
        yield group, range(first, stop)
        first = stop
