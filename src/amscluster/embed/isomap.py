"""Isomap for sparse or dense rows: exact on small inputs, with landmarks on larger ones.

A document with no term would short-circuit the graph, so it stays out and lies at the origin.
Duplicates are joined by edges of length 0, documents with no term in common are no neighbours, and
each island is tied to the largest component by their nearest pair.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from amscluster.embed.kernels import shorten_paths
from amscluster.embed.neighbours import most_similar
from amscluster.embed.rows import Rows, parts
from amscluster.util.errors import InputError
from amscluster.util.norms import unit_rows
from amscluster.util.parallel import map_threads, single_threaded_blas

Matrix: TypeAlias = sparse.sparray | np.ndarray

EXACT_LIMIT = 2000
LANDMARKS = 1000
GRAPH_LIMIT = 10_000  # further rows are placed like new ones, which keeps the time linear
_PLACED_AT_ONCE = 256

_SOURCES_AT_ONCE = 32
_DENSE_EIGEN_LIMIT = 400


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


@dataclass(frozen=True)
class IsomapModel:
    references: Rows
    metric: str
    n_neighbors: int
    to_landmarks: np.ndarray
    scaling: Scaling

    def place(self, matrix: Matrix) -> np.ndarray:
        """Coordinates of new rows. Under cosine an empty row has no neighbour, and lies at 0."""
        rows = _as_rows(matrix, self.metric)
        indices, lengths = _nearest(self.references, self.n_neighbors, self.metric, rows)

        def place_block(first: int) -> np.ndarray:
            block = slice(first, first + _PLACED_AT_ONCE)
            shortest = np.full((len(indices[block]), self.to_landmarks.shape[1]), np.inf)
            for neighbour, length in zip(indices[block].T, lengths[block].T, strict=True):
                np.minimum(shortest, self.to_landmarks[neighbour] + length[:, None], out=shortest)
            reached = np.isfinite(shortest[:, :1])
            return reached * self.scaling.place(np.where(reached, shortest, 0))

        with single_threaded_blas():
            return np.vstack(map_threads(place_block, range(0, len(rows), _PLACED_AT_ONCE)))


def fit_isomap(
    matrix: Matrix,
    n_neighbors: int,
    n_components: int,
    metric: str = "cosine",
    n_landmarks: int | None = None,
    seed: int = 0,
) -> tuple[IsomapModel, np.ndarray]:
    """The model and the rows' coordinates. Neighbours are reduced to fit a small input."""
    if metric not in ("cosine", "euclidean"):
        raise InputError(f"Isomap's metric must be 'cosine' or 'euclidean', not {metric!r}.")
    rng = np.random.default_rng(seed)
    rows = _as_rows(matrix, metric)
    # An empty row is equally near to all others, so it would short-circuit the graph.
    members = np.flatnonzero((rows.squared_lengths > 0) | (metric == "euclidean"))
    if not len(members):
        raise InputError("Isomap needs at least one row that is not all zeros.")
    members = _at_most(members, max(GRAPH_LIMIT, n_landmarks or 0), rng)
    references = rows[members]
    if n_landmarks is None:
        n_landmarks = len(members) if len(members) <= EXACT_LIMIT else LANDMARKS
    landmarks = _at_most(np.arange(len(members)), n_landmarks, rng)
    points = np.zeros((len(rows), n_components))
    with single_threaded_blas():
        to_landmarks = path_lengths(_connected_graph(references, n_neighbors, metric), landmarks)
        scaling = Scaling.fit(to_landmarks[landmarks], n_components)
        points[members] = scaling.place(to_landmarks)
    model = IsomapModel(references, metric, n_neighbors, to_landmarks, scaling)
    others = np.setdiff1d(np.arange(len(rows)), members)
    if len(others):
        points[others] = model.place(matrix[others])
    return model, points


def _at_most(items: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return items if len(items) <= count else np.sort(rng.choice(items, count, replace=False))


def _as_rows(matrix: Matrix, metric: str) -> Rows:
    if metric == "euclidean":
        return Rows.of(matrix.astype(np.float64))  # distances from dot products cancel badly
    return Rows.of(unit_rows(matrix))


def _nearest(
    references: Rows, count: int, metric: str, queries: Rows | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours and their distances; inf where a row has too few true neighbours."""
    asking = references if queries is None else queries
    if metric == "euclidean":
        found = most_similar(references, count, queries, -references.squared_lengths / 2)
        squares = asking.squared_lengths[:, None] - 2 * found.scores
        return found.indices, np.sqrt(np.maximum(squares, 0))
    found = most_similar(references, count, queries)
    # Rows with no term in common tie at distance 1; linking some of them would be arbitrary.
    related = found.scores != 0
    return found.indices, np.where(related, np.maximum(1 - found.scores, 0), np.inf)


def _connected_graph(rows: Rows, n_neighbors: int, metric: str) -> sparse.csr_array:
    """The neighbour graph, with each island tied to the mainland by their nearest pair."""
    indices, distances = _nearest(rows, n_neighbors, metric)
    linked = np.isfinite(distances)
    starts, ends, lengths = np.nonzero(linked)[0], indices[linked], distances[linked]
    graph = undirected(len(rows), starts, ends, lengths)
    count, component = connected_components(graph, directed=False)
    if count == 1:
        return graph
    on_mainland = component == np.bincount(component).argmax()
    mainland, islanders = np.flatnonzero(on_mainland), np.flatnonzero(~on_mainland)
    shore, gaps = (found[:, 0] for found in _nearest(rows[mainland], 1, metric, rows[islanders]))
    gaps[np.isinf(gaps)] = 1
    by_gap = np.argsort(gaps, kind="stable")
    bridges = by_gap[np.unique(component[islanders[by_gap]], return_index=True)[1]]
    return undirected(
        len(rows),
        np.concatenate([starts, islanders[bridges]]),
        np.concatenate([ends, mainland[shore[bridges]]]),
        np.concatenate([lengths, gaps[bridges]]),
    )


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


def _leading_eigenpairs(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    if len(gram) <= max(_DENSE_EIGEN_LIMIT, 4 * count) or not gram.any():
        values, vectors = np.linalg.eigh(gram)
    else:
        from scipy.sparse.linalg import eigsh

        start = np.random.default_rng(0).standard_normal(len(gram))
        values, vectors = eigsh(gram, count, which="LA", v0=start, tol=1e-10)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
