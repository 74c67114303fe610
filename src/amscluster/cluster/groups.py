"""Labels as groups of rows."""

import numpy as np
from scipy import sparse


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The labels numbered from 0 with no gaps, in the same order."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def membership(labels: np.ndarray, count: int | None = None) -> sparse.csr_array:
    """Groups by rows, with a one for each membership. By default the last label ends the groups."""
    # With 64-bit indices, each product would first widen a copy of the other matrix's.
    starts = np.arange(len(labels) + 1, dtype=np.int32)
    entries = np.ones(len(labels), np.float32), labels.astype(np.int32), starts
    count = labels.max() + 1 if count is None else count
    return sparse.csc_array(entries, (count, len(labels))).tocsr()


def means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each group's mean point."""
    return means_and_sizes(points, labels, labels.max() + 1)[0]


def means_and_sizes(
    points: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each of `count` groups' mean point and size. The mean of an empty group is zero."""
    sizes = np.bincount(labels, minlength=count)
    sums = membership(labels, count) @ points
    return sums / np.maximum(sizes, 1).astype(np.float32)[:, None], sizes


def without_strays(points: np.ndarray, labels: np.ndarray, smallest: int, most: int) -> np.ndarray:
    """New labels with at most `most` groups, each of `smallest` rows or more.

    The rows of other groups join the group that is nearest by angle.
    """
    sizes = np.bincount(labels)
    kept = np.argsort(-sizes, kind="stable")[: np.clip((sizes >= smallest).sum(), 1, most)]
    strays, centres = ~np.isin(labels, kept), means(points, labels)[kept]
    lengths = np.linalg.norm(centres, axis=1) + 1e-9
    labels = labels.copy()
    labels[strays] = kept[(points[strays] @ centres.T / lengths).argmax(axis=1)]
    return renumbered(labels)
