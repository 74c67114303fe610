"""Flat borders between clusters of unequal size and shape, by linear discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from amscluster.cluster.groups import means
from amscluster.cluster.kmeans import kmeans_runs

_ROUNDS = 8
_SHRINKAGE = 1.0  # mean variances, added to each direction's own


@dataclass(frozen=True)
class Borders:
    """A linear classifier: a point belongs to the cluster that gives it the highest score."""

    weights: np.ndarray  # dimensions by clusters
    offsets: np.ndarray

    def scores(self, points: np.ndarray) -> np.ndarray:
        return points @ self.weights + self.offsets

    def clusters(self, points: np.ndarray) -> np.ndarray:
        return self.scores(points).argmax(axis=1)

    def holding(self, points: np.ndarray, smallest: int) -> tuple["Borders", np.ndarray]:
        """The clusters with some and `smallest` of the points, largest first, and their labels.

        The largest always stays.
        """
        scores = self.scores(points)
        sizes = np.bincount(scores.argmax(axis=1))
        kept = np.argsort(-sizes, kind="stable")[: max(1, (sizes >= max(smallest, 1)).sum())]
        return Borders(self.weights[:, kept], self.offsets[kept]), scores[:, kept].argmax(axis=1)


def fit_lda(points: np.ndarray, labels: np.ndarray, smallest: int = 0) -> Borders:
    """Draw borders for the labels and relabel by them, a few times; largest cluster first.

    k-means would hand the edge of a wide cluster to a small neighbour. These borders allow for the
    clusters' sizes, and for the directions in which they spread. A cluster that dwindles below
    `smallest` points is dropped. With 0 all are kept, by k-means' borders if these would empty one.
    """
    count, wide = labels.max() + 1, points.astype(np.float64)  # as each scoring would widen them
    for _ in range(_ROUNDS):
        borders, relabelled = discriminant(points, labels).holding(wide, smallest)
        if not smallest and len(borders.offsets) < count:
            start = means(points, labels)
            centres = kmeans_runs(points, count, "euclidean", [0], init=start)[0].centres
            halves = np.square(centres, dtype=np.float64).sum(axis=1) / 2
            return Borders(centres.T.astype(np.float64), -halves).holding(wide, 0)[0]
        before, labels = labels, relabelled
        if np.array_equal(before, labels):
            break
    return borders.holding(wide, 0)[0]


def discriminant(points: np.ndarray, labels: np.ndarray) -> Borders:
    """The borders between these labels, as they are."""
    centres = means(points, labels)
    residuals = points - centres[labels]
    spread = (residuals.T @ residuals).astype(np.float64) / len(points)
    spread += (_SHRINKAGE * spread.diagonal().mean() + 1e-6) * np.eye(len(spread))
    weights = np.linalg.solve(spread, centres.T)
    priors = np.log(np.bincount(labels)) / (1 + _SHRINKAGE)  # scaled down as the distances are
    return Borders(weights, priors - (centres.T * weights).sum(axis=0) / 2)
