"""The story search over stored documents: a first part's by window, and a later part's at once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.archive import Archive
from amscluster.run.store import Findings, Run, by_key, part_file
from amscluster.stories.days import day_numbers
from amscluster.stories.headlines import OPENING_COLUMNS, StorySummaries, headlines
from amscluster.stories.history import NO_STORY, History
from amscluster.stories.search import Found, background, find_stories
from amscluster.stories.signature import SIGNATURE_SCHEMA, as_rows
from amscluster.stories.vectors import Vectors
from amscluster.stories.windows import WINDOW_SCHEMA, Window, windows
from amscluster.text.options import TextOptions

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
    return (_named(take, options, search(window)) for window in own)


def add_stories(archive: Archive, findings: Findings, number: int, options: TextOptions) -> None:
    """Find and store the stories of an update whose documents are assigned."""
    run = Run(archive, findings, number)
    rows, history = np.array(run.latest_rows), run.history_before(number)
    signatures = run.take("assigned", rows, SIGNATURE_SCHEMA.names)
    found = find_stories(
        signatures, day_numbers(run.take("documents", rows, ["date"])["date"]), history
    )
    named = headlines(
        found.summaries, run.take("assigned", found.summaries.rows(), OPENING_COLUMNS), options
    )
    archive.storage.write(
        part_file("stories", number), [by_key(found.part, run.keys)], compress=False
    )
    archive.storage.write(part_file("headlines", number), [by_key(named, run.keys)])
    highest = found.part["story"].to_numpy().max(initial=-1)
    findings.story_counts[number] = max(history.story_count, int(highest) + 1)


def replace_lost_headlines(run: Run, options: TextOptions) -> None:
    """Name again the stories whose headline came from a document that is revised or gone."""
    is_unnamed = ~np.isin(run.stories, [NO_STORY, *run.headlines()["id"].to_pylist()])
    if not is_unnamed.any():
        return
    rows, history = np.flatnonzero(is_unnamed), run.history
    terms = as_rows(run.take("assigned", rows, ["terms"])["terms"], np.uint32)
    summaries = StorySummaries.of(
        Vectors.of(terms, [background(history), terms]), run.stories[rows], rows
    )
    named = headlines(summaries, run.take("assigned", summaries.rows(), OPENING_COLUMNS), options)
    storage, name = run.archive.storage, part_file("headlines", run.parts[-1])
    storage.write(name, [storage.read(name).replace_schema_metadata(), by_key(named, run.keys)])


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
