"""The scikit-learn estimators that cluster points: MetricKMeans, AMS and SwarmKMeans."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from amscluster.cluster.agreement import ams_scores
from amscluster.cluster.ams import ensemble_runs
from amscluster.cluster.kmeans import assign, distances, kmeans_runs
from amscluster.cluster.kmeans_space import MAX_ITER, Solution
from amscluster.cluster.metrics import densified
from amscluster.cluster.options import METRICS
from amscluster.cluster.swarm import SwarmSettings, swarm_kmeans
from amscluster.util.errors import InputError, check_counts


def seed_from(random_state: Any) -> int:
    """The seed for scikit-learn's random_state: an integer is itself, the rest give a draw."""
    if isinstance(random_state, Integral):
        check_counts(0, random_state=random_state)
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))


class CentreClusterer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """An estimator whose result is a set of centres under one metric.

    A subclass's fit reads X with `_points` and hands its result to `_keep`.
    """

    def predict(self, X: Any) -> np.ndarray:
        """Each row's nearest centre."""
        return assign(self._new_points(X), self.cluster_centers_, self.metric_)[0]

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each centre."""
        terms = distances(self._new_points(X), self.cluster_centers_, self.metric_)
        return np.sqrt(terms) if self.metric_ == "euclidean" else terms

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the cost of X under the fitted centres."""
        terms = assign(self._new_points(X), self.cluster_centers_, self.metric_)[1]
        return -float(terms.sum(dtype=np.float64))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _points(self, X: Any, reset: bool = True) -> np.ndarray:
        # scikit-learn's checks take half as long as a run on a small input.
        if reset and _is_clean(X) and not hasattr(self, "feature_names_in_"):
            self.n_features_in_ = X.shape[1]
            return X
        X = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32], order="C"
        )
        return densified(X) if sparse.issparse(X) else X

    def _new_points(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._points(X, reset=False)

    def _keep(self, solution: Solution, metric: str) -> None:
        self.labels_ = solution.labels
        self.cluster_centers_ = solution.centres
        self.inertia_ = solution.cost
        self.n_iter_ = solution.iterations
        self.metric_ = metric
        self._n_features_out = len(solution.centres)


def _is_clean(X: Any) -> bool:
    plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype in (np.float32, np.float64)
    return plain and X.size > 0 and bool(np.isfinite(np.einsum("ij->", X)))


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
