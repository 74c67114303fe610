"""MetricKMeans, the scikit-learn face of `kmeans_runs`."""

from typing import Any, Self

import numpy as np

from amscluster.cluster.checks import check_counts
from amscluster.cluster.estimator_base import CentreClusterer, seed_from
from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.kmeans_space import MAX_ITER


class MetricKMeans(CentreClusterer):
    """k-means with `n_clusters` centres under a `metric`, each with the centre that suits it.

    The metric is "euclidean", "cityblock", "cosine" or "correlation". `init` is "k-means++",
    "random" (rows) or an array of centres. The cheapest of `n_init` runs, seeded by `random_state`,
    is kept; an array gives one run. A run ends when no row moves, or after `max_iter` iterations.

    Fitted: `labels_`, `cluster_centers_`, `inertia_` (the cost under the metric), `n_iter_`,
    `metric_` and `n_features_in_`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        metric: str = "euclidean",
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = MAX_ITER,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_counts(n_clusters=self.n_clusters, n_init=self.n_init, max_iter=self.max_iter)
        points = self._points(X)
        named = isinstance(self.init, str)
        seed = seed_from(self.random_state)
        runs = kmeans_runs(
            points,
            self.n_clusters,
            self.metric,
            [(seed, run) for run in range(self.n_init if named else 1)],
            init=self.init if named else np.asarray(self.init, np.float64),
            max_iter=self.max_iter,
        )
        self._keep(min(runs, key=lambda run: run.cost), self.metric)
        return self
