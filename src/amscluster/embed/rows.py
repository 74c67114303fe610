"""Documents as rows with a sparse part (terms) and a dense part (vectors)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from amscluster.embed.kernels import add_product
from amscluster.util.parallel import map_threads, thread_count


def multiply(matrix: sparse.csr_array, dense: np.ndarray) -> np.ndarray:
    """matrix @ dense in float32, on all allowed cores."""
    dense = np.ascontiguousarray(dense, np.float32)
    out = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    starts, columns, values = parts(matrix, np.float32)
    pieces = thread_count() if matrix.nnz * dense.shape[1] > 2e6 else 1
    cuts = [0, *starts.searchsorted(np.arange(1, pieces) * matrix.nnz // pieces), len(out)]

    def fill(piece: int) -> None:
        first, stop = cuts[piece : piece + 2]
        add_product(starts[first : stop + 1], columns, values, dense, out[first:stop])

    map_threads(fill, range(pieces))
    return out


def parts(matrix: sparse.csr_array, dtype: type | np.dtype) -> tuple[np.ndarray, ...]:
    """A CSR matrix in the only types that the kernels are compiled for."""
    return (
        matrix.indptr.astype(np.int64),
        np.require(matrix.indices, np.int32, ["C", "W"]),
        np.require(matrix.data, dtype, ["C", "W"]),
    )


@dataclass(frozen=True)
class Rows:
    """Two blocks of columns side by side; either may have no columns."""

    terms: sparse.csr_array
    vectors: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.sparray | np.ndarray) -> "Rows":
        if isinstance(matrix, np.ndarray):
            return cls(sparse.csr_array((len(matrix), 0), dtype=matrix.dtype), matrix)
        return cls(sparse.csr_array(matrix), np.zeros((matrix.shape[0], 0), matrix.dtype))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(self.terms[rows], self.vectors[rows])

    @cached_property
    def postings(self) -> sparse.csr_array:
        return self.terms.T.tocsr()

    @cached_property
    def squared_lengths(self) -> np.ndarray:
        return self.terms.power(2).sum(axis=1) + np.square(self.vectors).sum(axis=1)

    def times(self, weights: np.ndarray) -> np.ndarray:
        """rows @ weights"""
        split = self.terms.shape[1]
        product = multiply(self.terms, weights[:split])
        return product + self.vectors @ weights[split:] if self.vectors.size else product

    def transposed_times(self, weights: np.ndarray) -> np.ndarray:
        """rows.T @ weights"""
        product = multiply(self.postings, weights)
        return np.vstack([product, self.vectors.T @ weights]) if self.vectors.size else product

    def gram_times(self, weights: np.ndarray) -> np.ndarray:
        """rows @ rows.T @ weights, without the square matrix."""
        return self.times(self.transposed_times(weights))
