"""The lengths of sparse or dense rows."""

from typing import Any

import numpy as np
from scipy import sparse


def row_squares(matrix: sparse.csr_array) -> np.ndarray:
    squares = (np.square(matrix.data), matrix.indices, matrix.indptr)
    return sparse.csr_array(squares, shape=matrix.shape).sum(axis=1)


def scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    factors = factors.astype(np.result_type(matrix.dtype, np.float32))
    data = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: Any) -> Any:
    """Sparse or dense rows at unit length; empty rows stay empty."""
    if isinstance(matrix, np.ndarray):
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
        return matrix / np.where(lengths > 0, lengths, 1)
    matrix = sparse.csr_array(matrix)
    lengths = np.sqrt(row_squares(matrix))
    return scale_rows(matrix, 1 / np.where(lengths > 0, lengths, 1))
