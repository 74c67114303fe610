import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from amscluster.embed.layout import map_layout


def around(centres, size, seed=0):
    labels = np.repeat(np.arange(len(centres)), size)
    noise = np.random.default_rng(seed).normal(0, 0.1, (len(labels), centres.shape[1]))
    return normalize(normalize(centres)[labels] + noise).astype(np.float32), labels


def middles(layout, labels):
    return np.array([np.median(layout[labels == each], axis=0) for each in np.unique(labels)])


@pytest.mark.parametrize("seed", range(3))
def test_clusters_part_and_neighbours_are_kept_better_than_by_pca(seed):
    points, labels = around(np.eye(12, 30), 60, seed)
    layout = map_layout(points, labels, seed)
    assert silhouette_score(layout, labels) > 0.6
    flat = PCA(2, random_state=0).fit_transform(points)
    assert trustworthiness(points, layout) > max(0.95, trustworthiness(points, flat))


def test_related_clusters_lie_together():
    points, labels = around(np.eye(6, 30) + np.repeat(np.eye(3, 30, 10), 2, axis=0) * 1.5, 100)
    centres = middles(map_layout(points, labels, 0), labels)
    assert cdist(centres, centres).argsort(axis=1)[:, 1].tolist() == [1, 0, 3, 2, 5, 4]


def test_doubtful_documents_lie_between_their_clusters():
    points, labels = around(np.eye(4, 30), 150)
    doubtful, _ = around(np.eye(1, 30) + np.eye(1, 30, 1), 20, seed=1)
    labels = np.concatenate([labels, doubtful[:, :2].argmax(axis=1)])
    layout = map_layout(np.vstack([points, doubtful]), labels, 0)
    first, second = middles(layout, labels)[:2]
    along = (layout - first) @ (second - first) / np.sum((second - first) ** 2)
    assert np.mean((along[-20:] > 0.15) & (along[-20:] < 0.85)) >= 0.7


def test_labels_do_not_draw_clusters_that_are_not_there():
    random = np.random.default_rng(0)
    noise = normalize(random.normal(size=(1000, 30))).astype(np.float32)
    labels = KMeans(5, n_init=1, random_state=0).fit_predict(noise)
    assert silhouette_score(map_layout(noise, labels, 0), labels) < 0.3
    points, truth = around(np.eye(4, 30), 200)
    layout = map_layout(points, random.integers(4, size=len(points)), 0)
    assert silhouette_score(layout, truth) > 0.3


def test_a_seed_repeats_the_map():
    points, labels = around(np.eye(3, 10), 40)
    assert np.array_equal(map_layout(points, labels, 5), map_layout(points, labels, 5))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 2, 3, 7, 300])
@pytest.mark.parametrize("rows", ["random", "identical", "zero"])
def test_degenerate_input_gives_distinct_finite_places(count, rows):
    points = normalize(np.random.default_rng(0).normal(size=(count, 2))).astype(np.float32)
    points = {"random": points, "identical": points[[0] * count], "zero": 0 * points}[rows]
    for labels in (np.zeros(count, int), np.arange(count) * 3 - 1):
        layout = map_layout(points, labels, 0)
        assert layout.shape == (count, 2)
        assert np.abs(layout).max() <= 1
        assert (pdist(layout) > 0).all()
