import itertools
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import make_blobs

from amscluster.cluster.kmeans import assign, distances, kmeans_runs
from amscluster.cluster.metrics import ANGULAR, METRICS, prepare
from amscluster.util.errors import InputError

every_metric = pytest.mark.parametrize("metric", METRICS)


def blobs(n=600, columns=7, seed=0):
    return make_blobs(n, columns, centers=6, cluster_std=5, random_state=seed)[0]


def scipy_costs(points, centres, metric):
    return cdist(points, centres, "sqeuclidean" if metric == "euclidean" else metric)


def middles(points, labels, metric):
    if metric == "correlation":
        points = points - points.mean(axis=1, keepdims=True)
    if metric in ANGULAR:
        points = points / np.linalg.norm(points, axis=1, keepdims=True)
    middle = np.median if metric == "cityblock" else np.mean
    return np.array([middle(points[labels == k], axis=0) for k in range(labels.max() + 1)])


@pytest.mark.parametrize("max_iter", [1, 3, 300])
@pytest.mark.parametrize(("n", "columns", "k"), [(50, 1, 3), (700, 3, 9), (9000, 21, 12)])
def test_euclidean_matches_scikit_learn_from_the_same_starts(n, columns, k, max_iter):
    points = blobs(n, columns)
    theirs = KMeans(k, init=points[:k], n_init=1, tol=0, max_iter=max_iter).fit(points)
    [ours] = kmeans_runs(points, k, "euclidean", [0], init=points[:k], max_iter=max_iter)
    np.testing.assert_array_equal(ours.labels, theirs.labels_)
    np.testing.assert_allclose(ours.centres, theirs.cluster_centers_, atol=1e-10)
    assert ours.cost == pytest.approx(theirs.inertia_, rel=1e-12)
    assert ours.iterations == theirs.n_iter_


def test_an_emptied_cluster_takes_the_farthest_row_as_in_scikit_learn():
    points = blobs()
    starts = np.vstack([points[:3], np.full(7, 1e3)])
    theirs = KMeans(4, init=starts, n_init=1, tol=0).fit(points)
    [ours] = kmeans_runs(points, 4, "euclidean", [0], init=starts)
    np.testing.assert_array_equal(ours.labels, theirs.labels_)


@every_metric
@pytest.mark.parametrize("seed", range(4))
def test_follows_the_textbook_loop(metric, seed):
    points = blobs(400 + 1301 * seed, 3 + 3 * seed, seed)
    centres = points[:5]
    [ours] = kmeans_runs(points, 5, metric, [0], init=centres)
    for _ in range(ours.iterations):
        costs = scipy_costs(points, centres, metric)
        centres = middles(points, costs.argmin(axis=1), metric)
    np.testing.assert_array_equal(ours.labels, costs.argmin(axis=1))
    np.testing.assert_allclose(ours.centres, centres, atol=1e-10)
    assert ours.cost == pytest.approx(costs.min(axis=1).sum())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("step", [1, 1e-13])
def test_medians_are_exact_among_ties_and_near_ties(dtype, step):
    rng = np.random.default_rng(0)
    points = (rng.integers(-2, 3, (3000, 5)) + step * rng.integers(0, 9, (3000, 5))).astype(dtype)
    for run in kmeans_runs(points, 7, "cityblock", range(5)):
        np.testing.assert_array_equal(run.centres, middles(points, run.labels, "cityblock"))


@every_metric
def test_cost_never_rises(metric):
    points = blobs()
    points[::50] = 0
    starts = np.repeat(points[1:5], 2, axis=0)  # twins, so clusters are emptied on the way
    costs = [
        kmeans_runs(points, 8, metric, [0], init=starts, max_iter=limit)[0].cost
        for limit in range(1, 25)
    ]
    assert costs[-1] < costs[0]
    assert all(after <= before * (1 + 1e-12) for before, after in itertools.pairwise(costs))


@every_metric
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_distances_and_assign_match_scipy(metric, dtype):
    points, centres = blobs(131).astype(dtype), blobs(9, seed=1)
    expected = scipy_costs(points, centres, metric)
    np.testing.assert_allclose(distances(points, centres, metric), expected, rtol=1e-4)
    labels, costs = assign(points, centres, metric)
    np.testing.assert_array_equal(labels, expected.argmin(axis=1))
    np.testing.assert_allclose(costs, expected.min(axis=1), rtol=1e-4)
    with pytest.raises(InputError, match="Rows have 4 columns, centres 7"):
        assign(points[:, :4], centres, metric)
    assert distances(points[:0], centres, metric).shape == (0, 9)
    assert len(assign(points[:0], centres, metric)[0]) == 0


