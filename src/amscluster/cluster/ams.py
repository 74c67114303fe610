"""Adaptive Metric Selection: many k-means runs, of which the most typical one wins."""

from collections.abc import Iterable, Sequence

import numpy as np

from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.kmeans_space import Solution
from amscluster.cluster.options import METRICS, OPTIMISERS, deal
from amscluster.util.errors import check_choice
from amscluster.util.parallel import map_threads


def metric_runs(
    points: np.ndarray,
    n_clusters: int,
    metric: str,
    numbers: Iterable[int],
    seed: int,
    optimiser: str,
) -> list[Solution]:
    """One metric's runs, each seeded from (seed, metric, its number) and nothing else."""
    check_choice("metric", metric, METRICS)
    check_choice("optimiser", optimiser, OPTIMISERS)
    seeds = [(seed, METRICS.index(metric), number) for number in numbers]
    if optimiser != "swarm":
        return kmeans_runs(points, n_clusters, metric, seeds, init=optimiser)
    from amscluster.cluster.swarm import swarm_kmeans

    return map_threads(lambda each: swarm_kmeans(points, n_clusters, metric, each), seeds)


def ensemble_runs(
    points: np.ndarray,
    n_clusters: int,
    n_runs: int,
    metrics: Sequence[str],
    seed: int,
    optimiser: str,
) -> list[tuple[str, Solution]]:
    """The ensemble's runs in the order they are dealt, each with its metric."""
    dealt = deal(n_runs, metrics)
    runs = {
        metric: metric_runs(
            points, n_clusters, metric, [n for of, n in dealt if of == metric], seed, optimiser
        )
        for metric in metrics
    }
    return [(metric, runs[metric][number]) for metric, number in dealt]
