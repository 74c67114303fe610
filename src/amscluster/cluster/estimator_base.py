"""What the clustering estimators share: validation, seeds, and the use of fitted centres."""

from numbers import Integral
from typing import Any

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

from amscluster.cluster.checks import check_counts, densified
from amscluster.cluster.kmeans import assign, distances
from amscluster.cluster.kmeans_space import Solution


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
