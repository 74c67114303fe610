"""A low-cost k-means partition for every K, each started from its neighbour's."""

import numpy as np

from amscluster.cluster.groups import means_and_sizes
from amscluster.cluster.kmeans import distances, kmeans_runs
from amscluster.cluster.kmeans_space import Solution

_OVERSHOOT = 3  # merging down from above the last K mends early splits that went wrong
_MAX_ITER = 30
_SPLIT_STEPS = 4


def sweep(rows: np.ndarray, k_max: int, metric: str, seed: int) -> list[Solution]:
    """Solutions for K = 1, 2, ... k_max of prepared rows, at least k_max of them distinct.

    Going up, the cluster that gains most is split; coming down, the pair that loses least is
    merged. Each K keeps the cheaper of the two, which restarts rarely reach when K is large.
    """
    rng = np.random.default_rng(seed)

    def settle(centres: np.ndarray) -> Solution:
        return kmeans_runs(rows, len(centres), metric, [seed], init=centres, max_iter=_MAX_ITER)[0]

    best = [settle(rows[:1])]
    while len(best) < min(k_max + _OVERSHOOT, len(rows)):
        best.append(settle(_split(rows, best[-1], rng)))
    for index in range(len(best) - 2, 0, -1):
        best[index] = min(best[index], settle(_merge(best[index + 1])), key=lambda s: s.cost)
    return best[:k_max]


def _split(rows: np.ndarray, solution: Solution, rng: np.random.Generator) -> np.ndarray:
    """One more centre: run two-means inside all clusters at once, and keep the best halves."""
    labels, k = solution.labels, len(solution.centres)
    middles = solution.centres
    axes = rng.standard_normal(middles.shape)
    for _ in range(_SPLIT_STEPS):
        along = np.einsum("ij,ij->i", rows, axes.take(labels, axis=0))
        beyond = along > np.einsum("ij,ij->i", middles, axes)[labels]
        halves, sizes = means_and_sizes(rows, 2 * labels + beyond, 2 * k)
        middles, axes = (halves[1::2] + halves[::2]) / 2, halves[1::2] - halves[::2]
    gains = _harmonic(sizes[::2], sizes[1::2]) * np.einsum("ij,ij->i", axes, axes)
    chosen = gains.argmax()
    return np.vstack([np.delete(solution.centres, chosen, 0), halves[2 * chosen : 2 * chosen + 2]])


def _merge(solution: Solution) -> np.ndarray:
    """One centre fewer, by Ward's criterion."""
    centres = solution.centres
    sizes = np.bincount(solution.labels, minlength=len(centres))
    losses = _harmonic(sizes[:, None], sizes) * distances(centres, centres, "euclidean")
    np.fill_diagonal(losses, np.inf)
    pair = list(np.unravel_index(losses.argmin(), losses.shape))
    merged = np.average(centres[pair], axis=0, weights=np.maximum(sizes[pair], 1))
    return np.vstack([np.delete(centres, pair, 0), merged])


def _harmonic(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Times the squared gap of two groups' means, what joining them adds to the sum of squares."""
    return a * b / np.maximum(a + b, 1)
