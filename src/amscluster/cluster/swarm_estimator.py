"""SwarmKMeans, the scikit-learn face of `swarm_kmeans`."""

from typing import Any, Self

import numpy as np

from amscluster.cluster.checks import check_counts
from amscluster.cluster.estimator_base import CentreClusterer, seed_from
from amscluster.cluster.swarm import SwarmSettings, swarm_kmeans


class SwarmKMeans(CentreClusterer):
    """k-means whose `n_clusters` centres are found by a particle swarm with ants (PSO-ACO).

    `metric` is "euclidean", "cityblock", "cosine" or "correlation". `random_state` seeds the swarm.
    `settings` is a `SwarmSettings`, such as `PAPER_SETTINGS`; None gives the default.

    Fitted: `labels_`, `cluster_centers_`, `inertia_` (the cost under the metric), `n_iter_`
    (generations), `history_` (the best cost at the start, after each generation and at the end),
    `metric_` and `n_features_in_`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        metric: str = "euclidean",
        settings: SwarmSettings | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_counts(n_clusters=self.n_clusters)
        seed, settings = seed_from(self.random_state), self.settings or SwarmSettings()
        found = swarm_kmeans(self._points(X), self.n_clusters, self.metric, seed, settings)
        self._keep(found, self.metric)
        self.history_ = np.array(found.history)
        return self
