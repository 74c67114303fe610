"""The G-test of whether something is more common in one set of documents than in another."""

import numpy as np


def log_likelihood_ratio(table: np.ndarray) -> np.ndarray:
    """Half the G statistic of each two-by-two table, which the first two axes hold.

    It is negative where the first cell has less than its row and its column predict.
    """
    expected = table.sum(0) * table.sum(1, keepdims=True) / np.maximum(table.sum((0, 1)), 1e-9)
    gains = table * np.log(np.maximum(table, 1e-9) / np.maximum(expected, 1e-9))
    return np.sign(table - expected)[0, 0] * np.maximum(gains.sum((0, 1)), 0)


def share_score(
    count: np.ndarray, total: np.ndarray, other: np.ndarray, other_total: np.ndarray
) -> np.ndarray:
    """By how many standard deviations `count` of `total` is a larger share than the other."""
    cells = np.broadcast_arrays(count, total - count, other, other_total - other)
    ratio = log_likelihood_ratio(np.reshape(cells, (2, 2, *cells[0].shape)))
    return np.sign(ratio) * np.sqrt(2 * np.abs(ratio))
