"""Whether K clusters fit the points better than they fit noise of the same shape."""

import numpy as np

from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.metrics import prepare

_ROWS = 2000
_NOISE_SETS = 12
_STARTS = 3
_MAX_ITER = 30
_DEVIATIONS = 4.5


def beats_noise(prepared: np.ndarray, k: int, metric: str, rng: np.random.Generator) -> bool:
    """Compare with uniform noise that has exactly the prepared rows' mean and covariance.

    k-means fits a uniform cloud better than a Gaussian one, so the one reference serves for both.
    """
    sample = rng.permutation(prepared)[: max(_ROWS, 10 * k)].astype(np.float64)
    mean = sample.mean(axis=0)
    _, spreads, axes = np.linalg.svd(sample - mean, full_matrices=False)

    def unexplained(cloud: np.ndarray) -> float:
        rows = prepare(cloud, metric)
        seeds = rng.integers(2**31, size=_STARTS).tolist()
        runs = kmeans_runs(rows, k, "euclidean", seeds, max_iter=_MAX_ITER)
        tiny = np.finfo(float).tiny
        total = rows.var(axis=0).sum() * len(rows)
        return float(np.log(min(run.cost for run in runs) + tiny) - np.log(total + tiny))

    def noise() -> np.ndarray:
        cube = rng.random((len(sample), len(spreads)))
        return mean + np.linalg.qr(cube - cube.mean(axis=0)).Q * spreads @ axes

    references = [unexplained(noise()) for _ in range(_NOISE_SETS)]
    return bool(
        unexplained(sample) < np.mean(references) - _DEVIATIONS * np.std(references, ddof=1)
    )
