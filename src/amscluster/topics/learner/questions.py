"""The documents whose labels would teach the most."""

import numpy as np

from amscluster.cluster.kmeans import kmeans_runs

_DOUBTFUL_SHARE, _EACH_CELL = 0.1, 4


def rows_to_label(points: np.ndarray, confidence: np.ndarray | None, count: int) -> np.ndarray:
    """At most `count` rows, one from each cell of a k-means partition, the largest cells first.

    Without a classifier, a cell gives its most central document. With one, only the doubtful
    documents are partitioned, and a cell gives the one with the lowest `confidence`. The cells
    keep the questions from being all of one kind.
    """
    rows = np.unique(points.round(4), axis=0, return_index=True)[1]
    if confidence is not None:
        doubtful = max(_EACH_CELL * count, int(_DOUBTFUL_SHARE * len(rows)))
        rows = rows[np.argsort(confidence[rows], kind="stable")[:doubtful]]
    if len(rows) <= count:
        return rows
    run = kmeans_runs(points[rows], count, "cosine", [0])[0]
    centrality = (points[rows] * run.centres[run.labels]).sum(axis=1)
    order = np.argsort(-centrality if confidence is None else confidence[rows], kind="stable")
    cells, first = np.unique(run.labels[order], return_index=True)
    return rows[order[first]][np.argsort(-np.bincount(run.labels)[cells], kind="stable")]
