"""Term matrices as Parquet in long form, a row for each term of each document."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.text.count import Counts
from amscluster.util.parquet_files import read_facts, read_table, write_table


def write_matrix(path: Path, counts: Counts, value: str, **facts: object) -> None:
    """Write a term matrix in long form.

    `document` is the row in corpus.parquet; `value` names the column of the entries.
    """
    matrix = counts.matrix
    documents = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    numbers = matrix.indices.astype(np.int32)
    columns = {
        "document": documents,
        "term": pa.DictionaryArray.from_arrays(numbers, counts.terms),
        "term_number": numbers,
        value: matrix.data,
    }
    write_table(path, columns, shape=matrix.shape, value=value, **facts)


def read_matrix(path: Path) -> sparse.csr_array:
    facts = read_facts(path)
    table = read_table(path, ["document", "term_number", facts["value"]])
    documents, numbers, values = (column.to_numpy() for column in table.columns)
    starts = documents.searchsorted(np.arange(facts["shape"][0] + 1, dtype=np.int32))
    index = np.int32 if len(values) < 2**31 else np.int64
    return sparse.csr_array((values, numbers, starts.astype(index)), shape=facts["shape"])


def read_counts(path: Path) -> Counts:
    """The matrix with its terms, each of which occurs in it."""
    matrix = read_matrix(path)
    terms = np.empty(matrix.shape[1], object)
    start = 0
    for chunk in read_table(path, ["term"])["term"].chunks:
        # Each row group has a dictionary of its own.
        entry_of = np.full(len(terms), -1)
        entry_of[matrix.indices[start : start + len(chunk)]] = chunk.indices.to_numpy()
        met = np.flatnonzero(entry_of >= 0)
        terms[met] = chunk.dictionary.to_numpy(zero_copy_only=False)[entry_of[met]]
        start += len(chunk)
    return Counts(matrix, pa.array(terms, pa.string()))
