"""The five term selectors. docs/methods/study.md has the formulas."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from amscluster.text.options import SELECTORS
from amscluster.text.weights import document_frequencies
from amscluster.util.errors import InputError

_EPSILON = 1e-6


@dataclass(frozen=True)
class Presence:
    """For one class and every term: documents with the term inside (a) and outside (b) the
    class, and without it inside (c) and outside (d)."""

    a: np.ndarray
    b: np.ndarray
    c: np.ndarray
    d: np.ndarray
    n_classes: int

    @property
    def n(self) -> np.ndarray:
        return self.a + self.b + self.c + self.d


def mutual_information(t: Presence) -> np.ndarray:
    return np.log((t.a + 1) * t.n / ((t.a + t.c) * (t.a + t.b + t.n_classes)))


def information_gain(t: Presence) -> np.ndarray:
    given_term = _total_entropy(t.a, t.b) + _total_entropy(t.c, t.d)
    return (_total_entropy(t.a + t.c, t.b + t.d) - given_term) / t.n


def chi_squared(t: Presence) -> np.ndarray:
    margins = (t.a + t.c) * (t.b + t.d) * (t.a + t.b) * (t.c + t.d)
    return t.n * (t.a * t.d - t.b * t.c) ** 2 / np.maximum(margins, 1)


def weighted_log_likelihood(t: Presence) -> np.ndarray:
    inside, outside = (t.a + _EPSILON) / (t.a + t.c), (t.b + _EPSILON) / (t.b + t.d)
    return inside * np.log(inside / outside)


_BY_CLASS: dict[str, Callable[[Presence], np.ndarray]] = {
    "mi": mutual_information,
    "ig": information_gain,
    "chi": chi_squared,
    "wllr": weighted_log_likelihood,
}


def _total_entropy(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The entropy of two counts, times their sum."""

    def x_log_x(x: np.ndarray) -> np.ndarray:
        return x * np.log(np.maximum(x, 1))

    return x_log_x(first + second) - x_log_x(first) - x_log_x(second)


def term_scores(weights: sparse.csr_array, method: str, classes: np.ndarray | None) -> np.ndarray:
    """Each term's score; a selector that reads classes takes the term's best class."""
    if method not in SELECTORS:
        raise InputError(f"Unknown selector {method!r}; use one of {', '.join(SELECTORS)}.")
    if method == "tfidf":
        return weights.sum(axis=0, dtype=np.float64)
    names = np.unique([] if classes is None else classes)
    if len(names) < 2:
        raise InputError(f"The selector {method!r} needs labels of more than one class.")
    frequencies = document_frequencies(weights)
    best = np.full(weights.shape[1], -np.inf)
    for name in names:
        members = weights[np.flatnonzero(classes == name)]
        a = document_frequencies(members).astype(np.float64)
        b, c = frequencies - a, members.shape[0] - a
        table = Presence(a, b, c, weights.shape[0] - a - b - c, len(names))
        np.maximum(best, _BY_CLASS[method](table), out=best)
    return best


def rank_terms(scores: np.ndarray) -> np.ndarray:
    """Columns from best to worst; ties keep the terms' order."""
    return np.argsort(-scores, kind="stable")
