"""How time parts one event from the next."""

import numpy as np
import pyarrow as pa

UNDATED = -(2**30)
HORIZON = 30  # days; documents further apart than this are never compared
_HALF_GAP = 7  # days apart at which likeness counts half


def day_numbers(dates: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Dates as days since 1970, with UNDATED for a missing one."""
    return np.asarray(dates.cast(pa.int32()).fill_null(UNDATED))


def within_horizon(days: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which pairs of days are near enough for their documents to be compared."""
    return (np.abs(days - others) <= HORIZON) | (days == UNDATED) | (others == UNDATED)


class Periods:
    """When each group's dated documents appeared."""

    def __init__(self, days: np.ndarray, groups: np.ndarray, count: int) -> None:
        dated = days != UNDATED
        groups, days = groups[dated], days[dated].astype(float)
        sizes = np.bincount(groups, minlength=count)
        self._dated = sizes > 0
        self.means = np.bincount(groups, days, count) / np.maximum(sizes, 1)
        squares = np.bincount(groups, (days - self.means[groups]) ** 2, count)
        self._variances = squares / np.maximum(sizes, 1)

    def closeness(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """A factor on two groups' likeness, which falls from 1 with their gap in time.

        The gap is the mean squared one between their documents.

        A group's own spread counts, so an item that recurs daily cannot grow day by day.
        """
        gaps = (self.means[first] - self.means[second]) ** 2
        gaps += self._variances[first] + self._variances[second]
        return 1 / (1 + gaps * (self._dated[first] & self._dated[second]) / _HALF_GAP**2)
