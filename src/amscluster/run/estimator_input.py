"""Python's sequences of texts, titles, dates and vectors, as a table of documents."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.corpus.batch import corpus_table
from amscluster.corpus.limits import check_document
from amscluster.corpus.read.date_column import DateColumn
from amscluster.topics.documents import as_lists, checked_vectors
from amscluster.util.arrays import spell
from amscluster.util.errors import InputError

_MISSING = ("None", "nan", "NaT", "<NA>")  # as Python and pandas print it


def vectors_in(y: Any) -> Any:
    """A second argument with several numbers for each text is vectors, and not labels."""
    if sparse.issparse(y):
        raise InputError("Vectors must be dense: pass vectors=matrix.toarray().")
    if y is None or not len(y) or np.size(np.asarray(y[:1])[0]) < 2:
        return None
    if np.isin(checked_vectors(y, "vectors"), (0, 1)).all():
        raise InputError("Rows of 0 and 1 may be labels. Leave them out, or pass them as vectors=.")
    return y


def _as_column(texts: Any) -> pa.Array:
    if isinstance(texts, str | bytes) or len(getattr(texts, "shape", ())) > 1:
        raise InputError("Expected a sequence of texts, such as a list or one column of a table.")
    texts = texts.values() if isinstance(texts, Mapping) else texts
    encoded = list(_encoded(texts.to_pylist() if hasattr(texts, "to_pylist") else texts))
    return pa.array(encoded, pa.large_binary()).view(pa.large_string())


def as_table(texts: Any, vectors: Any, titles: Any, dates: Any = None) -> pa.Table:
    """Ids are the texts' positions."""
    columns = {"text": (texts := _as_column(texts)), "id": pa.array(np.arange(len(texts)))}
    if titles is not None:
        columns["title"] = _as_column(titles)
        if len(columns["title"]) != len(texts):
            raise InputError(f"There are {len(columns['title'])} titles for {len(texts)} texts.")
    table = corpus_table(columns | {"date": _as_dates(dates, len(texts))})
    if vectors is None:
        return table
    vectors = checked_vectors(vectors, "vectors")
    if len(vectors) != len(table):
        raise InputError(f"There are {len(vectors)} vectors for {len(table)} texts.")
    return table.append_column("vector", as_lists(vectors))


def with_labels(documents: pa.Table, labels: Any) -> pa.Table:
    """The documents with these as their `label`. As in scikit-learn, -1 stands for none."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError("learn_from needs a category or None for each text, not a column's name.")
    labels = labels.values() if isinstance(labels, Mapping) else labels
    labels = labels.to_pylist() if hasattr(labels, "to_pylist") else labels
    spelt = [spell(each.item() if isinstance(each, np.generic) else each) for each in labels]
    if len(spelt) != len(documents):
        raise InputError(f"learn_from has {len(spelt)} values for {len(documents)} texts.")
    column = pa.array([None if each in ("-1", *_MISSING) else each for each in spelt], pa.string())
    return documents.set_column(documents.column_names.index("label"), "label", column)


def _as_dates(dates: Any, count: int) -> pa.ChunkedArray:
    if dates is None:
        return pa.chunked_array([pa.nulls(count, pa.date32())])
    if isinstance(dates, str) or not isinstance(dates, Iterable):
        raise InputError("Expected a sequence of dates, one for each text.")
    dates = dates.values() if isinstance(dates, Mapping) else dates
    written = [None if text in _MISSING else text for text in map(str, dates)]
    if len(written) != count:
        raise InputError(f"There are {len(written)} dates for {count} texts.")
    return pa.chunked_array([DateColumn("dates").read(pa.chunked_array([written], pa.string()))])


def _encoded(texts: Iterable[Any]) -> Iterator[bytes]:
    for position, text in enumerate(texts):
        if isinstance(text, str):
            data = text.encode(errors="replace")
            check_document(len(data), f"Text {position}")
            yield data
        elif str(text) in _MISSING:
            yield b""
        else:
            raise InputError(f"Text {position} is {type(text).__name__}, not str.")
