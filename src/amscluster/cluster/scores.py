"""Scores that compare partitions: NMI, the adjusted Rand index, and AMS's Sokal-Sneath score.

They need NumPy alone, which spares the workflow's many small jobs scikit-learn and Numba.
"""

import numpy as np


def contingency(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Counts of each pair of labels, over the labels that occur, in sorted order."""
    row_labels, row_codes = np.unique(rows, return_inverse=True)
    column_labels, column_codes = np.unique(columns, return_inverse=True)
    shape = len(row_labels), len(column_labels)
    cells = np.bincount(row_codes * shape[1] + column_codes, minlength=shape[0] * shape[1])
    return cells.reshape(shape)


def _pairs(counts: np.ndarray) -> np.ndarray:
    """The number of unordered pairs within each count."""
    return counts * (counts - 1.0) / 2


def nmi(classes: np.ndarray, partition: np.ndarray) -> float:
    """Mutual information over the arithmetic mean of the two entropies."""
    return table_nmi(contingency(classes, partition))


def table_nmi(table: np.ndarray) -> float:
    apart = _entropy(table.sum(0)) + _entropy(table.sum(1))
    return max(0.0, 2 * (apart - _entropy(table)) / apart) if apart else 1.0


def ari(classes: np.ndarray, partition: np.ndarray) -> float:
    """The adjusted Rand index."""
    return table_ari(contingency(classes, partition))


def table_ari(table: np.ndarray) -> float:
    both, first, second = (_pairs(counts).sum() for counts in (table, table.sum(1), table.sum(0)))
    if both == first == second:
        return 1.0
    expected = first * second / _pairs(table.sum())
    return float((both - expected) / ((first + second) / 2 - expected))


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())


def sokal_sneath(shared: np.ndarray, documents: int) -> np.ndarray:
    """Each run's score, from the number of pairs of documents that each two runs both join.

    A run with one cluster, or with no two documents together, scores 0.
    """
    together = np.diag(shared).astype(np.float64)
    expected, total = together.mean(), documents * (documents - 1) / 2
    a = shared.sum(axis=1) / len(shared)
    d = total - together - expected + a
    margins = together * expected * (total - together) * (total - expected)
    return np.divide(a * d, np.sqrt(np.abs(margins)), out=np.zeros_like(a), where=margins > 0)
