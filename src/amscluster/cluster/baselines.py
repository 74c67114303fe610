"""The optimisers that the table study compares, all under the Euclidean metric."""

from collections.abc import Callable
from functools import partial

import numpy as np

from amscluster.cluster.kmeans import Problem
from amscluster.cluster.kmeans_space import Solution
from amscluster.cluster.silhouette import silhouette_values
from amscluster.cluster.swarm import PAPER_SETTINGS, SwarmSettings, swarm_kmeans

OICCABICC_RUNS = 10
OICCABICC_SAMPLE_ROWS = 3000  # silhouettes take time in the square of this


def _single_run(points: np.ndarray, n_clusters: int, seed: int, init: str) -> Solution:
    problem = Problem(points, n_clusters, "euclidean")
    centres = problem.space.start(init, n_clusters, np.random.default_rng(seed))
    return problem.answer(problem.space.descend(centres, trace=True))


def oiccabicc(points: np.ndarray, n_clusters: int, seed: int) -> Solution:
    """k-means from the means of the rows that sit well in their clusters.

    Of several runs from random rows, the one with the best mean silhouette gives the clusters. A
    row sits well if its silhouette is at least its cluster's mean.
    """
    problem = Problem(points, n_clusters, "euclidean")
    space, rng = problem.space, np.random.default_rng(seed)
    runs = [space.descend(space.start("random", n_clusters, rng)) for _ in range(OICCABICC_RUNS)]
    sample = rng.permutation(len(points))[:OICCABICC_SAMPLE_ROWS]
    partitions = np.array([run.labels[sample] for run in runs])
    silhouettes = silhouette_values(space.rows[sample], partitions, "euclidean")
    best = silhouettes.mean(axis=1).argmax()
    labels, values = partitions[best], silhouettes[best]
    centres = runs[best].centres.copy()
    for k in np.unique(labels):
        own = values[labels == k]
        well_placed = own >= min(own.mean(), own.max())  # a mean of equals can round above them
        centres[k] = space.rows[sample[labels == k][well_placed]].mean(axis=0)
    return problem.answer(space.descend(centres, trace=True))


def _swarm(points: np.ndarray, n_clusters: int, seed: int, settings: SwarmSettings) -> Solution:
    return swarm_kmeans(points, n_clusters, "euclidean", seed, settings)


COMPARED: dict[str, Callable[[np.ndarray, int, int], Solution]] = {
    "random": partial(_single_run, init="random"),
    "k-means++": partial(_single_run, init="k-means++"),
    "oiccabicc": oiccabicc,
    "pso-aco-paper": partial(_swarm, settings=PAPER_SETTINGS),
    "pso-aco": partial(_swarm, settings=SwarmSettings()),
}
