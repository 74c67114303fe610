"""Exact nearest neighbours, a block of rows at a time."""

from dataclasses import dataclass

import numpy as np

from amscluster.embed.kernels import add_shared_terms, keep_highest
from amscluster.embed.rows import Rows, parts
from amscluster.util.parallel import map_threads

_BLOCK_CELLS = 2**19  # a block of scores stays in the processor's cache


@dataclass(frozen=True)
class Neighbours:
    """Each query's references, nearest first."""

    indices: np.ndarray
    scores: np.ndarray


def most_similar(
    references: Rows, count: int, queries: Rows | None = None, bias: np.ndarray | float = 0.0
) -> Neighbours:
    """The highest of query · reference + bias. With no queries, each row's others."""
    own = queries is None
    asking = references if queries is None else queries
    count = max(1, min(count, len(references) - own))
    dtype = references.vectors.dtype
    indices = np.zeros((len(asking), count), np.int32)
    highest = np.full((len(asking), count), -np.inf, dtype)
    starts, *entries = parts(asking.terms, dtype)
    postings = parts(references.postings, dtype)
    across = np.ascontiguousarray(references.vectors.T)
    step = max(64, _BLOCK_CELLS // len(references))

    def search(first: int) -> None:
        block = slice(first, first + step)
        vectors = asking.vectors[block].astype(dtype, copy=False)
        # A product over no columns is as slow as one over forty.
        scores = (
            vectors @ across if across.size else np.zeros((len(vectors), len(references)), dtype)
        )
        if np.any(bias):
            scores += bias
        add_shared_terms(starts[first:], *entries, *postings, scores)
        if own:
            np.fill_diagonal(scores[:, first:], -np.inf)
        keep_highest(scores, indices[block], highest[block])

    map_threads(search, range(0, len(asking), step))
    return Neighbours(indices, highest)
