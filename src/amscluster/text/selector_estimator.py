"""Term selection as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from amscluster.text.selectors import rank_terms, term_scores
from amscluster.util.errors import check_counts


class TermSelector(SelectorMixin, BaseEstimator):
    """Keep the `n_terms` best columns of a TF-IDF matrix.

    `method` is "tfidf", which needs no labels, or "mi", "ig", "chi" or "wllr", which need `y`.
    `random_state` is ignored, since nothing is random.

    Fitted: `scores_`, `ranking_` (the columns from best to worst) and `n_features_in_`.
    """

    def __init__(
        self, method: str = "chi", n_terms: int = 2000, *, random_state: Any = None
    ) -> None:
        self.method = method
        self.n_terms = n_terms
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_counts(n_terms=self.n_terms)
        if self.method == "tfidf":
            X = validate_data(self, X, accept_sparse="csr")
        else:
            X, y = validate_data(self, X, y, accept_sparse="csr")
        check_non_negative(X, "TermSelector")
        weights = sparse.csr_array(X, copy=True)
        weights.sum_duplicates()
        weights.eliminate_zeros()
        self.scores_ = term_scores(weights, self.method, y)
        self.ranking_ = rank_terms(self.scores_)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        mask = np.zeros(len(self.scores_), bool)
        mask[self.ranking_[: self.n_terms]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.target_tags.required = self.method != "tfidf"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
