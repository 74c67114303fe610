"""The consensus baseline: k-means on the runs' one-hot labels."""

from collections.abc import Iterator

import numpy as np

_MAX_ITER = 50
_BLOCK_CELLS = 2**22


def consensus(partitions: np.ndarray, starts: list[int]) -> np.ndarray:
    """The lowest-cost result of starting from each of the runs numbered in `starts`.

    The one-hot rows are documents by T x K, too wide to hold for a large corpus, so this iterates
    over blocks of the distinct ones, each weighted by how often it occurs.
    """
    documents = np.ascontiguousarray(partitions.T)
    whole_rows = documents.view(f"V{documents[0].nbytes}").ravel()
    _, first, which, copies = np.unique(whole_rows, True, True, True)
    runs = documents[first].T
    results = [_descend(runs, copies, runs[start]) for start in dict.fromkeys(starts)]
    return max(results, key=lambda result: result[0])[1][which]


def _descend(runs: np.ndarray, copies: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """The spread that the centres explain, which rises as the cost falls, and the labels."""
    for _ in range(_MAX_ITER):
        labels = np.unique(labels, return_inverse=True)[1]
        members = np.eye(labels.max() + 1)[labels] * copies[:, None]
        sizes = members.sum(axis=0)
        # Whole numbers in float64 add up exactly, in whatever order threads add them.
        sums = np.sum([block.T @ members[rows] for rows, block in _one_hot_blocks(runs)], axis=0)
        explained = np.square(sums).sum(axis=0) / sizes
        overlaps = np.vstack([block @ sums for _, block in _one_hot_blocks(runs)])
        previous, labels = labels, (2 * overlaps - explained) / sizes
        labels = labels.argmax(axis=1)
        if np.array_equal(labels, previous):
            break
    return float(explained.sum()), labels.astype(np.int32)


def _one_hot_blocks(runs: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of documents, with a column for each cluster of each run."""
    starts = np.cumsum([0, *(runs.max(axis=1).astype(np.intp) + 1)])
    step = max(1, _BLOCK_CELLS // starts[-1])
    for first in range(0, runs.shape[1], step):
        columns = runs[:, first : first + step].T + starts[:-1]
        block = np.zeros((len(columns), starts[-1]))
        np.put_along_axis(block, columns, 1, axis=1)
        yield slice(first, first + step), block
