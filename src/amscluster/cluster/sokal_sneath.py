"""AMS's score from counts of pairs. NumPy alone, for the workflow's many small jobs."""

import numpy as np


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
