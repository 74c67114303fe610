"""Which rows are worth comparing, and the products of groups of rows."""

import numpy as np
from scipy import sparse

from amscluster.stories.kernels import add_group_products, likely_partners
from amscluster.stories.signature import WEIGHT_STEP, term_part, weight_steps
from amscluster.stories.vectors import ANCHOR_SCALE

_PARTNERS = 6
_REACH = 12
_LEAST_LIKENESS = 0.05  # the cosine of two rows' anchors


def likely_pairs(anchors: np.ndarray, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that share anchors. With rows in order of time, they are near in time."""
    terms, weights = term_part(anchors).view(np.uint32), weight_steps(anchors)
    least = round(_LEAST_LIKENESS * (ANCHOR_SCALE / WEIGHT_STEP) ** 2)
    rings = np.zeros((columns, 2 * _REACH), np.uint32), np.zeros(columns, np.uint8)
    scratch = np.zeros(len(anchors), np.int64), np.zeros(anchors.shape[1] * _REACH + 1, np.uint32)
    best = np.zeros((len(anchors), _PARTNERS), np.int64)
    likely_partners(terms, weights, least, *rings, *scratch, best)
    return np.nonzero(best)[0], best[best > 0] & (2**32 - 1)


def group_products(
    rows: sparse.csr_array,
    members: sparse.csr_array,
    first: np.ndarray,
    second: np.ndarray,
    discounts: np.ndarray | None = None,
) -> np.ndarray:
    """For pairs of groups, the sum of the products of one's rows with the other's."""
    total, products = np.zeros(rows.shape[1], np.float32), np.zeros(len(first))
    discounts = np.zeros(len(first)) if discounts is None else discounts
    pairs = first.astype(np.int64, copy=False), second.astype(np.int64, copy=False)
    add_group_products(*_parts(rows), *_parts(members)[:2], *pairs, discounts, total, products)
    return products


def _parts(matrix: sparse.csr_array) -> tuple[np.ndarray, ...]:
    """In one set of types, so that each kernel is compiled once."""
    starts, indices = (a.astype(np.int32, copy=False) for a in (matrix.indptr, matrix.indices))
    return starts, indices, matrix.data
