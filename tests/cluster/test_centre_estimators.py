import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from amscluster import InputError, Isomap, MetricKMeans, SwarmKMeans, TermSelector
from amscluster.cluster.estimators import seed_from
from amscluster.cluster.metrics import METRICS
from amscluster.cluster.swarm import PAPER_SETTINGS

WINE = load_wine().data
both = pytest.mark.parametrize("kind", [MetricKMeans, SwarmKMeans])


@parametrize_with_checks([MetricKMeans(), MetricKMeans(metric="cityblock"), SwarmKMeans(3)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@both
def test_agrees_with_scikit_learn_in_a_pipeline(kind):
    ours = make_pipeline(StandardScaler(), kind(3, random_state=0)).fit(WINE)
    theirs = make_pipeline(StandardScaler(), KMeans(3, n_init=20, random_state=0)).fit(WINE)
    assert ours.score(WINE) == pytest.approx(theirs.score(WINE))
    np.testing.assert_allclose(np.sort(ours.transform(WINE)), np.sort(theirs.transform(WINE)))


@both
@pytest.mark.parametrize("metric", METRICS)
def test_fitted_attributes_agree_with_predictions(kind, metric):
    model = kind(4, metric, random_state=0).fit(WINE)
    np.testing.assert_array_equal(model.predict(WINE), model.labels_)
    np.testing.assert_allclose(model.transform(WINE), cdist(WINE, model.cluster_centers_, metric))
    assert model.score(WINE) == pytest.approx(-model.inertia_)
    from_sparse = kind(4, metric, random_state=0).fit_predict(sparse.csr_array(WINE))
    np.testing.assert_array_equal(from_sparse, model.labels_)


def test_more_starts_find_a_lower_cost():
    one, many = (MetricKMeans(12, n_init=n, random_state=0).fit(WINE) for n in (1, 30))
    assert many.inertia_ < one.inertia_


def test_the_papers_form_is_a_setting():
    model = SwarmKMeans(3, settings=PAPER_SETTINGS, random_state=0).fit(WINE)
    assert model.n_iter_ >= PAPER_SETTINGS.patience
    assert model.history_[0] > model.history_[-1] == model.inertia_


def test_mistakes_are_named():
    for kind, name, value in [
        (MetricKMeans, "n_init", 0),
        (SwarmKMeans, "random_state", -1),
        (Isomap, "n_neighbors", 2.5),
        (TermSelector, "n_terms", "all"),
    ]:
        with pytest.raises(InputError, match=f"{name} must be a whole number"):
            kind(**{name: value}).fit(WINE)
    with pytest.raises(InputError, match="reduce it first"):
        MetricKMeans().fit(sparse.eye_array(100_000))


def test_seeds():
    assert seed_from(7) == 7
    for kind in np.random.RandomState, np.random.default_rng:
        assert seed_from(kind(0)) == seed_from(kind(0)) != seed_from(kind(1))
