import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from amscluster import InputError, choose_k
from amscluster.cluster.k_choice import bends
from amscluster.cluster.metrics import METRICS
from amscluster.cluster.options import RULES


def blobs(k, columns=10, rows=400, seed=0):
    return make_blobs(rows, n_features=columns, centers=k, random_state=seed)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [2, 7])
def test_finds_separate_clusters_under_every_metric(metric, k):
    choice = choose_k(blobs(k)[0], metric=metric)
    assert (choice.k, choice.clear) == (k, True)
    assert choice.candidates.tolist() == list(range(2, 21))
    assert len(choice.runners_up) == 3
    assert k not in choice.runners_up


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("kind", ["random", "standard_normal"])
@pytest.mark.parametrize("shape", [(900, 2), (400, 3), (200, 20)])
def test_noise_has_no_clear_k_but_still_a_best_one(metric, kind, shape):
    choice = choose_k(getattr(np.random.default_rng(1), kind)(shape), metric=metric)
    assert not choice.clear
    assert choice.k == choice.candidates[choice.scores.argmax()]


def test_two_skewed_groups_in_uneven_columns_are_not_cut_into_many():
    found = []
    for seed in range(10):
        logs = np.random.default_rng(seed).normal(0, 0.4, (600, 5))
        logs[:200] += 1.2
        choice = choose_k(np.exp(logs) * [1000, 100, 10, 1, 1], seed)
        assert choice.k == choice.candidates[choice.scores.argmax()]
        found.append(choice.k)
    assert sum(k in (2, 3) for k in found) >= 9


@pytest.mark.parametrize("columns", [1, 2])
def test_overlapping_groups_get_a_small_k(columns):
    rng = np.random.default_rng(13)
    points = rng.normal(size=(3000, columns))
    points[:, 0] += 1.5 * rng.integers(3, size=3000)
    assert choose_k(points).k <= 3


def test_curves_match_scikit_learn_at_the_true_partition():
    points, truth = blobs(5)
    curves = choose_k(points).curves
    assert curves["silhouette"][3] == pytest.approx(silhouette_score(points, truth))
    assert curves["calinski_harabasz"][3] == pytest.approx(calinski_harabasz_score(points, truth))


def test_sweep_costs_are_about_as_low_as_ten_restarts():
    points = load_iris().data
    choice = choose_k(points)
    theirs = [KMeans(k, n_init=10, random_state=0).fit(points).inertia_ for k in choice.candidates]
    assert np.mean(choice.curves["cost"] / theirs) < 1.02


def test_change_rate_follows_the_formula():
    choice = choose_k(load_iris().data, rule="change_rate")
    steps = np.abs(np.diff(choice.curves["silhouette"]))
    np.testing.assert_allclose(choice.scores, [0, *steps / steps.sum()])
    assert choice.k == 3


def test_bend_is_one_on_a_power_law_and_the_ratio_of_slopes_at_a_knee():
    ks = np.arange(1.0, 13)
    np.testing.assert_allclose(bends(ks**-0.5)[:-2], 1)
    knee = np.where(ks <= 4, (ks / 4) ** -3, (ks / 4) ** -1)
    np.testing.assert_allclose(bends(knee)[:5], [1, 1, 3, 1, 1])


def test_true_k_at_the_edge_of_the_search_is_clear_and_beyond_it_is_not():
    grid = 20.0 * np.array([(x, y) for x in range(5) for y in range(5)])
    points = make_blobs(1000, centers=grid, random_state=0)[0]
    edge = choose_k(points, k_max=25)
    assert (edge.k, edge.clear) == (25, True)
    assert not choose_k(points, k_min=12, k_max=20).clear


@pytest.mark.parametrize("rule", RULES)
def test_search_stops_at_the_distinct_rows(rule):
    choice = choose_k(np.repeat(np.eye(3), 40, axis=0), rule=rule)
    assert (choice.k, choice.candidates.tolist()) == (3, [2, 3])
    assert all(np.isfinite(curve).all() for curve in choice.curves.values())


def test_the_seed_fixes_the_curves_whatever_the_threads(monkeypatch):
    points = np.random.default_rng(0).random((300, 4))
    scores = []
    for threads in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        scores.append(choose_k(points, 3).scores)
    np.testing.assert_array_equal(*scores)


def test_a_large_input_is_sampled():
    points = blobs(6, rows=200_000)[0]
    choose_k(points[:50])  # loads the kernels
    tracemalloc.start()
    choice = choose_k(points, k_max=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert choice.k == 6
    assert peak < 100e6


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[0, 1], [2, np.nan], [3, 4]], {}, r"X\[1, 1\] is nan"),
        ([1, 2, 3], {}, "rows by columns"),
        (np.ones((9, 2)), {}, "1 of the 9 rows"),
        (np.outer(np.arange(1, 10), [1, 3]), {"metric": "cosine"}, "1 of the 9 rows"),
        (np.eye(9), {"rule": "gap"}, "Unknown rule 'gap'"),
        (np.eye(9), {"metric": "hamming"}, "Unknown metric"),
        (np.eye(9), {"k_min": 5, "k_max": 4}, "k_max must be .* 5 or more, not 4"),
        (np.eye(9), {"k_min": 2.5}, "k_min must be a whole number"),
        (sparse.eye_array(1_000_000), {}, "reduce it first"),
    ],
)
def test_mistakes_are_named(points, options, message):
    with pytest.raises(InputError, match=message):
        choose_k(points, **options)


def test_finds_the_true_k_of_eight_public_tables(real_data):
    right = []
    for path in (real_data / "tables").glob("*.csv"):
        cells = np.loadtxt(path, delimiter=",", skiprows=1)
        right.append(choose_k(cells[:, :-1]).k == len(set(cells[:, -1])))
    assert sum(right) >= 8
