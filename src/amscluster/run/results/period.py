"""The documents that a brief is about, and the earlier ones that they are compared with."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.timeline import days_of, latest_day

PAST_DAYS = 14


@dataclass(frozen=True)
class Period:
    """Some days of a run or, without dates, its latest update. Hidden documents are in none."""

    first: date | None
    last: date | None
    rows: np.ndarray
    past: np.ndarray  # the rows of PAST_DAYS before it, or of earlier updates; the oldest first

    @classmethod
    def of(cls, edited: EditedRun, last: date | None = None, length: int = 1) -> "Period":
        """The `length` days up to `last`, which is by default the run's latest day."""
        days = days_of(edited.placed)
        is_dated, is_shown = ~np.isnat(days), ~edited.placed["hidden"].to_numpy()
        added = edited.run.latest_rows.start
        if not is_dated.any() or (
            last is None and is_shown[added:].any() and not is_dated[added:].any()
        ):
            shown, updates = np.flatnonzero(is_shown), edited.run.updates[is_shown]
            is_own = updates == updates.max(initial=0)
            return cls(None, None, shown[is_own], shown[~is_own])
        last = last or date.fromisoformat(str(latest_day(days[is_dated])))
        first = last - timedelta(min(length, last.toordinal()) - 1)
        start, end = np.datetime64(first), np.datetime64(last)
        past = np.flatnonzero((days < start) & (days >= start - PAST_DAYS))
        rows = np.flatnonzero((days >= start) & (days <= end))
        return cls(first, last, rows, past[np.argsort(days[past], kind="stable")])
