"""Which document each one reprints."""

import numpy as np
from scipy import sparse

from amscluster.cluster.groups import membership
from amscluster.stories.days import UNDATED, within_horizon
from amscluster.stories.pairs import group_products

_EMPTY = np.iinfo(np.uint16).max
_PERIOD = 14  # days
_SHARED_PAIRS = 0.55  # Jaccard similarity
# Reports written to one template share most of their word pairs, but not their rare words.
_SHARED_TERMS = 0.8  # cosine


def originals(
    sketches: np.ndarray, rows: sparse.csr_array, days: np.ndarray, settled: int
) -> np.ndarray:
    """For each row the earlier one that it reprints, or itself, as for the first `settled`."""
    count = len(sketches)
    own = np.arange(count)
    source, alone = own.copy(), membership(own, count)
    # Each document is compared with the one before it in time that shares a band of its sketch.
    by_time = np.argsort(days, kind="stable")
    by_time = by_time[np.diff(rows.indptr)[by_time] > 0]
    ranks = np.arange(len(by_time), dtype=np.uint64)
    for band in sketches.view(np.uint32).T:
        ordered = np.sort(band[by_time].astype(np.uint64) << np.uint64(32) | ranks)
        members, buckets = by_time[ordered.astype(np.uint32)], ordered >> np.uint64(32)
        same = np.flatnonzero(buckets[1:] == buckets[:-1])
        pairs = members[same], members[same + 1]
        earlier, later = np.minimum(*pairs), np.maximum(*pairs)
        open_ = (source[later] == later) & (later >= settled)
        open_ &= within_horizon(days[earlier], days[later])
        earlier, later = earlier[open_], later[open_]
        first, second = sketches[earlier], sketches[later]
        filled = (first != _EMPTY) | (second != _EMPTY)
        alike = (filled & (first == second)).sum(axis=1) >= _SHARED_PAIRS * filled.sum(axis=1)
        earlier, later = earlier[alike], later[alike]
        alike = group_products(rows, alone, earlier, later) >= _SHARED_TERMS
        source[later[alike]] = earlier[alike]
    while not np.array_equal(further := source[source], source):
        source = further
    return _cut_by_time(source, days)


def _cut_by_time(source: np.ndarray, days: np.ndarray) -> np.ndarray:
    """A notice that is repeated all year is no reprint of its first appearance."""
    since = np.where((days == UNDATED) | (days[source] == UNDATED), 0, days - days[source])
    periods = np.maximum(since, 0) // _PERIOD
    pairs = periods * np.int64(len(source)) + source
    _, first, run = np.unique(pairs, return_index=True, return_inverse=True)
    return first[run]
