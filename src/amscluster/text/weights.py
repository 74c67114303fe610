"""TF-IDF: (1 + log tf) times smoothed idf, in rows of unit length."""

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from amscluster.text.count import Counts
from amscluster.util.norms import unit_rows

NO_SHARED_WORDS = (
    "No word occurs in more than one document, so there is nothing to group them by. "
    "Check the text column, the segmenter and the stop words."
)
_HANDFUL = 25


def document_frequencies(matrix: sparse.csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def inverse_frequencies(frequencies: np.ndarray, documents: int) -> np.ndarray:
    return (np.log((1 + documents) / (1 + frequencies)) + 1).astype(np.float32)


def weigh(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """The weights before rows are scaled."""
    weights = (1 + np.log(counts.data, dtype=np.float32)) * idf.take(counts.indices)
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


def words_of(counts: Counts) -> Counts:
    """The terms of two or more characters."""
    return counts.columns(np.flatnonzero(pc.utf8_length(counts.terms).to_numpy() > 1))


def shared_terms(counts: Counts, limit: int | None = None) -> Counts:
    """The terms that occur in more than one document; at most `limit`, the commonest."""
    frequencies = document_frequencies(counts.matrix)
    # In a handful of documents, the words that they don't share are what tells them apart.
    columns = np.flatnonzero(frequencies >= (2 if counts.matrix.shape[0] > _HANDFUL else 1))
    commonest = np.argsort(-frequencies[columns], kind="stable")[:limit]
    return counts.columns(np.sort(columns[commonest]))


def tfidf(counts: sparse.csr_array) -> sparse.csr_array:
    idf = inverse_frequencies(document_frequencies(counts), counts.shape[0])
    return unit_rows(weigh(counts, idf))