@every_metric
def test_a_run_depends_on_neither_other_seeds_nor_threads(metric, monkeypatch):
    points = blobs(45_000, 20).astype(np.float32)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    [alone] = kmeans_runs(points, 9, metric, [(3, 1)], max_iter=25)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    [split] = kmeans_runs(points, 9, metric, [(3, 1)], max_iter=25)
    other, among = kmeans_runs(points, 9, metric, [0, (3, 1)], max_iter=25)
    for run in split, among:
        np.testing.assert_array_equal(run.labels, alone.labels)
        np.testing.assert_array_equal(run.centres, alone.centres)
        assert (run.cost, run.iterations) == (alone.cost, alone.iterations)
    assert other.cost != alone.cost


def test_k_means_plus_plus_starts_as_well_as_scikit_learns():
    points = make_blobs(1000, 2, centers=30, cluster_std=0.3, random_state=0)[0]

    def mean_cost(inits):
        runs = (kmeans_runs(points, 30, "euclidean", [i], init=c) for i, c in enumerate(inits))
        return np.mean([run.cost for [run] in runs])

    theirs = mean_cost(kmeans_plusplus(points, 30, random_state=seed)[0] for seed in range(60))
    assert mean_cost(["k-means++"] * 60) == pytest.approx(theirs, rel=0.05)
    assert mean_cost(["random"] * 60) > 1.5 * theirs


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_a_large_offset_changes_nothing(metric):
    points = blobs()
    [near] = kmeans_runs(points, 6, metric, [0])
    [far] = kmeans_runs(points + 1e9, 6, metric, [0])
    np.testing.assert_array_equal(far.labels, near.labels)
    assert far.cost == pytest.approx(near.cost, rel=1e-7)


def test_an_outlier_that_leaves_a_cluster_leaves_no_trace():
    points = blobs()
    points[-1] = 1e18
    [run] = kmeans_runs(points, 4, "euclidean", [0], init=points[[0, 1, 2, 2]])
    np.testing.assert_allclose(run.centres, middles(points, run.labels, "euclidean"))


@pytest.mark.parametrize("metric", ANGULAR)
def test_rows_with_no_direction_cost_one_and_move_nothing(metric):
    points = blobs()
    places = [0, 5, 5, 600]
    padded = np.insert(points, places, 0.1 if metric == "correlation" else 0, axis=0)
    [plain], [run] = (kmeans_runs(rows, 5, metric, [0]) for rows in (points, padded))
    np.testing.assert_array_equal(run.labels, np.insert(plain.labels, places, 0))
    labels, costs = assign(padded, run.centres, metric)
    np.testing.assert_array_equal(labels, run.labels)
    assert run.cost == pytest.approx(plain.cost + 4) == pytest.approx(costs.sum())


@every_metric
@pytest.mark.parametrize("init", ["random", "k-means++"])
@pytest.mark.parametrize(
    "distinct", [[[0, 0, 0]], [[0.1, 0.7, 0.3]], [[0.1, 0.7, 0.3], [-0.1, -0.7, -0.3], [0, 0, 0]]]
)
def test_fewer_distinct_rows_than_clusters(metric, init, distinct):
    points = np.repeat(distinct, 37, axis=0)
    for run in kmeans_runs(points, 5, metric, range(5), init=init):
        assert run.iterations < 12
        assert np.isfinite(run.centres).all()
        blanks = np.sum(~points.any(axis=1)) if metric in ANGULAR else 0
        assert run.cost == pytest.approx(blanks, abs=1e-9)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_prepared_rows_have_unit_length_at_any_scale(scale):
    rows = prepare((blobs() * scale).astype(np.float32), "correlation")
    assert rows.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(rows.sum(axis=1), 0, atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n_clusters": 601}, "601 clusters of 600 rows"),
        ({"n_clusters": 0}, "from 1 to 600"),
        ({"metric": "manhattan"}, "cityblock"),
        ({"init": "kmeans"}, "Unknown init"),
        ({"init": np.zeros((3, 2))}, r"shape \(3, 7\)"),
        ({"points": np.zeros(9)}, "rows of numbers"),
    ],
)
def test_mistakes_are_named(change, message):
    arguments = {"points": blobs(), "n_clusters": 3, "metric": "cosine", "seeds": [0]}
    with pytest.raises(InputError, match=message):
        kmeans_runs(**arguments | change)


@every_metric
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_value_that_is_not_finite_is_refused(metric, value):
    points = blobs()
    points[17, 2] = value
    with pytest.raises(InputError, match="Row 17 holds a missing or infinite"):
        kmeans_runs(points, 3, metric, [0])


def test_the_plain_functions_import_no_more_than_they_need():
    code = (
        "import sys, amscluster.cluster.metrics; assert 'numba' not in sys.modules;"
        "import amscluster.cluster.kmeans; assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
