import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from amscluster.embed.linear import latent_axes, latent_points, partial_whitening, ridge
from amscluster.embed.rows import Rows
from amscluster.util.norms import unit_rows


def test_ridge_nears_the_exact_weights_in_a_few_steps():
    rng = np.random.default_rng(0)
    present = rng.random((600, 900)) < 3 / np.arange(3, 903)
    rows = Rows.of(unit_rows(sparse.csr_array(present.astype(np.float32))))
    targets = rng.normal(size=(600, 3)).astype(np.float32)
    exact = Ridge(2, fit_intercept=False).fit(rows.terms.toarray(), targets).coef_.T
    latent = latent_points(rows, 48, rng)
    for steps, error in ((3, 0.1), (12, 1e-4)):
        found = ridge(rows, targets, 2, steps, latent)
        assert np.linalg.norm(found - exact) < error * np.linalg.norm(exact)


def test_latent_points_are_those_of_the_exact_svd_even_past_the_rank():
    rng = np.random.default_rng(0)
    dense = (rng.normal(size=(200, 6)) * 2.0 ** -np.arange(6) @ rng.normal(size=(6, 300))).astype(
        "f4"
    )
    rows, (left, values, _) = Rows.of(sparse.csr_array(dense)), np.linalg.svd(dense, False)
    for points in latent_points(rows, 10, rng), rows.times(latent_axes(rows, 10, rng)):
        np.testing.assert_allclose(np.abs(points), np.abs(left * values)[:, :10], atol=0.01)


def test_evening_shrinks_only_the_leading_directions():
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(4000, 4)) * [10, 1, 1, 0.5]).astype(np.float32)
    evened = vectors @ partial_whitening(vectors, rng)
    gains = evened.std(axis=0) / vectors.std(axis=0)
    np.testing.assert_allclose(gains / gains[-1], [5**-0.4, 1, 1, 1], rtol=0.01)
    np.testing.assert_allclose(np.linalg.norm(evened), np.linalg.norm(vectors), rtol=1e-4)
