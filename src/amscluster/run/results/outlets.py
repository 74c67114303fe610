"""How many outlets carried a story or an event, and which of them was first."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from amscluster.stories.days import UNDATED, day_numbers

NOT_KNOWN = -1
_DAY = 86_400  # seconds
_NEVER = 2**62


class Coverage(NamedTuple):
    """A value for each group of documents."""

    outlets: np.ndarray  # how many
    first: np.ndarray  # the row of the report that came before every other outlet's, or NOT_KNOWN


def coverage(documents: pa.Table, groups: np.ndarray | None = None, count: int = 1) -> Coverage:
    """The coverage of `count` groups, or else of all these documents as one.

    They have a `source`, a `date` and a `time`, and a negative group is none. An outlet is first
    only if there are others, and all their reports are known to be later than its earliest.
    """
    first = np.full(count, NOT_KNOWN)
    if documents["source"].null_count == len(documents):
        return Coverage(np.zeros(count, int), first)
    groups = np.zeros(len(documents), int) if groups is None else groups.astype(np.int64)
    coded = documents["source"].combine_chunks().dictionary_encode()
    outlets = coded.indices.fill_null(-1).to_numpy()
    named = np.flatnonzero((groups >= 0) & (outlets >= 0))
    counts = np.bincount(np.unique(groups[named] << 32 | outlets[named]) >> 32, minlength=count)
    earliest, latest = _moments(documents)
    rows = np.flatnonzero(groups >= 0)
    rows = rows[np.argsort(latest[rows], kind="stable")]
    held, places = np.unique(groups[rows], return_index=True)
    first[held] = rows[places]
    rivals = named[outlets[named] != outlets[first[groups[named]]]]
    next_report = np.full(count, _NEVER)
    np.minimum.at(next_report, groups[rivals], earliest[rivals])
    is_known = (counts > 1) & (outlets[first] >= 0) & (latest[first] < next_report)
    return Coverage(counts, np.where(is_known, first, NOT_KNOWN))


def outlets_in_order(documents: pa.Table) -> list[str]:
    """The outlets of these documents, in the order in which they are known to have reported."""
    order = np.argsort(_moments(documents)[1], kind="stable")
    return documents["source"].take(order).drop_null().unique().to_pylist()


def _moments(documents: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last second at which each document may have appeared."""
    days = day_numbers(documents["date"]).astype(np.int64)
    times = documents["time"].cast(pa.time32("s"), safe=False).cast(pa.int32())
    seconds = times.fill_null(0).to_numpy()  # a feed that knows no time writes midnight
    start, end = days * _DAY + seconds, days * _DAY + np.where(seconds, seconds, _DAY - 1)
    return np.where(days == UNDATED, -_NEVER, start), np.where(days == UNDATED, _NEVER, end)
