from math import log

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from amscluster import InputError, TermSelector

# The first term is in 3 of class a's 4 documents, 1 of b's 3 and none of c's 3.
CLASSES = np.array(list("aaaabbbccc"))
WEIGHTS = np.array([[0.5, 0.25, 1, 0, 2, 0, 0, 0, 0, 0], [1] * 10, [0] * 7 + [1] * 3]).T
TABLES = [(3, 1, 1, 5), (1, 3, 2, 4), (0, 4, 3, 3)]  # A, B, C, D for each class


def wllr(a, b, c, d):
    p, q = (a + 1e-6) / (a + c), (b + 1e-6) / (b + d)
    return p * log(p / q)


FORMULAS = {
    "mi": lambda a, b, c, d: log((a + 1) * 10 / ((a + c) * (a + b + 3))),
    "ig": lambda a, b, c, d: mutual_info_score(None, None, contingency=np.array([[a, b], [c, d]])),
    "chi": lambda a, b, c, d: chi2_contingency([[a, b], [c, d]], correction=False).statistic,
    "wllr": wllr,
}


@pytest.mark.parametrize("method", FORMULAS)
def test_scores_match_worked_tables(method):
    selector = TermSelector(method, 2).fit(sparse.csr_array(WEIGHTS), CLASSES)
    assert selector.scores_[0] == pytest.approx(max(FORMULAS[method](*t) for t in TABLES))
    assert selector.ranking_.tolist() == [2, 0, 1]
    np.testing.assert_array_equal(selector.transform(WEIGHTS), WEIGHTS[:, [0, 2]])


def test_tfidf_sums_weights_without_labels():
    assert TermSelector("tfidf").fit(WEIGHTS).scores_.tolist() == [3.75, 10, 3]


def test_mistakes_are_named():
    with pytest.raises(InputError, match="chi2"):
        TermSelector("chi2").fit(WEIGHTS, CLASSES)
    with pytest.raises(InputError, match="more than one class"):
        TermSelector().fit(WEIGHTS, ["a"] * 10)


@parametrize_with_checks([TermSelector(), TermSelector("tfidf", 2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
