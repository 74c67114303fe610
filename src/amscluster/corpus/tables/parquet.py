"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from amscluster.arrays import distinct_names
from amscluster.corpus import limits
from amscluster.corpus.tables.grid import Grid
from amscluster.errors import InputError


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        # Without a buffer size, a row group's whole column would be read at once.
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            limits.check_rows(file.metadata.num_rows, path)
            limits.check_columns(file.metadata.num_columns, path)
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a Parquet file that can be read: {error}") from error


def read_parquet(path: Path) -> Iterator[Grid]:
    with open_parquet(path) as file:
        # pandas stores an unnamed index as a column, which its users do not see as one.
        names = [name for name in file.schema_arrow.names if name != "__index_level_0__"]
        start = 1
        for batch in file.iter_batches(_batch_rows(file, path), columns=names, use_threads=False):
            table = pa.Table.from_arrays(batch.columns, names=distinct_names(batch.schema.names))
            yield Grid(table, range(start, start + len(table)))
            start += len(table)


def _batch_rows(file: pq.ParquetFile, path: Path) -> int:
    """As many rows as make a batch in the row group whose rows are largest."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    row_bytes = max((group.total_byte_size / max(group.num_rows, 1) for group in groups), default=0)
    limits.check_document(row_bytes / 2, f"A row of {path}")  # the size includes statistics
    return max(int(min(limits.BATCH_ROWS, limits.BATCH_BYTES / (row_bytes + 1))), 1)
