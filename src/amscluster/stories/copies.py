"""Which document each one reprints."""

import numpy as np
from scipy import sparse

from amscluster.cluster.groups import membership
from amscluster.stories.days import UNDATED, within_horizon
from amscluster.stories.pairs import group_products
from amscluster.text.reprints import numbers_agree, similar_pairs

_PERIOD = 14  # days
# Reports written to one template share most of their word pairs, but not their rare words.
_SHARED_TERMS = 0.8  # cosine


def originals(
    sketches: np.ndarray, rows: sparse.csr_array, days: np.ndarray, settled: int
) -> np.ndarray:
    """For each row, the earlier row that it reprints, or itself if it reprints none.

    The first `settled` rows are from earlier batches, and are all originals.
    """
    count = len(sketches)
    own = np.arange(count)
    source, alone = own.copy(), membership(own, count)
    by_time = np.argsort(days, kind="stable")
    for earlier, later in similar_pairs(sketches, by_time[np.diff(rows.indptr)[by_time] > 0]):
        open_ = (source[later] == later) & (later >= settled)
        open_ &= within_horizon(days[earlier], days[later])
        open_ &= numbers_agree(sketches[earlier], sketches[later])
        earlier, later = earlier[open_], later[open_]
        alike = group_products(rows, alone, earlier, later) >= _SHARED_TERMS
        source[later[alike]] = earlier[alike]
    while not np.array_equal(further := source[source], source):
        source = further
    return _cut_by_time(source, days)


def _cut_by_time(source: np.ndarray, days: np.ndarray) -> np.ndarray:
    """The originals again, with each chain of reprints cut into periods of two weeks.

    A notice that is repeated all year is no reprint of its first appearance.
    """
    since = np.where((days == UNDATED) | (days[source] == UNDATED), 0, days - days[source])
    periods = np.maximum(since, 0) // _PERIOD
    pairs = periods * np.int64(len(source)) + source
    _, first, run = np.unique(pairs, return_index=True, return_inverse=True)
    return first[run]
