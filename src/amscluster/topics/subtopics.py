"""Dividing one topic: its communities, merged until a readable number of distinct ones is left."""

import numpy as np
from scipy import sparse

from amscluster.cluster.agreement import ams_scores
from amscluster.cluster.communities import communities
from amscluster.cluster.groups import means, renumbered, without_strays
from amscluster.cluster.merging import MAX_GROUPS, Merges, merge
from amscluster.embed.noise import lacks_structure
from amscluster.embed.rows import Rows
from amscluster.util.norms import unit_rows

SMALLEST = 5  # documents
_RESOLUTIONS = 7, 8.5, 10, 11.5  # for a topic that is the whole corpus
_PARTS = 17  # of such a topic; a smaller one has fewer, by the square root of its share
_ALIKE = 0.3  # the cosine above which two parts may be one
_CLOSED = 0.7  # a group with this share of its edges inside it is merged with no other
_CLOSED_SIZE = 15


def divisions(
    words: Rows,
    points: np.ndarray,
    graph: sparse.csr_array,
    own: np.ndarray,
    most: int,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Ways to divide the documents `own` into at most `most` parts. AMS chose the first."""
    words = words[own]
    if most == 1 or lacks_structure(words, rng):
        return [np.zeros(len(own), np.int32)]
    share, degrees, inside = len(own) / len(points), graph[own].sum(axis=1), graph[own][:, own]
    usual = min(most, max(2, round(_PARTS * np.sqrt(share))))
    # What the whole topic shares divides nothing.
    points = unit_rows(points[own] - points[own].mean(axis=0))
    runs = []
    for resolution in _RESOLUTIONS:
        groups = communities(inside, max(1, resolution * share), rng)
        groups = without_strays(points, groups, SMALLEST, MAX_GROUPS)
        closed = _closed(groups, inside, degrees)[: most - 1]
        count = min(most - len(closed), max(usual - len(closed), usual // 2))
        runs.append(_merged(points, groups, closed, count))
    best, *others = (runs[number] for number in np.argsort(-ams_scores(runs), kind="stable"))
    best = _rejoined(words, points, best, rng)
    trees = (_merges(means(points, run), np.bincount(run)) for run in others)
    return [best, *(tree.cut(best.max() + 1)[run] for tree, run in zip(trees, others, strict=True))]


def _rejoined(
    words: Rows, points: np.ndarray, parts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The parts, with those joined again that have no structure between them.

    The Louvain method finds communities even in a group that is all of a piece.
    """
    merges = _merges(means(points, parts), np.bincount(parts))
    merged, parts = parts.copy(), parts.copy()
    for (kept, gone), cost in zip(merges.pairs, merges.costs, strict=True):
        merged[merged == gone] = kept
        if cost < 1 - _ALIKE and lacks_structure(words[merged == kept], rng):
            parts[merged == kept] = kept
    return renumbered(parts)


def _merges(centres: np.ndarray, sizes: np.ndarray) -> Merges:
    """The merges of groups with these centres, by their cosines.

    Size plays no part, so a small group that is unlike the rest is the last to be merged.
    """
    return merge(centres @ centres.T, sizes, 0)


def _closed(groups: np.ndarray, inside: sparse.csr_array, degrees: np.ndarray) -> np.ndarray:
    """The groups that keep to themselves, those that do so most first."""
    sources = np.repeat(groups, np.diff(inside.indptr))
    within = inside.data * (sources == groups[inside.indices])
    kept = np.bincount(sources, within, groups.max() + 1) / (np.bincount(groups, degrees) + 1e-9)
    kept[np.bincount(groups) < _CLOSED_SIZE] = 0
    return np.argsort(-kept, kind="stable")[: np.count_nonzero(kept >= _CLOSED)]


def _merged(points: np.ndarray, groups: np.ndarray, closed: np.ndarray, count: int) -> np.ndarray:
    """The closed groups as they are, and the others merged into `count`."""
    sizes = np.bincount(groups)
    labels, others = np.arange(len(sizes)), np.setdiff1d(np.arange(len(sizes)), closed)
    if len(others) > count:
        merges = _merges(means(points, groups)[others], sizes[others])
        labels[others] = len(sizes) + merges.cut(count)
    return renumbered(labels)[groups]
