"""A linear classifier from a few examples of each class.

Ridge regression on the examples gives the first scores. The unlabelled documents then add what a
few examples cannot show: how large each class is, where its centre lies, and which directions
vary within classes and so say little. These come from linear discriminant analysis, fitted by
expectation maximisation. They count for less as the examples grow in number.
"""

import numpy as np
from scipy.special import log_softmax, softmax

from amscluster.embed.linear import LinearClassifier, ridge
from amscluster.embed.rows import Rows
from amscluster.topics.learner.graph import Examples
from amscluster.util.norms import scale_rows

_POINT_WEIGHT = 1.4  # beside the terms; both have unit length
_PENALTY, _STEPS = 1.0, 20
_FIRST_SHARPNESS = 2  # standard deviations of the first scores, as logits
_ROUNDS = 4
_RIDGE_WEIGHT, _DISCRIMINANT_WEIGHT, _SIZE_WEIGHT = 8, 0.25, 0.6
_FEW, _FADING = 5, 0.4  # with n examples a class, the unlabelled count (n / _FEW) ** -_FADING
_FOLDS = 5
_TEMPERATURES = np.geomspace(0.5, 20, 30)


def fit_classifier(rows: Rows, examples: Examples, n_given: int | None = None) -> LinearClassifier:
    """`rows` are the terms and points of all documents. Every class must have an example.

    `n_given` is how many of the examples are the user's own, if the others are guesses.
    """
    counts = np.bincount(examples.classes)
    certain = np.eye(len(counts), dtype=np.float32)[examples.classes]
    each = (len(examples) if n_given is None else n_given) / len(counts)
    trust = max(each / _FEW, 1) ** -_FADING
    # The views are centred on the largest class, which hides its size. The terms alone show it.
    first = regression(rows, examples, 0).scores(rows)
    first -= first.mean(axis=1, keepdims=True)
    chances = softmax(_FIRST_SHARPNESS * first / (first.std() or 1), axis=1)
    direct = regression(rows, examples, _POINT_WEIGHT)
    scores = _RIDGE_WEIGHT * direct.scores(rows)
    for _ in range(_ROUNDS):
        chances[examples.rows] = certain
        directions, offsets = _discriminant(rows.vectors, chances.astype(np.float32))
        directions, offsets = trust * directions, trust * offsets
        chances = softmax(scores + rows.vectors @ directions + offsets, axis=1)
    weights = _RIDGE_WEIGHT * direct.weights
    weights[rows.terms.shape[1] :] += directions
    return LinearClassifier(weights, _RIDGE_WEIGHT * direct.offsets + offsets)


def regression(rows: Rows, examples: Examples, point_weight: float) -> LinearClassifier:
    """Ridge regression from the examples to their classes, each class with the same weight."""
    counts, known = np.bincount(examples.classes), rows[examples.rows]
    roots = np.sqrt(counts.mean() / counts[examples.classes], dtype=np.float32)[:, None]
    dense = roots * np.hstack([np.float32(point_weight) * known.vectors, np.ones_like(roots)])
    targets = roots * np.eye(len(counts), dtype=np.float32)[examples.classes]
    weighted = Rows(scale_rows(known.terms, roots[:, 0]), dense)
    weights = ridge(weighted, targets, _PENALTY, _STEPS, dense)
    weights[rows.terms.shape[1] : -1] *= point_weight
    return LinearClassifier(weights[:-1], weights[-1].astype(np.float64))


def _discriminant(points: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Linear discriminant analysis for soft labels: directions and offsets, as parts of logits."""
    sizes = chances.sum(axis=0, dtype=np.float64) + 1e-6
    centres = points.T @ chances / sizes
    spread = (points.T @ points - (centres * sizes) @ centres.T) / len(points)
    spread += (abs(spread.diagonal().mean()) + 1e-4) * np.eye(len(spread))
    directions = _DISCRIMINANT_WEIGHT * np.linalg.solve(spread, centres)
    offsets = _SIZE_WEIGHT * np.log(sizes) - (centres * directions).sum(axis=0) / 2
    return directions.astype(np.float32), offsets


def cross_validate(rows: Rows, given: Examples, guessed: Examples) -> np.ndarray:
    """How the `given` examples are filed when held out: counts, true classes by predicted ones.

    `guessed` are further examples that are always learnt from. The only example of a class cannot
    be held out, and is not counted.
    """
    scores, classes = _held_out(rows, given, guessed)
    table = np.zeros((scores.shape[1], scores.shape[1]), np.int64)
    np.add.at(table, (classes, scores.argmax(axis=1)), 1)
    return table


def expected_accuracy(rows: Rows, given: Examples) -> float | None:
    """The share of all rows that the examples file rightly, or None if they cannot tell.

    Examples that were asked for are the doubtful ones, so too few are right when held out. But
    their held-out scores show how far a score can be trusted (temperature scaling), and that
    gives every row a chance of being right. Each temperature counts by its likelihood.
    """
    scores, classes = _held_out(rows, given, given[:0])
    if scores.shape[1] < 2 or not len(scores):
        return None
    logs = [log_softmax(scores / t, axis=1)[np.arange(len(scores)), classes] for t in _TEMPERATURES]
    every = fit_classifier(rows, given).scores(rows)
    shares = [softmax(every / t, axis=1).max(axis=1).mean() for t in _TEMPERATURES]
    return float(softmax(np.sum(logs, axis=1)) @ shares)


def _held_out(rows: Rows, given: Examples, guessed: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The scores and classes of the `given` examples, each from a fit that lacks it."""
    counts = np.bincount((given + guessed).classes)
    folds = np.argsort(given.classes, kind="stable").argsort() % _FOLDS
    folds[counts[given.classes] == 1] = -1
    scores = np.zeros((len(given), len(counts)))
    for fold in np.unique(folds[folds >= 0]):
        kept = given[folds != fold]
        fitted = fit_classifier(rows, kept + guessed, len(kept))
        scores[folds == fold] = fitted.scores(rows[given.rows[folds == fold]])
    return scores[folds >= 0], given.classes[folds >= 0]
