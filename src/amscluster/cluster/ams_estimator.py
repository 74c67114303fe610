"""AMS as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from amscluster.cluster.agreement import ams_scores
from amscluster.cluster.ams import ensemble_runs
from amscluster.cluster.checks import check_counts
from amscluster.cluster.ensemble import METRICS
from amscluster.cluster.estimator_base import CentreClusterer, seed_from
from amscluster.util.errors import InputError


class AMS(CentreClusterer):
    """Run k-means under several metrics, and keep the run that agrees best with all of them.

    `n_runs` runs of `n_clusters` clusters are dealt in turn to the `metrics`: any of "euclidean",
    "cityblock", "cosine" and "correlation". `optimiser` is "random" (the paper's starts),
    "k-means++" or "swarm" (PSO-ACO). `random_state` seeds them all.

    Fitted: `labels_`, `metric_`, `cluster_centers_`, `inertia_` and `n_iter_` of the chosen run,
    which is number `best_index_`; `partitions_` (runs by rows), `scores_` and `run_metrics_` of all
    runs; and `n_features_in_`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        n_runs: int = 200,
        metrics: Sequence[str] = METRICS,
        *,
        optimiser: str = "random",
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_runs = n_runs
        self.metrics = metrics
        self.optimiser = optimiser
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_counts(n_clusters=self.n_clusters, n_runs=self.n_runs)
        metrics = [self.metrics] if isinstance(self.metrics, str) else list(self.metrics)
        if not metrics or len(set(metrics)) < len(metrics):
            raise InputError(f"metrics must name one or more metrics, each once: {metrics}.")
        seed = seed_from(self.random_state)
        runs = ensemble_runs(
            self._points(X), self.n_clusters, self.n_runs, metrics, seed, self.optimiser
        )
        self.run_metrics_ = np.array([metric for metric, _ in runs])
        self.partitions_ = np.array([run.labels for _, run in runs])
        self.scores_ = ams_scores(self.partitions_)
        self.best_index_ = int(self.scores_.argmax())
        metric, chosen = runs[self.best_index_]
        self._keep(chosen, metric)
        return self
