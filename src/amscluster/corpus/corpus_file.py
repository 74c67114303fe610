"""The workflow's corpus.parquet.

Its columns are id, text, label, title, url and date, then any others that the user's table has,
and last the source, weight and time as they were read. Those three have the prefix `parsed_`, so
that a column of the user's keeps a name such as `source`. Version 1 of the file lacks them.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.batch import Batch, corpus_table
from amscluster.corpus.limits import BATCH_ROWS
from amscluster.corpus.schema import CORPUS_SCHEMA, MAIN_COLUMNS
from amscluster.util.arrays import beside
from amscluster.util.parquet_files import read_tables, write_tables

_PARSED = {f"parsed_{name}": name for name in CORPUS_SCHEMA.names if name not in MAIN_COLUMNS}
_VERSION, _DATE_ORDER, _NUMBERED = b"amscluster.corpus", b"date_order", b"numbered"


def corpus_rows(batch: Batch) -> pa.Table:
    """A batch as rows of the file."""
    ours = batch.documents.rename_columns([*MAIN_COLUMNS, *_PARSED])
    table = beside(ours, batch.columns.select(list(batch.extra)))
    table = table.select([*MAIN_COLUMNS, *table.column_names[ours.num_columns :], *_PARSED])
    facts = {_VERSION: "2", _DATE_ORDER: batch.date_order or "", _NUMBERED: "1" * batch.numbered}
    return table.replace_schema_metadata(facts)


def write_corpus(path: Path, tables: Iterable[pa.Table]) -> None:
    """Write rows of the file, or tables of CORPUS_SCHEMA. The first gives the file's metadata."""
    rows = map(_as_rows, tables)
    if (first := next(rows, None)) is None:
        first = _as_rows(CORPUS_SCHEMA.empty_table())
    rows_in_all = chain([first], rows)
    groups = (t.slice(n, BATCH_ROWS) for t in rows_in_all for n in range(0, len(t), BATCH_ROWS))
    write_tables(path, groups, first.schema)


def corpus_batches(path: Path, rows: range | None = None) -> Iterator[Batch]:
    """The documents of a file of any version, or those in a range of its rows."""
    return map(as_batch, read_tables(path, rows))


def as_batch(table: pa.Table) -> Batch:
    """Rows of the file, or a table of CORPUS_SCHEMA, as a batch."""
    table = _as_rows(table)
    parsed = [name for name in _PARSED if name in table.column_names]
    columns = {_PARSED.get(name, name): table[name] for name in [*MAIN_COLUMNS, *parsed]}
    own = table.drop_columns(["id", "text", *parsed]).replace_schema_metadata()
    extra = tuple(name for name in own.column_names if name not in MAIN_COLUMNS)
    facts = table.schema.metadata or {}
    order = facts.get(_DATE_ORDER, b"").decode() or None
    return Batch(corpus_table(columns), own, extra, bool(facts.get(_NUMBERED)), order)


def _as_rows(table: pa.Table) -> pa.Table:
    return corpus_rows(Batch(table, table.select([]))) if table.schema == CORPUS_SCHEMA else table
