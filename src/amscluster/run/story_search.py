"""The story search over stored documents: a first part's by window, and a later part's at once."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.store import Run
from amscluster.stories.days import day_numbers
from amscluster.stories.headlines import OPENING_COLUMNS, headlines
from amscluster.stories.history import History
from amscluster.stories.search import Found, find_stories
from amscluster.stories.signature import SIGNATURE_SCHEMA
from amscluster.stories.windows import WINDOW_SCHEMA, Window, windows
from amscluster.text.options import TextOptions
from amscluster.util.parallel import overlapped

Take: TypeAlias = Callable[[np.ndarray, list[str]], pa.Table]  # columns of some assigned rows


class _Searched(NamedTuple):
    window: Window
    rows: np.ndarray
    is_own: np.ndarray  # false in its margin
    found: Found


def search_windows(
    dates: pa.ChunkedArray, take: Take, options: TextOptions, shard: int = 0, shards: int = 1
) -> Iterator[pa.Table]:
    """This shard's windows, searched. Those of all shards in turn are the same for any number."""
    days = day_numbers(dates)
    every = windows(days)

    def search(window: Window) -> _Searched:
        rows = window.rows(days)
        is_own = days[rows] >= window.start
        found = find_stories(take(rows, SIGNATURE_SCHEMA.names), days[rows], History(), is_own)
        return _Searched(window, rows, is_own, found)

    own = every[len(every) * shard // shards : len(every) * (shard + 1) // shards]
    return overlapped(partial(_named, take, options), map(search, own))


def search_run(run: Run, options: TextOptions) -> Iterator[pa.Table]:
    """Every window of a run of one part."""
    dates = run.columns("documents", ["date"])["date"]
    return search_windows(dates, partial(run.take, "assigned"), options)


def add_stories(run: Run, options: TextOptions) -> None:
    """Find the stories of a later part, the run's last, whose documents are assigned."""
    *earlier, part = run.parts
    signatures = part.read("assigned", SIGNATURE_SCHEMA.names)
    days = day_numbers(part.read("documents", ["date"])["date"])
    found = find_stories(signatures, days, Run(earlier, run.origin).history)
    part.write("stories", [found.part])
    openings = run.take("assigned", found.summaries.rows(), OPENING_COLUMNS)
    part.write("headlines", [headlines(found.summaries, openings, options)])


def _named(take: Take, options: TextOptions, searched: _Searched) -> pa.Table:
    window, rows, is_own, found = searched
    named = headlines(found.summaries, take(rows[found.summaries.rows()], OPENING_COLUMNS), options)
    columns = dict(zip(found.part.column_names, found.part.columns, strict=True))
    columns |= {name: rows[found.part[name].to_numpy()] for name in ("row", "original")}
    columns["window"] = np.full(len(rows), window.start, np.int32)
    columns["is_own"] = is_own[found.part["row"].to_numpy()]
    places = pc.index_in(found.part["row"], named["row"].combine_chunks())
    columns |= {name: named[name].take(places) for name in ("name", "keywords")}
    return pa.table(columns, schema=WINDOW_SCHEMA)
