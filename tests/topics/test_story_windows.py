from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
import xxhash

from amscluster.run.story_search import search_windows
from amscluster.stories.days import UNDATED, day_numbers
from amscluster.stories.history import NO_STORY, History
from amscluster.stories.signature import signed
from amscluster.stories.windows import Joiner, as_windows, numbered, windows
from amscluster.text.count import tokenise
from amscluster.text.options import TextOptions
from amscluster.util.parquet_files import read_tables, take_across, write_tables

OPTIONS = TextOptions()
CUT = 200  # the day on which the second window starts
# The days of each event's reports. The last one's second report is a reprint.
EVENTS = [
    [5, 6, 6],
    [CUT - 2, CUT - 1, CUT, CUT, CUT + 1],
    [CUT - 1, CUT],
    [CUT - 2, CUT - 1],
    [None, CUT + 90, CUT + 91],
    [CUT - 1, CUT + 3],
]


@pytest.fixture(scope="module")
def documents():
    truth = [event for event, days in enumerate(EVENTS) for _ in days]
    days = [day for each in EVENTS for day in each]
    rng = np.random.default_rng(0)
    texts = [" ".join(f"e{event}w{n}" for n in rng.permutation(12)[:10]) for event in truth]
    texts[-1] = texts[-2]
    days += [day for day in range(410) for _ in range(50)]
    texts += [f"a{n} b{n} c{n} d{n}" for n in range(len(texts), len(days))]
    truth += [NO_STORY] * (len(days) - len(truth))
    keys = np.array([xxhash.xxh3_64_intdigest(text.encode()) for text in texts], np.uint64)
    dates = pa.array(days, pa.int32()).cast(pa.date32())
    table = pa.table(
        {"hash": keys, "title": texts, "opening": texts, "date": dates, "truth": truth}
    )
    tokens = tokenise(texts, OPTIONS)
    return signed(table, tokens)


def searched(documents, shard=0, shards=1):
    def take(rows, columns):
        return take_across([documents], [len(documents)], rows, columns)

    return search_windows(documents["date"], take, OPTIONS, shard, shards)


def joined(documents, tables):
    joiner = Joiner(len(documents))
    return pa.concat_tables(map(joiner.entries, tables)), joiner.headlines()


def test_stories_and_reprints_cross_a_cut(documents):
    assert [each.start for each in windows(day_numbers(documents["date"]))] == [UNDATED, CUT]
    entries, headlines = joined(documents, searched(documents))
    history, truth = History([entries]), documents["truth"].to_numpy()
    pairs = set(zip(truth.tolist(), history.stories.tolist(), strict=True)) - {(NO_STORY, NO_STORY)}
    assert [sorted(each) for each in zip(*pairs, strict=True)] == [[*range(len(EVENTS))]] * 2
    reprint = np.flatnonzero(truth != NO_STORY)[-1]
    assert np.flatnonzero(history.originals != np.arange(len(truth))).tolist() == [reprint]
    assert history.originals[reprint] == reprint - 1
    rows = headlines["row"].to_pylist()
    assert headlines["id"].to_pylist() == history.stories[rows].tolist() == [*range(len(EVENTS))]
    assert headlines["name"].to_pylist() == documents["title"].take(rows).to_pylist()


def test_shards_and_their_files_change_nothing(documents, tmp_path):
    paths = [tmp_path / f"{shard}.parquet" for shard in range(3)]  # one has no window
    for shard, path in enumerate(paths):
        halves = ((each[:6000], each[6000:]) for each in searched(documents, shard, len(paths)))
        write_tables(path, (half for both in halves for half in both))
    stored = as_windows(group for path in paths for group in read_tables(path))
    assert joined(documents, stored) == joined(documents, searched(documents))


def test_a_stray_document_does_not_tie_a_group_to_its_earlier_story():
    groups, before = np.array([0, 0, 1, 1, 1]), np.array([0, 0, 0, NO_STORY, NO_STORY])
    assert numbered(groups, before, before == NO_STORY, np.array([3])).tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_each_document_is_one_windows_own_and_few_are_searched_twice(seed):
    rng = np.random.default_rng(seed)
    days = rng.choice(3000, 100_000, p=rng.dirichlet(np.full(3000, 0.1))).astype(np.int32) - 1000
    days[: 400 * seed] = UNDATED
    every = windows(days)
    assert len(every) > 2
    assert all(one.stop == other.start for one, other in pairwise(every))
    rows = [each.rows(days) for each in every]
    own = [held[days[held] >= each.start] for each, held in zip(every, rows, strict=True)]
    assert np.array_equal(np.sort(np.concatenate(own)), np.arange(len(days)))
    assert sum(map(len, rows)) <= len(days) * 7 / 6


@pytest.mark.parametrize("days", [[], [UNDATED] * 50_000, [7] * 50_000, range(19_999)])
def test_what_cannot_be_cut_is_one_window(days):
    assert len(windows(np.array(days, np.int32))) == 1
