"""How far each partition agrees with the ensemble that it belongs to.

NumPy alone: the workflow's many small jobs would spend more on importing Numba than it saves.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from amscluster.cluster.scores import pairs
from amscluster.errors import InputError
from amscluster.parallel import map_threads

_BLOCK_CELLS = 2**23  # under 2**24, so that float32 counts exactly
# A matrix product costs K² for each document and pair of runs, and counting costs about this much.
_COUNTING_COST = 200
_PRODUCT_CLUSTERS = 4096


def ams_scores(partitions: Any) -> np.ndarray:
    """Each partition's Sokal-Sneath similarity to the ensemble's mean co-association matrix.

    `partitions` is T runs by N documents, of any integer labels. The result is exact, and comes
    from contingency tables, so no N x N array is made. A partition with one cluster, or with no
    two documents together, scores 0.
    """
    labels = renumbered(partitions)
    runs, run_of, copies = distinct_rows(labels)
    shared = _shared_pairs(runs)
    share = copies / len(labels)
    together, expected = np.diag(shared), np.diag(shared) @ share
    total = pairs(np.asarray(labels.shape[1]))
    a = shared @ share
    d = total - together - expected + a
    margins = together * expected * (total - together) * (total - expected)
    defined = margins > 0
    return np.divide(a * d, np.sqrt(margins * defined), out=np.zeros_like(a), where=defined)[run_of]


def renumbered(partitions: Any) -> np.ndarray:
    """Clusters numbered in order of first appearance, so that equal partitions are equal rows."""
    try:
        given = np.asarray(partitions)
    except ValueError as error:
        raise InputError("Every partition must label the same number of documents.") from error
    whole = given.dtype.kind in "iub" or (given.dtype.kind == "f" and not (given % 1).any())
    if given.ndim != 2 or not given.size or not whole:
        raise InputError(
            f"Expected T x N integer labels, not {given.dtype} values of shape {given.shape}."
        )
    rows = []
    positions = np.arange(given.shape[1])
    for labels in given:
        if given.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= len(labels):
            labels = np.unique(labels, return_inverse=True)[1]
        first = np.full(int(labels.max()) + 1, len(labels))
        np.minimum.at(first, labels, positions)
        rows.append(first.argsort().argsort().astype(np.min_scalar_type(len(first))).take(labels))
    return np.array(rows)


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows, which of them each row is, and how often each occurs."""
    rows = np.ascontiguousarray(rows)
    whole_rows = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, which, copies = np.unique(whole_rows, True, True, True)
    return rows[first], which, copies


def cluster_starts(runs: np.ndarray) -> np.ndarray:
    """Where each run's clusters start in one numbering of them all, and then their total."""
    return np.concatenate([[0], np.cumsum(runs.max(axis=1).astype(np.intp) + 1)])


def one_hot_blocks(runs: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of documents, with a column for each cluster of each run."""
    starts = cluster_starts(runs)
    step = max(1, _BLOCK_CELLS // starts[-1])
    for first in range(0, runs.shape[1], step):
        columns = runs[:, first : first + step].T + starts[:-1]
        block = np.zeros((len(columns), starts[-1]), np.float32)
        np.put_along_axis(block, columns, 1, axis=1)
        yield slice(first, first + step), block


def _shared_pairs(runs: np.ndarray) -> np.ndarray:
    """For each two runs, the number of pairs of documents that both put together."""
    starts = cluster_starts(runs)
    if (starts[-1] / len(runs)) ** 2 > _COUNTING_COST or starts[-1] > _PRODUCT_CLUSTERS:
        upper = np.array(map_threads(lambda run: _count_pairs(runs, run), range(len(runs))))
        return upper + np.triu(upper, 1).T
    # One product of the one-hot labels holds every contingency table.
    tables = np.zeros((starts[-1], starts[-1]))
    for _, block in one_hot_blocks(runs):
        tables += block.T @ block
    tables *= tables
    squares = np.add.reduceat(np.add.reduceat(tables, starts[:-1], axis=1), starts[:-1], axis=0)
    return (squares - runs.shape[1]) / 2


def _count_pairs(runs: np.ndarray, run: int) -> np.ndarray:
    """One run's shared pairs with itself and each later run."""
    shared = np.zeros(len(runs))
    width = int(runs.max()) + 1
    rows = runs[run].astype(np.intp) * width
    for other in range(run, len(runs)):
        cells = rows + runs[other]
        small_table = width * width <= 8 * len(cells)
        counts = np.bincount(cells) if small_table else np.unique_counts(cells).counts
        shared[other] = (counts @ counts - len(cells)) / 2
    return shared
