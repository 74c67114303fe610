"""The names of the metrics, optimisers and rules for K, and which runs make up an ensemble.

It imports the standard library only, since `--help` and the workflow's planning use it.
"""

from collections.abc import Sequence

METRICS = ("euclidean", "cityblock", "cosine", "correlation")
OPTIMISERS = ("random", "k-means++", "swarm")
RUNS_PER_BLOCK = 64  # of each metric; the workflow makes and stores runs a block at a time

RULES = ("elbow", "silhouette", "calinski_harabasz", "change_rate")
DEFAULT_RULE = "elbow"


def deal(n_runs: int, metrics: Sequence[str]) -> list[tuple[str, int]]:
    """Each run's metric and its number within that metric.

    Runs are dealt to the metrics in turn, so a smaller ensemble is the start of a larger one.
    """
    return [(metrics[run % len(metrics)], run // len(metrics)) for run in range(n_runs)]
