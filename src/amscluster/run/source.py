"""A user's documents in the shape that a run keeps them in."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.batch import Batch
from amscluster.run.store import OWN
from amscluster.run.vectors_file import VectorsFile
from amscluster.topics.documents import as_lists


def as_documents(
    batches: Iterable[Batch], vectors_file: Path | None, first_row: int | None = None
) -> Iterator[pa.Table]:
    """The corpus's columns, the input's own, and the user's vectors.

    `first_row` says that the batches are only a part of the input, and where it starts.
    """
    vectors = None if vectors_file is None else VectorsFile(vectors_file)
    row = first_row or 0
    for batch in batches:
        table = batch.documents
        for name, column in zip(batch.columns.column_names, batch.columns.columns, strict=True):
            table = table.append_column(OWN + name, column)
        if vectors is not None:
            table = table.append_column("vector", as_lists(vectors.take(table["id"], row)))
        row += len(table)
        yield table
    if vectors is not None and first_row is None:
        vectors.check_count(row)
