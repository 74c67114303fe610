"""What the user's saved searches find in a period, and on each of the days before it."""

from dataclasses import dataclass

import numpy as np

from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import Watch
from amscluster.run.results.period import PAST_DAYS, Period
from amscluster.run.results.query import Query
from amscluster.run.results.quoting import readable_column
from amscluster.run.results.sentences import plain_line
from amscluster.run.results.timeline import days_of
from amscluster.util.urls import without_secrets

_BLOCK = 20_000  # documents whose texts are held at once


@dataclass(frozen=True)
class Watched:
    name: str
    query: str
    rows: np.ndarray  # that match in the period
    by_day: dict[str, int]  # the last PAST_DAYS, or those since the run began; none without dates

    def summary(self) -> Watch:
        name, query = plain_line(self.name), without_secrets(self.query)
        return Watch(name=name, query=query, count=len(self.rows), by_day=self.by_day)


def follow_watches(edited: EditedRun, period: Period) -> list[Watched]:
    if not edited.watches:
        return []
    days, rows, shown = days_of(edited.placed), period.rows, np.zeros(0, "datetime64[D]")
    if period.last:
        end = np.datetime64(period.last)
        shown = np.arange(max(end - (PAST_DAYS - 1), np.nanmin(days)), end + 1)
        rows = np.union1d(rows, np.flatnonzero(np.isin(days, shown)))
    queries = [*map(Query.read, edited.watches.values())]
    found = np.zeros((len(queries), len(rows)), bool)
    for start in range(0, len(rows), _BLOCK):
        block = edited.run.take("documents", rows[start : start + _BLOCK], ["title", "text"])
        titles, texts = map(readable_column, block.columns)
        found[:, start : start + _BLOCK] = [query.matches(titles, texts) for query in queries]
    return [
        Watched(
            name,
            query,
            np.intersect1d(rows[is_found], period.rows),
            {str(day): int((days[rows[is_found]] == day).sum()) for day in shown},
        )
        for (name, query), is_found in zip(edited.watches.items(), found, strict=True)
    ]
