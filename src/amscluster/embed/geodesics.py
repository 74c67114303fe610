"""Distances along a neighbour graph, and the coordinates that keep them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from amscluster.embed.kernels import shorten_paths
from amscluster.embed.rows import parts
from amscluster.util.parallel import map_threads

_SOURCES_AT_ONCE = 32
_DENSE_EIGEN_LIMIT = 400


def undirected(
    nodes: int, starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray
) -> sparse.csr_array:
    """The graph with these edges both ways. Edges of length 0, between duplicates, are kept."""
    keys = np.concatenate([starts, ends]).astype(np.int64) * nodes + np.concatenate([ends, starts])
    keys, first = np.unique(keys, return_index=True)
    row_starts = keys.searchsorted(np.arange(nodes + 1) * nodes)
    return sparse.csr_array(
        (lengths[first % max(1, len(lengths))], keys % nodes, row_starts), shape=(nodes, nodes)
    )


def path_lengths(graph: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    """Nodes by sources; inf where there is no path."""
    edges = parts(graph, np.float64)
    lengths = np.empty((graph.shape[0], len(sources)))

    def fill(first: int) -> None:
        block = sources[first : first + _SOURCES_AT_ONCE].astype(np.int32)
        out = np.full((len(lengths), len(block)), np.inf)
        shorten_paths(*edges, block, out)
        lengths[:, first : first + len(block)] = out

    map_threads(fill, range(0, len(sources), _SOURCES_AT_ONCE))
    return lengths


@dataclass(frozen=True)
class Scaling:
    """Classical scaling of landmarks, which places anything by its distances to them."""

    mean_squares: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, between_landmarks: np.ndarray, dimensions: int) -> "Scaling":
        gram = np.square(between_landmarks)
        mean_squares = gram.mean(axis=0)
        gram -= mean_squares
        gram -= gram.mean(axis=1, keepdims=True)
        gram *= -0.5
        values, vectors = _leading_eigenpairs(gram, dimensions)
        # Graph distances need not be Euclidean; an axis without spread stays at zero.
        real = values > 1e-10 * max(values[0], 1e-10)
        axes = np.zeros((len(gram), dimensions))
        axes[:, : real.sum()] = vectors[:, real] / np.sqrt(values[real])
        axes -= axes.mean(axis=0)
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dimensions)])
        return cls(mean_squares, axes)

    def place(self, to_landmarks: np.ndarray) -> np.ndarray:
        return 0.5 * (self.mean_squares @ self.axes - np.square(to_landmarks) @ self.axes)


def _leading_eigenpairs(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    if len(gram) <= max(_DENSE_EIGEN_LIMIT, 4 * count) or not gram.any():
        values, vectors = np.linalg.eigh(gram)
    else:
        from scipy.sparse.linalg import eigsh

        start = np.random.default_rng(0).standard_normal(len(gram))
        values, vectors = eigsh(gram, count, which="LA", v0=start, tol=1e-10)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
