"""Silhouettes of many partitions of the same points, from one pass over the distances."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from amscluster.cluster.metrics import ANGULAR, prepare
from amscluster.util.parallel import map_threads

# A mean is taken over at most SCORED_ROWS rows, each measured against at most REFERENCE_ROWS.
SCORED_ROWS = 2000
REFERENCE_ROWS = 5000
_BLOCK_CELLS = 500_000  # distances, or sums of them, that one thread holds at once

# From some rows' numbers to their summed distances from every cluster: clusters x rows.
_DistanceSums = Callable[[np.ndarray], np.ndarray]


def silhouette_values(
    points: ArrayLike, partitions: ArrayLike, metric: str, rows: np.ndarray | None = None
) -> np.ndarray:
    """The exact silhouette of each row (or of `rows`) in each of T partitions, as T x rows.

    A point alone in its cluster scores 0, and so does every point of a one-cluster partition.
    """
    prepared = prepare(np.asarray(points, dtype=np.float64), metric).astype(np.float64, copy=False)
    clusters, firsts, sizes = _number_clusters(np.atleast_2d(partitions), len(prepared))
    rows = np.arange(len(prepared)) if rows is None else rows
    if metric in ANGULAR:
        sums, width = _angular_sums(prepared, clusters, sizes), len(sizes)
    else:
        sums, width = _pairwise_sums(prepared, clusters, metric), max(len(sizes), len(prepared))

    def score(block: np.ndarray) -> np.ndarray:
        means = sums(block) / sizes[:, None]
        own, columns = clusters[block].T, np.arange(len(block))
        others = sizes[own] - 1
        inside = means[own, columns] * sizes[own] / np.maximum(others, 1)
        means[own, columns] = np.inf
        nearest = np.array([part.min(axis=0) for part in np.split(means, firsts[1:])])
        larger = np.maximum(inside, nearest)
        defined = (others > 0) & (larger > 0) & np.isfinite(larger)
        return np.divide(nearest - inside, larger, out=np.zeros_like(larger), where=defined)

    step = max(16, _BLOCK_CELLS // width)
    return np.hstack(map_threads(score, np.split(rows, range(step, len(rows), step))))


def mean_silhouettes(
    points: ArrayLike, partitions: ArrayLike, metric: str, seed: int = 0
) -> np.ndarray:
    """Each partition's mean silhouette: exact up to SCORED_ROWS rows, estimated above.

    All partitions share one sample, so their differences are far steadier than their levels.
    """
    points, partitions = np.asarray(points), np.atleast_2d(partitions)
    if len(points) <= SCORED_ROWS:
        return silhouette_values(points, partitions, metric).mean(axis=1)
    kept = np.random.default_rng(seed).permutation(len(points))[:REFERENCE_ROWS]
    values = silhouette_values(points[kept], partitions[:, kept], metric, np.arange(SCORED_ROWS))
    return values.mean(axis=1)


def _number_clusters(partitions: np.ndarray, n_rows: int) -> tuple[np.ndarray, ...]:
    """Number all partitions' clusters in one sequence: n x T numbers, T first numbers, sizes."""
    if partitions.shape[1] != n_rows:
        raise ValueError(f"{partitions.shape[1]} labels a partition for {n_rows} points")
    clusters = np.empty(partitions.shape, dtype=np.int32)
    firsts, sizes = [0], []
    for numbered, labels in zip(clusters, partitions, strict=True):
        if labels.min() < 0 or labels.max() >= n_rows:
            labels = np.unique(labels, return_inverse=True)[1]
        counts = np.bincount(labels)
        numbered[:] = (np.cumsum(counts > 0) - 1 + firsts[-1])[labels]
        sizes.append(counts[counts > 0])
        firsts.append(firsts[-1] + len(sizes[-1]))
    return np.ascontiguousarray(clusters.T), np.array(firsts[:-1]), np.concatenate(sizes)


def _angular_sums(units: np.ndarray, clusters: np.ndarray, sizes: np.ndarray) -> _DistanceSums:
    """The sum of 1 - u·v over a cluster is its size less u·Σv, so no pair is ever measured."""
    members = clusters.T.ravel().astype(np.intp)
    columns = (np.tile(column, clusters.shape[1]) for column in units.T)
    totals = np.column_stack([np.bincount(members, column) for column in columns])
    to_self = 1 - np.einsum("ij,ij->i", units, units)  # 1 for a zero row

    def sums(rows: np.ndarray) -> np.ndarray:
        summed = sizes[:, None] - totals @ units[rows].T
        summed[clusters[rows].T, np.arange(len(rows))] -= to_self[rows]
        return np.maximum(summed, 0, out=summed)

    return sums


def _pairwise_sums(points: np.ndarray, clusters: np.ndarray, metric: str) -> _DistanceSums:
    from scipy import sparse  # which the angular metrics' callers are spared

    starts = np.arange(0, clusters.size + 1, clusters.shape[1])
    members = sparse.csc_array((np.ones(clusters.size), clusters.ravel(), starts))
    if metric == "cityblock":
        from scipy.spatial.distance import cdist

        return lambda rows: members @ cdist(points, points[rows], "cityblock")

    # |x - y|² is one product of [x, |x|², 1] and [-2y, 1, |y|²]; centring keeps its digits.
    centred = points - points.mean(axis=0)
    squares = np.einsum("ij,ij->i", centred, centred)
    left = np.column_stack([centred, squares, np.ones(len(points))])

    def sums(rows: np.ndarray) -> np.ndarray:
        right = np.vstack([-2 * centred[rows].T, np.ones(len(rows)), squares[rows]])
        squared = left @ right
        squared[rows, np.arange(len(rows))] = 0
        return members @ np.sqrt(np.abs(squared, out=squared), out=squared)

    return sums
