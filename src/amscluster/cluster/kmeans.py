"""k-means under four metrics."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from amscluster.cluster.metrics import ANGULAR, prepare
from amscluster.errors import InputError
from amscluster.parallel import map_threads

Seed = int | tuple[int, ...]


@dataclass(frozen=True)
class Solution:
    labels: np.ndarray
    centres: np.ndarray
    cost: float
    iterations: int
    history: tuple[float, ...] = ()


def distances(points: np.ndarray, centres: np.ndarray, metric: str) -> np.ndarray:
    rows, centres = prepare(points, metric), prepare(centres, metric)
    if metric in ANGULAR:
        return np.maximum(1 - rows @ centres.T, 0)
    return cdist(rows, centres, "sqeuclidean" if metric == "euclidean" else metric)


def assign(points: np.ndarray, centres: np.ndarray, metric: str) -> tuple[np.ndarray, np.ndarray]:
    terms = distances(points, centres, metric)
    return terms.argmin(axis=1).astype(np.int32), terms.min(axis=1)


def kmeans_runs(
    points: np.ndarray,
    n_clusters: int,
    metric: str,
    seeds: Iterable[Seed],
    *,
    init: str | np.ndarray = "k-means++",
    max_iter: int = 300,
) -> list[Solution]:
    rows = prepare(points, metric)
    if n_clusters > len(rows):
        raise InputError(f"Cannot make {n_clusters} clusters of {len(rows)} rows.")
    middle = np.median if metric == "cityblock" else np.mean

    def run(seed: Seed) -> Solution:
        rng = np.random.default_rng(seed)
        if isinstance(init, str):
            centres = rows[rng.choice(len(rows), n_clusters, replace=False)]
            for k in range(1, n_clusters if init == "k-means++" else 0):
                total = np.cumsum(assign(rows, centres[:k], metric)[1], dtype=float)
                centres[k] = rows[np.searchsorted(total, rng.random() * total[-1])]
        else:
            centres = np.array(init, rows.dtype)
        labels, terms = assign(rows, centres, metric)
        iterations, moved = 0, True
        while moved and iterations < max_iter:
            for k in range(n_clusters):
                members = rows[labels == k]
                centres[k] = middle(members, axis=0) if len(members) else rows[terms.argmax()]
            before = labels
            labels, terms = assign(rows, centres, metric)
            iterations, moved = iterations + 1, bool((before != labels).any())
        return Solution(labels, centres, float(terms.sum()), iterations)

    return map_threads(run, seeds)
