"""corpus.parquet: the corpus's columns, and then any others that the user's table has."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.batch import Batch
from amscluster.corpus.limits import BATCH_ROWS
from amscluster.corpus.schema import CORPUS_SCHEMA
from amscluster.util.arrays import beside
from amscluster.util.parquet_files import read_tables, write_tables


def corpus_rows(batch: Batch) -> pa.Table:
    return beside(batch.documents, batch.columns.select(list(batch.extra)))


def write_corpus(path: Path, tables: Iterable[pa.Table]) -> None:
    groups = (t.slice(n, BATCH_ROWS) for t in tables for n in range(0, len(t), BATCH_ROWS))
    write_tables(path, groups, CORPUS_SCHEMA)


def corpus_batches(path: Path, rows: range | None = None) -> Iterator[Batch]:
    return map(as_batch, read_tables(path, rows))


def as_batch(table: pa.Table) -> Batch:
    return Batch(table.select(CORPUS_SCHEMA.names), table.drop_columns(["id", "text"]))
