"""Documents counted by topic and date, and the stray dates that such counts leave out."""

from typing import Literal

import numpy as np
import pyarrow as pa

from amscluster.run.results.overview import Timeline

_MAX_PERIODS = 90
# Dates beyond a gap this long are slips, if hardly any documents have them.
_GAP, _STRAY_SHARE = 60, 0.01
_PLACEHOLDER_GAP = 3650  # a program that has no date writes 1970 or 1900, however often
# So are a few after the last full day, if they are far fewer than such a time usually brings.
_SLIPS, _SLIP_SHARE, _THIN = 2, 0.005, 0.15
_WEEK = 7
_UNITS: tuple[Literal["day", "week", "month", "year"], ...] = ("day", "week", "month", "year")


def days_of(placed: pa.Table) -> np.ndarray:
    """NaT where there is no date."""
    return placed["date"].to_numpy().astype("datetime64[D]")


def usual_span(days: np.ndarray) -> tuple[np.datetime64, np.datetime64]:
    """The first and the last of these dates, leaving out those that look like slips."""
    distinct, counts = np.unique(days, return_counts=True)
    gaps, before = np.diff(distinct).astype(np.int64), counts.cumsum()[:-1]
    few = max(2, _STRAY_SHARE * len(days)) if len(days) > 10 else 0
    ends = np.flatnonzero((gaps > _GAP) & (len(days) - before <= few))
    last = ends[0] if len(ends) else len(gaps)
    is_start = (gaps > _GAP) & (before <= few)
    is_start |= (gaps > _PLACEHOLDER_GAP) & (distinct[:-1] <= np.datetime64("1970-01-02"))
    first = np.flatnonzero(is_start[:last]).max(initial=-1) + 1
    return distinct[first], distinct[last]


def latest_day(days: np.ndarray) -> np.datetime64:
    """The last day, but for a few documents that come when far more would, and may be slips."""
    start, end = usual_span(days)
    distinct, counts = np.unique(days[(days >= start) & (days <= end)], return_counts=True)
    totals = np.concatenate([[0], counts.cumsum()])
    weeks = totals[1:] - totals[distinct.searchsorted(distinct - _WEEK, "right")]
    rates = weeks / np.minimum((distinct - start).astype(int) + 1, _WEEK)
    later, due = totals[-1] - totals[1:], rates * (end - distinct).astype(int)
    is_last = (later <= np.maximum(_SLIPS, _SLIP_SHARE * weeks)) & (later <= _THIN * due)
    return distinct[is_last.argmax()]


def timeline(placed: pa.Table, topics: list[int]) -> Timeline | None:
    placed = placed.select(["date", "cluster"]).drop_null()
    if not len(placed):
        return None
    dates = days_of(placed)
    start, end = usual_span(dates)
    if start == end:
        return None
    usual = (start <= dates) & (dates <= end)
    days, which = np.unique(dates[usual], return_inverse=True)
    table = count_by_topic(which, placed["cluster"].to_numpy()[usual], topics)[:, topics]
    for unit in _UNITS:
        starts = days.astype(f"datetime64[{unit[0].upper()}]")
        if np.ptp(starts).astype(int) < _MAX_PERIODS:
            break
    if unit == "week":  # NumPy's weeks start on Thursday
        starts = np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    periods, first = np.unique(starts.astype("datetime64[D]"), return_index=True)
    counts = np.add.reduceat(table, first).tolist()
    return {"unit": unit, "periods": periods.astype(str).tolist(), "counts": counts}


def by_date(placed: pa.Table, topics: pa.Table) -> pa.Table:
    """timeline.csv: a row for each day that has documents, and a column for each topic."""
    placed = placed.select(["date", "cluster"]).drop_null()
    days, which = np.unique(days_of(placed), return_inverse=True)
    ids, names = topics["id"].to_pylist(), topics["name"].to_pylist()
    table = count_by_topic(which, placed["cluster"].to_numpy(), ids)
    columns = {f"{id} {name}": table[:, id] for id, name in zip(ids, names, strict=True)}
    return pa.table({"date": days, "all": table.sum(axis=1), **columns})


def count_by_topic(rows: np.ndarray, clusters: np.ndarray, topics: list[int]) -> np.ndarray:
    """A column for each topic's id, and a last one for no cluster."""
    table = np.zeros((rows.max() + 1, max(topics) + 2), np.int64)
    np.add.at(table, (rows, clusters), 1)
    return table
