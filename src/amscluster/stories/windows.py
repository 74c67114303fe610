"""Searching a long run in spans of time, and numbering stories from one search to the next.

The dates alone decide where a span, or window, ends. Workflow jobs that only plan or join windows
import this module, so it stays free of Numba.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa

from amscluster.stories.days import UNDATED
from amscluster.stories.history import HEADLINE_SCHEMA, NO_STORY, PART_SCHEMA

# A searched window, with its own numbers for stories. Only a headline's row has a name.
WINDOW_SCHEMA = pa.schema(
    [
        *PART_SCHEMA,
        ("window", pa.int32()),  # its first day
        ("is_own", pa.bool_()),
        HEADLINE_SCHEMA.field("name"),
        HEADLINE_SCHEMA.field("keywords"),
    ]
)
_MARGIN = 14  # days; no reprint is further from its original, and other likeness is down to a fifth
_LEAST = 10_000  # documents, which tell how rare a term is
_MARGINS = 6  # on each side of a cut, so that little is searched twice


@dataclass(frozen=True)
class Window:
    """The days from `start` up to `stop`. Undated documents are the first window's own."""

    start: int
    stop: int

    def rows(self, days: np.ndarray) -> np.ndarray:
        """Its own documents and its margin: those just before it, and those without a date."""
        return np.flatnonzero(
            (days >= self.start - _MARGIN) & (days < self.stop) | (days == UNDATED)
        )


def windows(days: np.ndarray) -> list[Window]:
    """The windows that a run with these days is searched in, in order of time."""
    dated, counts = np.unique(days[days != UNDATED], return_counts=True)
    total, earlier = int(counts.sum()), counts.cumsum() - counts
    margins = earlier - earlier[dated.searchsorted(dated - _MARGIN)] + len(days) - total
    needed = np.maximum(_MARGINS * margins, _LEAST)
    starts, done = [UNDATED], 0
    for day, before, least in zip(dated.tolist(), earlier.tolist(), needed.tolist(), strict=True):
        if min(before - done, total - before) >= least:
            starts.append(day)
            done = before
    return [Window(*span) for span in pairwise([*starts, -UNDATED])]


def as_windows(groups: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Searched windows from the row groups that they were stored in."""
    for _, tables in groupby(groups, lambda table: table["window"][0].as_py()):
        yield pa.concat_tables(tables)


class Joiner:
    """Takes searched windows in their order, and carries stories over the cuts between them."""

    def __init__(self, documents: int) -> None:
        self._stories = np.full(documents, NO_STORY, np.int32)
        self._originals = np.arange(documents)
        self._sizes = np.zeros(0, np.int64)
        self._headlines: list[pa.Table] = []
        self._headed: list[np.ndarray] = []  # how many documents each was chosen for

    def entries(self, window: pa.Table) -> pa.Table:
        """The window's share of the history."""
        names = "row", "story", "original", "is_own"
        rows, groups, sources, is_own = (window[name].to_numpy() for name in names)
        groups = np.where(groups == NO_STORY, len(rows) + np.arange(len(rows)), groups)
        before = self._stories[rows]
        self._stories[rows] = stories = numbered(groups, before, is_own, self._sizes)
        self._originals[rows[is_own]] = self._originals[sources[is_own]]
        joined = stories != before
        sizes = np.bincount(stories[joined], minlength=len(self._sizes))
        sizes[: len(self._sizes)] += self._sizes
        self._sizes = sizes

        window = window.set_column(1, "story", pa.array(stories, pa.int32()))
        window = window.set_column(2, "original", pa.array(self._originals[rows]))
        heads = window["name"].is_valid().to_numpy() & (stories != NO_STORY)
        self._headlines.append(window.select(["story", "row", "name", "keywords"]).filter(heads))
        self._headed.append(np.bincount(groups[is_own])[groups[heads]])
        entries = window.select(PART_SCHEMA.names).cast(PART_SCHEMA)
        return entries if is_own.all() else entries.filter(is_own | joined)

    def headlines(self) -> pa.Table:
        """Each story's, from the window that has most of it."""
        table = pa.concat_tables(self._headlines).rename_columns(HEADLINE_SCHEMA.names)
        order = np.argsort(-np.concatenate(self._headed), kind="stable")
        return table.take(order[np.unique(table["id"].to_numpy()[order], return_index=True)[1]])


def numbered(
    groups: np.ndarray, before: np.ndarray, is_new: np.ndarray, story_sizes: np.ndarray
) -> np.ndarray:
    """Each document's story. One that had a story `before` keeps it.

    A group with new documents takes a new number, unless it holds half or more of an earlier
    story's documents here. Then it continues the largest such story.
    """
    count = groups.max(initial=-1) + 1
    has_new = np.bincount(groups[is_new], minlength=count) > 0
    story_of = np.full(count, NO_STORY)
    told = np.flatnonzero(before != NO_STORY)
    pairs, held = np.unique(before[told] * np.int64(count) + groups[told], return_counts=True)
    story, group = np.divmod(pairs, count)
    holds = np.flatnonzero(has_new[group] & (2 * held >= np.bincount(before[told])[story]))
    holds = holds[np.argsort(-story_sizes[story[holds]], kind="stable")]
    continued, largest = np.unique(group[holds], return_index=True)
    story_of[continued] = story[holds[largest]]
    sizes = np.bincount(groups[before == NO_STORY], minlength=count)
    fresh = np.flatnonzero(has_new & (sizes > 1) & (story_of == NO_STORY))
    fresh = fresh[np.argsort(-sizes[fresh], kind="stable")]
    story_of[fresh] = len(story_sizes) + np.arange(len(fresh))
    return np.where(before == NO_STORY, story_of[groups], before)
