"""Rows of numbers as each of the four metrics sees them."""

from typing import Any

import numpy as np

from amscluster.cluster.options import METRICS
from amscluster.util.errors import InputError, check_choice

ANGULAR = ("cosine", "correlation")

MAX_DENSE_CELLS = 100_000_000


def prepare(points: np.ndarray, metric: str) -> np.ndarray:
    """Rows as the metric sees them: unit for cosine, centred and unit for correlation.

    A row with no direction (zero, or constant under correlation) becomes zero. The result is
    C-ordered, float32 if the input is and float64 otherwise, and may be the input itself.
    """
    check_choice("metric", metric, METRICS)
    points = np.asarray(points)
    precision = np.float32 if points.dtype == np.float32 else np.float64
    rows: np.ndarray = np.ascontiguousarray(points, precision)
    if metric not in ANGULAR:
        return rows
    if metric == "correlation":
        rows = rows - (np.einsum("ij->i", rows) / rows.shape[1])[:, None]
        # A rounded mean leaves a constant row with a residue, which scaling would blow up.
        suspects = np.flatnonzero(rows[:, 0] == rows[:, -1])
        if len(suspects):
            rows[suspects[np.ptp(rows[suspects], axis=1) == 0]] = 0
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    extreme = np.flatnonzero((lengths < 1e-15) | (lengths == np.inf))  # squares out of range
    if len(extreme):
        lengths[extreme] = np.hypot.reduce(np.abs(rows[extreme]), axis=1)
        lengths[lengths == 0] = 1
    return np.divide(rows, lengths[:, None], out=rows if metric == "correlation" else None)


def densified(matrix: Any) -> np.ndarray:
    if matrix.shape[0] * matrix.shape[1] > MAX_DENSE_CELLS:
        raise InputError(
            f"A sparse matrix of {matrix.shape[0]:,} x {matrix.shape[1]:,} is too large to cluster "
            f"directly (the limit is {MAX_DENSE_CELLS:,} cells): reduce it first, with Isomap."
        )
    return matrix.toarray()
