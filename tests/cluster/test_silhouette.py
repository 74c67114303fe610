import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples, silhouette_score

from amscluster.cluster.metrics import METRICS
from amscluster.cluster.silhouette import mean_silhouettes, silhouette_values


@pytest.mark.parametrize("metric", METRICS)
def test_values_match_scikit_learn(metric):
    points, truth = make_blobs(900, n_features=5, centers=4, cluster_std=3, random_state=0)
    with_singleton = np.where(np.arange(900) == 5, 9, truth)
    oddly_named = np.random.default_rng(0).choice([-1, 7, 10**9], 900)
    partitions = [truth, with_singleton, oddly_named]
    expected = [silhouette_samples(points, labels, metric=metric) for labels in partitions]
    np.testing.assert_allclose(silhouette_values(points, partitions, metric), expected, atol=1e-6)


@pytest.mark.parametrize("metric", METRICS)
def test_zero_rows_duplicates_and_one_cluster_are_finite(metric):
    points = np.repeat([[0.0, 0, 0], [1, 2, 4], [4, 1, 2]], 3, axis=0)
    values = silhouette_values(points, [np.repeat([0, 1, 2], 3), np.zeros(9, int)], metric)
    assert np.isfinite(values).all()
    np.testing.assert_allclose(values[0, 3:], 1, atol=1e-6)
    assert not values[1].any()


def test_a_far_offset_changes_nothing():
    points, truth = make_blobs(200, random_state=1)
    np.testing.assert_allclose(
        silhouette_values(points + 1e9, [truth], "euclidean"),
        silhouette_values(points, [truth], "euclidean"),
        atol=1e-5,
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sampled_mean_is_close_and_holds_no_square_array(metric):
    points, truth = make_blobs(5000, n_features=4, centers=5, cluster_std=2, random_state=0)
    tracemalloc.start()
    (mean,) = mean_silhouettes(points, [truth], metric)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert mean == pytest.approx(silhouette_score(points, truth, metric=metric), abs=0.02)
    assert peak < 5000**2 * 4


def test_partitions_of_another_length_are_refused():
    with pytest.raises(ValueError, match="3 labels"):
        silhouette_values(np.eye(4), [[0, 1, 1]], "euclidean")
