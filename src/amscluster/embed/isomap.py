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

from amscluster.embed.geodesics import Scaling, path_lengths, undirected
from amscluster.embed.neighbours import most_similar
from amscluster.embed.rows import Rows
from amscluster.util.errors import InputError
from amscluster.util.norms import unit_rows
from amscluster.util.parallel import map_threads, single_threaded_blas

Matrix: TypeAlias = sparse.sparray | np.ndarray

EXACT_LIMIT = 2000
LANDMARKS = 1000
GRAPH_LIMIT = 10_000  # further rows are placed like new ones, which keeps the time linear
_PLACED_AT_ONCE = 256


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
