"""The graph of documents and their nearest neighbours, and a random walk on it."""

import numpy as np
from scipy import sparse

from amscluster.embed.neighbours import most_similar
from amscluster.embed.rows import Rows, multiply
from amscluster.util.norms import scale_rows, unit_rows

_MAX_NEIGHBOURS = 15
_LONG = 64  # terms
_LIGHT = 0.8  # of a row's root mean square


def weighty_terms(terms: sparse.csr_array) -> sparse.csr_array:
    """The rows of terms, with long rows cut down to their heavier terms, at unit length.

    Light terms tell little, but take most of the time of a search for neighbours.
    """
    counts = np.diff(terms.indptr)
    floors = np.where(counts > _LONG, _LIGHT / np.sqrt(np.maximum(counts, 1)), 0)
    kept = terms.copy()
    kept.data[kept.data < np.repeat(floors.astype(np.float32), counts)] = 0
    kept.eliminate_zeros()
    return unit_rows(kept)


def neighbour_graph(rows: Rows) -> sparse.csr_array:
    """The symmetric graph of each row and its nearest others. A usual edge weighs about 1."""
    count = int(np.clip(0.6 * np.sqrt(len(rows)), 1, _MAX_NEIGHBOURS))
    neighbours = most_similar(rows, 2 * count)
    similar = np.maximum(neighbours.scores, 0)
    # A document that is near to everything is a hub; dividing by local density demotes it.
    density = np.sqrt(np.maximum(similar[:, :count].mean(axis=1), 1e-6))
    relative = similar / density[:, None] / density[neighbours.indices]
    best = np.argsort(-relative, axis=1, kind="stable")[:, :count]
    graph = sparse.csr_array(
        (
            np.take_along_axis(relative, best, 1).ravel(),
            np.take_along_axis(neighbours.indices, best, 1).ravel(),
            np.arange(len(rows) + 1) * best.shape[1],
        ),
        shape=(len(rows), len(rows)),
    )
    return (graph + graph.T).tocsr()


def walk(graph: sparse.csr_array, points: np.ndarray, steps: int) -> np.ndarray:
    """Each point turned towards its neighbours, so many times."""
    # Staying put is a step too, so a document with no neighbour keeps its place.
    lazy = graph + 2 * sparse.eye_array(len(points), dtype=np.float32)
    chances = scale_rows(lazy, 1 / lazy.sum(axis=1))
    for _ in range(steps):
        points = unit_rows(multiply(chances, points))
    return points
