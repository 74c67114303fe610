import numpy as np
import pytest
import samples
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from amscluster import AMS, InputError, Isomap, TermSelector, ams_scores
from amscluster.cluster.consensus import consensus
from amscluster.cluster.scores import ari, nmi


def dense_scores(partitions):
    upper = np.triu_indices(partitions.shape[1], 1)
    together = np.array([(run[:, None] == run)[upper] for run in partitions], float)
    mean = together.mean(axis=0)
    a, b, c, d = (m @ w for m in (together, 1 - together) for w in (mean, 1 - mean))
    return a * d / np.sqrt((a + b) * (a + c) * (d + b) * (d + c))


def noisy_runs(seed, runs, documents, k):
    rng = np.random.default_rng(seed)
    noise = rng.integers(k, size=(runs, documents))
    return np.where(rng.random(noise.shape) < 0.3, noise, rng.integers(k, size=documents))


@pytest.mark.parametrize("k", [2, 5, 30, 600])
@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_the_dense_formula(k, seed):
    runs = noisy_runs(seed, 9, 500, k)
    runs = np.vstack([runs, runs[:2] * -7 + 10**12])  # the same partitions under other names
    np.testing.assert_allclose(ams_scores(runs), dense_scores(runs), rtol=0, atol=1e-9)


def test_large_counts_stay_exact():
    n = 2**18
    halves, parity = np.arange(n) // (n // 2), np.arange(n) % 2
    total, own, both = (groups * (n // groups) * (n // groups - 1) // 2 for groups in (1, 2, 4))
    a = (own + both) / 2
    expected = a * (total - 2 * own + a) / (own * (total - own))
    np.testing.assert_allclose(ams_scores([halves, parity]), expected, rtol=1e-12)


def test_degenerate_and_bad_partitions():
    assert ams_scores([[0, 0, 0], [0, 1, 2], [0, 0, 1]])[:2].tolist() == [0, 0]
    for bad in ([0, 1], [[0, 1], [0]], [[0.5, 1]], []):
        with pytest.raises(InputError):
            ams_scores(bad)


@pytest.mark.parametrize("seed", range(3))
def test_nmi_and_ari_match_scikit_learn(seed):
    for first, second in [noisy_runs(seed, 2, 300, 6), ([0, 0], [1, 1]), ([0, 1, 2], [0, 0, 0])]:
        assert nmi(first, second) == pytest.approx(normalized_mutual_info_score(first, second))
        assert ari(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_consensus_is_k_means_on_one_hot_labels():
    runs = noisy_runs(0, 12, 400, 4)
    one_hot = np.hstack([np.eye(4)[run] for run in runs])
    start = np.array([one_hot[runs[0] == cluster].mean(axis=0) for cluster in range(4)])
    expected = KMeans(4, init=start, tol=0).fit_predict(one_hot)
    assert adjusted_rand_score(expected, consensus(runs, [0])) == 1


def test_a_smaller_ensemble_is_the_start_of_a_larger():
    points = make_blobs(200, 5, centers=7, cluster_std=4, random_state=0)[0]
    small, large = AMS(4, 10).fit(points), AMS(4, 30).fit(points)
    np.testing.assert_array_equal(small.partitions_, large.partitions_[:10])
    best = dense_scores(large.partitions_).round(12).argmax()
    np.testing.assert_array_equal(large.labels_, large.partitions_[best])
    assert large.metric_ == large.metrics[best % 4]


@pytest.mark.parametrize("optimiser", ["random", "swarm"])
def test_the_paper_as_a_pipeline(optimiser):
    vectoriser = TfidfVectorizer(analyzer="char", ngram_range=(2, 2), min_df=2)
    pipeline = make_pipeline(
        vectoriser, TermSelector("chi", 500), Isomap(15, 8), AMS(5, 12, optimiser=optimiser)
    )
    assert nmi(samples.labels(), pipeline.fit_predict(samples.texts(), samples.labels())) > 0.85


@parametrize_with_checks([AMS(3, 8)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
