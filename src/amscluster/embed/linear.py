"""Linear maps of rows: their leading directions, and the map that best reaches given points."""

from dataclasses import dataclass

import numpy as np

from amscluster.embed.rows import Rows
from amscluster.util.parallel import map_threads

_BLOCK = 2048  # rows
_OVERSAMPLING = 8
_POWER_STEPS = 3
_WHITENED_AXES, _WHITENED_RANGE, _WHITENING_POWER = 100, 5, 0.4


@dataclass(frozen=True)
class LinearClassifier:
    """Scores for some classes, as a linear map of rows."""

    weights: np.ndarray  # the rows' columns by the classes
    offsets: np.ndarray

    def scores(self, rows: Rows) -> np.ndarray:
        """Logits, documents by classes."""
        # In double precision, a document's scores do not depend on its place in the batch.
        wide = Rows(rows.terms, rows.vectors.astype(np.float64))
        return wide.times(self.weights) + self.offsets


def principal_axes(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The directions of most spread about the origin, and the length of the points along each.

    Beyond the points' rank, directions are zero and lengths one.
    """

    def products(first: int) -> np.ndarray:
        wide = points[first : first + _BLOCK].astype(np.float64)
        return wide.T @ wide

    return _leading(np.sum(map_threads(products, range(0, len(points), _BLOCK)), axis=0), count)


def _leading(products: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(products)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    real = values > 1e-9 * values[0]
    return (vectors * real).astype(np.float32), np.sqrt(np.where(real, values, 1), dtype=np.float32)


def latent_points(rows: Rows, count: int, rng: np.random.Generator) -> np.ndarray:
    """The rows along the components of a randomised truncated SVD: latent semantic analysis."""
    return _latent(rows, count, rng)[0]


def latent_axes(rows: Rows, count: int, rng: np.random.Generator) -> np.ndarray:
    """The components that `latent_points` uses, as a matrix of columns by components."""
    return rows.transposed_times(_latent(rows, count, rng)[1])


def _latent(rows: Rows, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The points, and the components as sums of rows, which are far fewer than the columns."""
    basis = rng.standard_normal((len(rows), count + _OVERSAMPLING), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        basis = rows.gram_times(basis)
        axes, lengths = principal_axes(basis, basis.shape[1])
        basis = basis @ (axes / lengths)
    image = rows.gram_times(basis)
    axes, lengths = _leading(basis.T.astype(np.float64) @ image, count)
    return image @ (axes / lengths), basis @ (axes / lengths)


def partial_whitening(vectors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A square map that partly evens out the vectors' leading directions, and keeps their size."""
    identity = np.eye(vectors.shape[1], dtype=np.float32)
    if not vectors.any():
        return identity
    axes = latent_axes(Rows.of(vectors), _WHITENED_AXES, rng)
    lengths = np.linalg.norm(vectors @ axes, axis=0)
    factors = np.maximum(_WHITENED_RANGE * lengths / lengths.max(), 1) ** -_WHITENING_POWER
    whitening = identity - (axes * (1 - factors)) @ axes.T
    return whitening * (np.linalg.norm(vectors) / np.linalg.norm(vectors @ whitening))


def ridge(
    rows: Rows, targets: np.ndarray, penalty: float, steps: int, latent: np.ndarray | None = None
) -> np.ndarray:
    """Weights that take the rows near the targets, by conjugate gradients on the dual problem.

    `latent` is the rows along their latent axes. Those few strong directions would take most of
    the steps, so they are preconditioned away.
    """
    basis = damped = np.zeros((len(rows), 0), np.float32)
    if latent is not None:
        axes, lengths = principal_axes(latent, latent.shape[1])
        basis, strengths = latent @ (axes / lengths), lengths**2 + np.float32(penalty)
        damped = basis * (1 - strengths.min() / strengths)
    dual, residual, direction = np.zeros_like(targets), targets.copy(), np.zeros_like(targets)
    error, tiny = np.ones_like(targets[0]), np.float32(1e-20)
    for _ in range(steps):
        eased = residual - damped @ (basis.T @ residual)
        error, previous = _column_dots(residual, eased), error
        direction = eased + error / (previous + tiny) * direction
        image = rows.gram_times(direction) + np.float32(penalty) * direction
        stride = error / (_column_dots(direction, image) + tiny)
        dual += stride * direction
        residual -= stride * image
    return rows.transposed_times(dual)


def _column_dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second)
