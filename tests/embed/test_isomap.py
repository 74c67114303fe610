import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import procrustes
from sklearn import manifold
from sklearn.datasets import make_swiss_roll
from sklearn.utils.estimator_checks import parametrize_with_checks

from amscluster import Isomap
from amscluster.embed import isomap
from amscluster.embed.isomap import path_lengths, undirected
from amscluster.embed.linear import latent_axes, ridge
from amscluster.embed.neighbours import most_similar
from amscluster.embed.rows import Rows


def term_rows(count, seed=0):
    return sparse.random_array((count, 120), density=0.15, rng=seed, format="csr")


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize(("count", "dense"), [(150, True), (450, False)])
def test_exact_form_matches_scikit_learn(metric, count, dense):
    rows, new = term_rows(count), term_rows(20, 1)
    if dense:
        rows, new = rows.toarray(), new.toarray()
    theirs = manifold.Isomap(n_neighbors=10, n_components=5, metric=metric).fit(rows)
    ours = Isomap(10, 5, metric).fit(rows)
    signs = np.sign((ours.embedding_ * theirs.embedding_).sum(axis=0))
    np.testing.assert_allclose(ours.embedding_ * signs, theirs.embedding_, atol=1e-6)
    np.testing.assert_allclose(ours.transform(new) * signs, theirs.transform(new), atol=1e-6)


def test_landmarks_and_a_sampled_graph_keep_the_shape(monkeypatch):
    roll = make_swiss_roll(1500, random_state=0)[0]
    exact = Isomap(8, 2, "euclidean").fit_transform(roll)
    monkeypatch.setattr(isomap, "GRAPH_LIMIT", 1200)
    model = Isomap(8, 2, "euclidean", n_landmarks=100).fit(roll)
    assert model.model_.to_landmarks.shape == (1200, 100)
    assert procrustes(exact, model.embedding_)[2] < 0.01


def test_empty_rows_leave_the_others_where_they_were():
    rows = term_rows(80)
    padded = Isomap(6, 3).fit_transform(sparse.vstack([rows, sparse.csr_array((2, 120))]))
    np.testing.assert_allclose(padded[:80], Isomap(6, 3).fit_transform(rows), atol=1e-9)
    assert not padded[80:].any()


def test_duplicates_and_islands():
    islands = sparse.block_diag([term_rows(30), term_rows(30, 1)], format="csr")
    points = Isomap(4, 3).fit_transform(islands[[*range(60), *[0] * 10]])
    np.testing.assert_allclose(points[60:], points[[0] * 10], atol=1e-6)
    assert (points[:30, 0].max() < points[30:60, 0].min()) or (
        points[:30, 0].min() > points[30:60, 0].max()
    )


@pytest.mark.parametrize("seed", range(5))
def test_paths_match_dijkstra(seed):
    rng = np.random.default_rng(seed)
    graph = undirected(90, *rng.integers(90, size=(2, 120)), np.full(120, 0.5))
    graph.data *= rng.integers(4, size=graph.nnz)  # some of length 0
    np.testing.assert_allclose(path_lengths(graph, np.arange(90)).T, dijkstra(graph))


def test_mixed_rows_match_dense_algebra():
    rng = np.random.default_rng(0)
    rows = Rows(term_rows(200).astype("f4"), rng.normal(size=(200, 4)).astype("f4"))
    dense = np.hstack([rows.terms.toarray(), rows.vectors])
    gram = dense @ dense.T
    expected = np.argsort(np.diag(np.full(200, np.inf)) - gram, axis=1)[:, :5]
    np.testing.assert_array_equal(most_similar(rows, 5).indices, expected)
    lengths = np.linalg.norm(rows.times(latent_axes(rows, 5, rng)), axis=0)
    np.testing.assert_allclose(lengths, np.linalg.svd(dense, compute_uv=False)[:5], rtol=1e-2)
    targets = rng.normal(size=(200, 2)).astype("f4")
    solved = dense.T @ np.linalg.solve(gram + np.eye(200), targets)
    np.testing.assert_allclose(ridge(rows, targets, 1, 80), solved, atol=1e-3)


@parametrize_with_checks([Isomap(), Isomap(5, 2, "euclidean")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
