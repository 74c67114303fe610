"""k-means under four metrics, each with the centre that belongs to it.

A row's cost is its squared distance under euclidean (the centre is the mean), its distance under
cityblock (the median), and one less the cosine or the correlation (the mean of the prepared rows).
"""

from collections.abc import Iterable

import numpy as np

from amscluster.cluster.kmeans_space import MAX_ITER, Solution, Space, Tiles
from amscluster.cluster.metrics import ANGULAR, prepare
from amscluster.util.errors import InputError
from amscluster.util.parallel import map_threads, thread_count

Seed = int | tuple[int, ...]


def kmeans_runs(
    points: np.ndarray,
    n_clusters: int,
    metric: str,
    seeds: Iterable[Seed],
    *,
    init: str | np.ndarray = "k-means++",
    max_iter: int = MAX_ITER,
) -> list[Solution]:
    """One run for each seed, which depends on nothing but that seed and the points."""
    seeds = list(seeds)
    problem = Problem(points, n_clusters, metric)
    threads_each = thread_count() // max(len(seeds), 1)

    def run(seed: Seed) -> Solution:
        if isinstance(init, str):
            centres = problem.space.start(init, n_clusters, np.random.default_rng(seed))
        else:
            centres = problem.given_centres(init)
        return problem.answer(problem.space.descend(centres, max_iter, threads_each))

    return map_threads(run, seeds)


def distances(points: np.ndarray, centres: np.ndarray, metric: str) -> np.ndarray:
    """Every row's cost to every centre, n x k."""
    tiles = Tiles(prepare(points, metric), metric)
    centres = prepare(centres, metric)
    costs = tiles.costs(centres)
    if metric in ANGULAR:
        costs /= 2
        costs[_blank(centres)] = costs[:, _blank(tiles.rows)] = 1
    return np.ascontiguousarray(costs.T)


def assign(points: np.ndarray, centres: np.ndarray, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre (the first, in a tie) and its cost."""
    if metric in ANGULAR and len(_blank(prepare(centres, metric))):
        terms = distances(points, centres, metric)
        return terms.argmin(axis=1).astype(np.int32), terms.min(axis=1)
    tiles = Tiles(prepare(points, metric), metric)
    labels, costs, _ = tiles.nearest(prepare(centres, metric))
    if metric in ANGULAR:
        costs /= 2
        blank = _blank(tiles.rows)
        labels[blank], costs[blank] = 0, 1
    return labels, costs.copy()


class Problem:
    """Points checked and prepared for an optimiser, whose results `answer` translates back.

    Under an angular metric a row with no direction costs 1 wherever it goes. It takes no part in
    the search, and joins cluster 0.
    """

    def __init__(self, points: np.ndarray, n_clusters: int, metric: str) -> None:
        if np.ndim(points) != 2 or np.shape(points)[1] == 0:
            raise InputError(f"Expected rows of numbers, not an array of shape {np.shape(points)}.")
        if not 1 <= n_clusters <= len(points):
            raise InputError(
                f"Cannot make {n_clusters} clusters of {len(points)} rows "
                f"(n_samples={len(points)}): n_clusters must be from 1 to {len(points)}."
            )
        rows = prepare(points, metric)
        if not np.einsum("ij,ij->", rows, rows) < np.finfo(rows.dtype).max / 256:
            row = np.abs(rows).max(axis=1).argmax()
            raise InputError(
                f"Row {row} holds a missing or infinite value, or one too large to square."
            )
        self.n_clusters = n_clusters
        self._blank = _blank(rows) if metric in ANGULAR else np.empty(0, np.intp)
        self._blank_cost = len(self._blank)
        if len(self._blank) == len(rows):  # one stays, so that there is something to search
            self._blank = self._blank[1:]
        self.space = Space(np.delete(rows, self._blank, 0) if len(self._blank) else rows, metric)

    def given_centres(self, centres: np.ndarray) -> np.ndarray:
        shape = self.n_clusters, self.space.rows.shape[1]
        if np.shape(centres) != shape or not np.isfinite(centres).all():
            raise InputError(f"init must be an array of finite numbers with shape {shape}.")
        return prepare(centres, self.space.metric)

    def answer(self, found: Solution) -> Solution:
        if self.space.metric not in ANGULAR:
            return found
        labels, centres, blanks = found.labels, found.centres, len(self._blank)
        if blanks:
            members = int(np.count_nonzero(labels == 0))
            labels = np.insert(labels, self._blank - np.arange(blanks), 0)
            centres[0] *= max(members, 1) / (members + blanks)
        cost, *history = (cost / 2 + self._blank_cost for cost in (found.cost, *found.history))
        return Solution(labels, centres, cost, found.iterations, tuple(history))


def _blank(rows: np.ndarray) -> np.ndarray:
    """Which rows are all zero."""
    suspects = np.flatnonzero(rows[:, 0] == 0)
    return suspects[~rows[suspects].any(axis=1)]
