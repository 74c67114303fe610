"""Whether documents have any structure, or might as well have had their words dealt at random."""

import numpy as np
from scipy import sparse

from amscluster.cluster.groups import renumbered
from amscluster.embed.linear import latent_points
from amscluster.embed.rows import Rows
from amscluster.text.weights import document_frequencies, inverse_frequencies
from amscluster.util.norms import scale_rows

_FEWEST = 20  # documents; in fewer, structure cannot be told from chance
_ENTRIES, _DOCUMENTS = 30_000, 400  # the sample has at least so many of both, if it can
_AXES = 4
_PADDING = 150  # on squared lengths, or the few documents of one word would make the axes
_SPREAD_MARGIN = 1.22
_SHORT = 30  # terms
_RARE, _RARE_SHARE = 4, 0.02  # of the documents
_PAIRS_MARGIN, _PAIRS_DEVIATIONS = 1.6, 5


def lacks_structure(rows: Rows, rng: np.random.Generator) -> bool:
    """Whether the documents show no more structure than their terms dealt out at random.

    The deal keeps each term's frequency and each document's length.

    Themes show as spread along a few axes, as in parallel analysis (Horn, 1965). Headlines are too
    short for that, but theirs show as pairs of words that recur.
    """
    if len(rows) < _FEWEST:
        return False
    order = rng.permutation(len(rows))
    enough = np.cumsum(np.diff(rows.terms.indptr)[order] + 1).searchsorted(_ENTRIES)
    rows = rows[order[: max(_DOCUMENTS, enough)]]
    columns = renumbered(rows.terms.indices)
    real, dealt = (_presence(rows.terms.indptr, c) for c in (columns, rng.permutation(columns)))
    by_chance = _spread(dealt, rng.permuted(rows.vectors, axis=0), rng)
    if (_spread(real, rows.vectors, rng) > _SPREAD_MARGIN * by_chance).any():
        return False
    short = np.diff(rows.terms.indptr) <= _SHORT
    if not short.any():
        return True
    pairs, expected = _recurring_pairs(real[short]), _recurring_pairs(dealt[short]) + 1
    return pairs < _PAIRS_MARGIN * expected + _PAIRS_DEVIATIONS * expected**0.5


def _presence(starts: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    entries = np.ones(len(columns), np.float32), columns, starts
    terms = sparse.csr_array(entries, (len(starts) - 1, columns.max(initial=0) + 1)).tocsc()
    terms.sum_duplicates()  # by column they lie side by side, and need no sort
    terms.data[:] = 1
    return terms.tocsr()


def _spread(terms: sparse.csr_array, vectors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The documents' variance along their leading axis, the leading two, and so on."""
    weighted = terms.copy()
    weighted.data = inverse_frequencies(document_frequencies(terms), len(vectors))[terms.indices]
    squares = weighted.power(2).sum(axis=1)
    rows = Rows(scale_rows(weighted, 1 / np.sqrt(squares + _PADDING)), vectors)
    return np.sort(latent_points(rows, _AXES, rng).var(axis=0))[::-1].cumsum()


def _recurring_pairs(terms: sparse.csr_array) -> float:
    """How often two documents share two rare words."""
    rare = terms[:, document_frequencies(terms) <= max(_RARE, _RARE_SHARE * terms.shape[0])]
    shared = sparse.triu(rare @ rare.T, 1).data.astype(np.float64)
    return float(shared @ (shared - 1) / 2)
