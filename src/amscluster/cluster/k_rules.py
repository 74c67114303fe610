"""The curves over K from which a rule picks the highest point."""

import numpy as np

from amscluster.cluster.groups import means_and_sizes
from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.kmeans_space import Solution
from amscluster.cluster.silhouette import mean_silhouettes

LOOK_AHEAD = 2  # the Ks beyond its own that a bend needs
PAPER_RUNS = 30
_TINY = 1e-12


def calinski_harabasz(rows: np.ndarray, solutions: list[Solution]) -> np.ndarray:
    """Scatter between clusters over scatter within them, each by its degrees of freedom."""
    rows = rows - rows.mean(axis=0, dtype=np.float64)
    total = np.vdot(rows, rows)
    ks = np.array([len(solution.centres) for solution in solutions])
    between = np.empty(len(ks))
    for index, solution in enumerate(solutions):
        means, sizes = means_and_sizes(rows, solution.labels, ks[index])
        between[index] = sizes @ (means**2).sum(axis=1)
    return between / (ks - 1) * (len(rows) - ks) / np.maximum(total - between, _TINY * total)


def bends(costs: np.ndarray) -> np.ndarray:
    """From the costs at K = 1, 2, ...: how many times faster they fall into each K > 1 than after.

    Slopes are of log cost on log K, along which data without clusters fall in a straight line
    in any number of dimensions, and so score 1.
    """
    floor = _TINY * costs[0]
    logs = np.log(np.maximum(np.append(costs, np.zeros(LOOK_AHEAD)), floor))
    slopes = np.maximum(-np.diff(logs) / np.diff(np.log(np.arange(1, len(logs) + 1))), 0)
    after = np.lib.stride_tricks.sliding_window_view(slopes[1:], LOOK_AHEAD).max(axis=1)
    slopes = slopes[:-LOOK_AHEAD]
    # k-means stalling in a poor optimum flattens the curve too, and must not pass for a bend.
    return slopes / np.maximum(after, max(np.median(slopes) / 2, _TINY))


def averaged_silhouettes(rows: np.ndarray, ks: np.ndarray, metric: str, seed: int) -> np.ndarray:
    """The paper's S: for each K, the mean silhouette of 30 k-means runs from random rows."""
    partitions = np.empty((len(ks), PAPER_RUNS, len(rows)), dtype=np.int32)
    for k, labels in zip(ks.tolist(), partitions, strict=True):
        seeds = [(seed, k, run) for run in range(PAPER_RUNS)]
        labels[:] = [run.labels for run in kmeans_runs(rows, k, metric, seeds, init="random")]
    means = mean_silhouettes(rows, partitions.reshape(-1, len(rows)), metric, seed)
    return means.reshape(len(ks), PAPER_RUNS).mean(axis=1)


def change_rates(silhouettes: np.ndarray) -> np.ndarray:
    """The paper's p: each K's share of the silhouette's changes. The first K has none."""
    changes = np.abs(np.diff(silhouettes, prepend=silhouettes[0]))
    return changes / (changes.sum() + _TINY)
