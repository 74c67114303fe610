"""The consensus baseline: k-means on the runs' one-hot labels."""

import numpy as np

from amscluster.cluster.agreement import distinct_rows, one_hot_blocks, renumbered

_MAX_ITER = 50


def consensus(partitions: np.ndarray, starts: list[int]) -> np.ndarray:
    """The lowest-cost result of starting from each of the runs numbered in `starts`.

    The one-hot rows are documents by T x K, too wide to hold for a large corpus, so this iterates
    over blocks of the distinct ones, each weighted by how often it occurs.
    """
    documents, which, copies = distinct_rows(renumbered(partitions).T)
    runs = documents.T
    results = [_descend(runs, copies, labels) for labels in distinct_rows(runs[starts])[0]]
    return max(results, key=lambda result: result[0])[1][which]


def _descend(runs: np.ndarray, copies: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """The spread that the centres explain, which rises as the cost falls, and the labels."""
    for _ in range(_MAX_ITER):
        labels = np.unique(labels, return_inverse=True)[1]
        members = np.eye(labels.max() + 1)[labels] * copies[:, None]
        sizes = members.sum(axis=0)
        # Whole numbers in float64 add up exactly, in whatever order threads add them.
        sums = np.sum([block.T @ members[rows] for rows, block in one_hot_blocks(runs)], axis=0)
        explained = np.square(sums).sum(axis=0) / sizes
        overlaps = np.vstack([block @ sums for _, block in one_hot_blocks(runs)])
        previous, labels = labels, (2 * overlaps - explained) / sizes
        labels = labels.argmax(axis=1)
        if np.array_equal(labels, previous):
            break
    return float(explained.sum()), labels.astype(np.int32)
