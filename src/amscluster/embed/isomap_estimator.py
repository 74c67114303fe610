"""Isomap as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from amscluster.cluster.estimators import seed_from
from amscluster.embed.isomap import Matrix, fit_isomap
from amscluster.util.errors import check_counts


class Isomap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Coordinates that keep the distances along a neighbour graph of sparse or dense rows.

    Each row is joined to `n_neighbors` others by the `metric`, "cosine" or "euclidean", and gets
    `n_components` coordinates. By default the result is exact up to 2,000 rows and comes from 1,000
    landmarks above; `n_landmarks` sets their number, and `random_state` draws them.

    Fitted: `embedding_`, `model_` (which places new rows) and `n_features_in_`.
    """

    def __init__(
        self,
        n_neighbors: int = 30,
        n_components: int = 20,
        metric: str = "cosine",
        *,
        n_landmarks: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.metric = metric
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_counts(n_neighbors=self.n_neighbors, n_components=self.n_components)
        if self.n_landmarks is not None:
            check_counts(2, n_landmarks=self.n_landmarks)
        self.model_, self.embedding_ = fit_isomap(
            self._matrix(X, reset=True),
            self.n_neighbors,
            self.n_components,
            self.metric,
            self.n_landmarks,
            seed_from(self.random_state),
        )
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_

    def transform(self, X: Any) -> np.ndarray:
        """Place new rows through their nearest fitted ones."""
        check_is_fitted(self)
        matrix, fitted = self._matrix(X, reset=False), self.model_.references
        if fitted.terms.shape[1]:
            return self.model_.place(sparse.csr_array(matrix))
        return self.model_.place(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _matrix(self, X: Any, reset: bool) -> Matrix:
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32])
        return sparse.csr_array(X) if sparse.issparse(X) else X
