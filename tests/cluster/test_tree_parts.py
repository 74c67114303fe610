"""Communities, merging and borders, each against its definition or a library's version."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score as ari

from amscluster.cluster import borders
from amscluster.cluster.communities import communities
from amscluster.cluster.groups import without_strays
from amscluster.cluster.merging import merge


def planted_graph(sizes, rng, inside=8, outside=1):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    same = labels == labels[:, None]
    chances = np.where(same, inside / np.array(sizes)[labels], outside / len(labels))
    edges = (rng.random(same.shape) < chances) * rng.uniform(0.5, 1.5, same.shape)
    return sparse.csr_array(edges + edges.T), labels


def modularity(graph, labels, resolution):
    dense = graph.toarray()
    gains = dense - resolution * np.outer(dense.sum(0), dense.sum(0)) / dense.sum()
    return gains[labels == labels[:, None]].sum() / dense.sum()


@pytest.mark.parametrize("seed", range(3))
def test_communities_of_unequal_sizes(seed):
    rng = np.random.default_rng(seed)
    graph, labels = planted_graph([400, 200, 60, 25], rng)
    found = communities(graph, 0.7, rng)
    assert ari(labels, found) > 0.99
    assert modularity(graph, found, 0.7) >= modularity(graph, labels, 0.7) - 1e-3
    assert communities(graph, 6, rng).max() > 10


@pytest.mark.parametrize("resolution", [0.5, 1, 3])
def test_communities_without_a_plan_beat_the_two_extremes(resolution):
    graph, labels = planted_graph([150], np.random.default_rng(0), inside=2)
    found = communities(graph, resolution, np.random.default_rng(1))
    extremes = (modularity(graph, each, resolution) for each in (labels, np.arange(150)))
    assert modularity(graph, found, resolution) > max(extremes) + 0.02


def test_nodes_without_edges_stay_alone():
    found = communities(sparse.csr_array((4, 4)), 1, np.random.default_rng(0))
    assert found.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("power", [0, 0.25, 1])
def test_merges_follow_the_formula(power):
    rng = np.random.default_rng(0)
    centres, sizes = rng.normal(size=(12, 5)), rng.integers(1, 500, 12)
    merges = merge(centres @ centres.T, sizes, power)

    def cost(pair):
        (a, u), (b, v) = ((sizes[each].sum(), sizes[each] @ centres[each]) for each in pair)
        return (1 - u @ v / np.linalg.norm(u) / np.linalg.norm(v)) * (a * b / (a + b)) ** power

    clusters = [[n] for n in range(12)]
    for paid in merges.costs:
        best = min(combinations(clusters, 2), key=cost)
        assert paid == pytest.approx(cost(best))
        clusters = [each for each in clusters if each not in best] + [best[0] + best[1]]
        cut = merges.cut(len(clusters))
        assert sorted(map(sorted, clusters)) == sorted(
            np.flatnonzero(cut == n).tolist() for n in range(len(clusters))
        )


def blobs(sizes, rng):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    spread = rng.normal(size=(len(labels), 4)) * [3, 1, 0.3, 0.3]
    return (2.5 * np.eye(4)[labels + 1] + spread).astype(np.float32), labels


def test_borders_are_those_of_discriminant_analysis(monkeypatch):
    monkeypatch.setattr(borders, "_SHRINKAGE", 0)
    monkeypatch.setattr(borders, "_ROUNDS", 1)
    points, labels = blobs([500, 100, 30], np.random.default_rng(0))
    oracle = LinearDiscriminantAnalysis(solver="lsqr").fit(points, labels)
    found = borders.fit_lda(points, labels)
    scores = found.scores(points) - np.log(len(points))  # priors as counts, not shares
    np.testing.assert_allclose(scores, oracle.decision_function(points), atol=0.05)


def test_settling_mends_labels_and_keeps_unequal_sizes():
    rng = np.random.default_rng(0)
    points, labels = blobs([30, 600, 100], rng)
    wrong = np.where(rng.random(730) < 0.03, rng.integers(3, size=730), labels)
    found = borders.fit_lda(points, wrong).clusters(points)
    assert (found == np.array([2, 0, 1])[labels]).mean() > 0.97


def test_a_dwindling_cluster_is_kept_or_dropped_as_asked():
    points, labels = blobs([300, 100], np.random.default_rng(0))
    labels[np.argsort(np.square(points - points[:300].mean(0)).sum(1))[:2]] = 2
    assert len(set(borders.fit_lda(points, labels).clusters(points))) == 3
    assert len(borders.fit_lda(points, labels, smallest=5).offsets) == 2


def test_strays_join_the_nearest_group():
    points = np.array([[1, 0], [1, 0], [1, 0], [0, 9], [0, 9], [1, 2], [2, 1]], np.float32)
    labels = np.array([1, 1, 1, 3, 3, 0, 2])
    assert without_strays(points, labels, 2, 9).tolist() == [0, 0, 0, 1, 1, 1, 0]
    assert without_strays(points, labels, 1, 1).tolist() == [0] * 7
