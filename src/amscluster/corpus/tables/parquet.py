"""Reading users' Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from amscluster.corpus import limits
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import distinct_names, is_bytes, is_text
from amscluster.util.errors import InputError


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    """The open file. One that is damaged or past a limit is refused."""
    try:
        # Without a buffer size, a row group's whole column would be read at once.
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            limits.check_rows(file.metadata.num_rows, path)
            limits.check_columns(file.metadata.num_columns, path)
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a Parquet file that can be read: {error}") from error


def read_parquet(path: Path) -> Iterator[RawTable]:
    """The file's rows, in chunks, with their own types."""
    with open_parquet(path) as file:
        # pandas stores an unnamed index as a column, which its users do not see as one.
        names = [name for name in file.schema_arrow.names if name != "__index_level_0__"]
        # Spark's and Hive's INT96 times are instants, though Arrow gives them no zone.
        instants = {each.path for each in file.schema if each.physical_type == "INT96"}
        start = 1
        for batch in file.iter_batches(_batch_rows(file, path), columns=names, use_threads=False):
            columns = [
                column.view(pa.timestamp(column.type.unit, "UTC")) if name in instants else column
                for name, column in zip(batch.schema.names, batch.columns, strict=True)
            ]
            table = pa.Table.from_arrays(columns, names=distinct_names(batch.schema.names))
            yield RawTable(table, range(start, start + len(table)))
            start += len(table)


def _batch_rows(file: pq.ParquetFile, path: Path) -> int:
    """As many rows as make a batch in the row group whose rows are largest."""
    groups = [*map(file.metadata.row_group, range(file.num_row_groups))]
    sizes = np.add([group.total_byte_size for group in groups], _repeated_bytes(file, path))
    row_bytes = (sizes / [max(group.num_rows, 1) for group in groups]).max(initial=0)
    limits.check_document(row_bytes / 2, f"A row of {path}")  # the size includes statistics
    return max(int(min(limits.BATCH_ROWS, limits.BATCH_BYTES / (row_bytes + 1))), 1)


def _repeated_bytes(file: pq.ParquetFile, path: Path) -> list[int]:
    """For each row group, the text that its size leaves out since a few values stand for many."""
    names = [each.name for each in file.schema_arrow if is_text(each.type) or is_bytes(each.type)]
    sizes = []
    with pq.ParquetFile(path, metadata=file.metadata, read_dictionary=names) as coded:
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            chunks = map(group.column, range(group.num_columns))
            few = [c.path_in_schema for c in chunks if c.path_in_schema in names and _has_few(c)]
            columns = coded.read_row_group(number, few, use_threads=False).columns
            parts = (part for column in columns for part in column.chunks)
            sizes.append(sum(map(_decoded_bytes, parts)))
    return sizes


def _has_few(chunk: pq.ColumnChunkMetaData) -> bool:
    """Whether a dictionary holds its values, and under a byte a row says which."""
    if not chunk.has_dictionary_page:
        return False
    codes = chunk.total_compressed_size - (chunk.data_page_offset - chunk.dictionary_page_offset)
    return bool(codes < chunk.num_values)


def _decoded_bytes(values: pa.DictionaryArray) -> int:
    return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
