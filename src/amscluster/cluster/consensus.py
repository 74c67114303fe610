"""The consensus baseline: k-means on the runs' one-hot labels."""

import numpy as np

_MAX_ITER = 50


def consensus(partitions: np.ndarray, starts: list[int]) -> np.ndarray:
    """The lowest-cost result of starting from each of the runs numbered in `starts`.

    The one-hot rows are documents by T x K, too wide to hold for a large corpus. So centres are
    kept as counts of each run's labels, and equal rows are taken once, with a weight.
    """
    documents = np.ascontiguousarray(partitions.T)
    whole_rows = documents.view(f"V{documents[0].nbytes}").ravel()
    _, first, which, copies = np.unique(whole_rows, True, True, True)
    runs = np.ascontiguousarray(documents[first].T)
    results = [_descend(runs, copies, runs[start]) for start in dict.fromkeys(starts)]
    return max(results, key=lambda result: result[0])[1][which]


def _descend(runs: np.ndarray, copies: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """The spread that the centres explain, which rises as the cost falls, and the labels."""
    k = int(runs.max()) + 1
    counts = np.zeros((len(runs), k, k), np.int64)  # run, its label, our cluster
    cells = np.arange(len(runs))[:, None] * k
    moved, before = np.arange(len(labels)), None
    for _ in range(_MAX_ITER):
        columns = (cells + runs[:, moved]) * k
        weights = np.tile(copies[moved], len(runs))
        np.add.at(counts.ravel(), (columns + labels[moved]).ravel(), weights)
        if before is not None:
            np.subtract.at(counts.ravel(), (columns + before[moved]).ravel(), weights)
        sizes = counts[0].sum(axis=0)
        explained = np.square(counts).sum(axis=(0, 1)) / np.maximum(sizes, 1)
        overlaps = np.zeros((len(labels), k), np.int64)
        for table, run in zip(counts, runs, strict=True):
            overlaps += table.take(run, axis=0)
        nearness = np.where(sizes, (2 * overlaps - explained) / np.maximum(sizes, 1), -np.inf)
        before, labels = labels, nearness.argmax(axis=1)
        if not len(moved := np.flatnonzero(labels != before)):
            break
    return float(explained.sum()), labels.astype(np.int32)
