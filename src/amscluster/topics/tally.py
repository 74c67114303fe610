"""Documents counted by topic, by label or date, and by what was set aside."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.cluster.scores import table_ari, table_nmi
from amscluster.topics.model.summary import COLUMN_OF, Topic
from amscluster.topics.overview import Confusion, SetAside, Stories, Timeline
from amscluster.topics.stories.days import UNDATED, day_numbers
from amscluster.urls import without_credentials

_MAX_LABELS = 2000  # more than this are not categories
_MAX_PERIODS = 90
_LARGEST_STORIES = 3
_NOTICES, _NOTICE_START = 6, 10
# Dates beyond a gap this long are slips, if hardly any documents have them.
_GAP, _STRAY_SHARE = 60, 0.01
_PLACEHOLDER_GAP = 3650  # a program that has no date writes 1970 or 1900, however often
_UNITS: tuple[Literal["day", "week", "month", "year"], ...] = ("day", "week", "month", "year")
TOPICS_SCHEMA = pa.schema(
    {
        "level": pa.string(),
        "id": pa.int32(),
        "parent": pa.int32(),
        "name": pa.string(),
        "keywords": pa.list_(pa.string()),
        "size": pa.int64(),
        "first_date": pa.date32(),
        "last_date": pa.date32(),
        "added": pa.int32(),
    }
)


def topic_table(topics: list[Topic], placed: pa.Table) -> pa.Table:
    """topics.parquet. `placed` has each document's topics and date."""
    tables = [TOPICS_SCHEMA.empty_table()]
    for level in dict.fromkeys(topic.level for topic in topics):
        nodes = pa.Table.from_pylist([vars(t) for t in topics if t.level == level], TOPICS_SCHEMA)
        columns = dict(zip(nodes.column_names, nodes.columns, strict=True))
        tables.append(pa.table(columns | _extents(placed, level, nodes["id"]), TOPICS_SCHEMA))
    return pa.concat_tables(tables)


def story_table(headlines: pa.Table, placed: pa.Table) -> pa.Table:
    """The stories' rows of topics.parquet. A story's parent is the subtopic with most of it."""
    stories, count = placed["story"].to_numpy(), len(headlines)
    parents = placed["subtopic"].to_numpy()
    both = (stories >= 0) & (parents >= 0)
    pairs, held = np.unique(
        stories[both].astype(np.int64) << 32 | parents[both], return_counts=True
    )
    pairs = pairs[np.argsort(-held, kind="stable")]
    told, most = np.unique(pairs >> 32, return_index=True)
    parent = np.full(count, -1, np.int32)
    parent[told] = pairs[most].astype(np.int32)
    columns = {name: headlines[name] for name in ("id", "name", "keywords", "added")}
    columns |= {"level": ["story"] * count, "parent": pa.array(parent, mask=parent < 0)}
    return pa.table(columns | _extents(placed, "story", headlines["id"]), TOPICS_SCHEMA)


def story_summary(stories: pa.Table) -> Stories:
    sizes = stories["size"].to_numpy()
    largest = stories.take(np.argsort(-sizes, kind="stable")[:_LARGEST_STORIES]).to_pylist()
    return {
        "count": len(sizes),
        "documents": int(sizes.sum()),
        "largest": [(story["name"], story["size"]) for story in largest],
    }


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


def _extents(placed: pa.Table, level: str, ids: pa.ChunkedArray) -> dict[str, pa.Array]:
    """The size, first date and last date of each of these ids."""
    column = placed[COLUMN_OF[level]].to_numpy() + 1  # past those that are in none
    wanted, days = ids.to_numpy() + 1, day_numbers(placed["date"])
    count, dated = max(column.max(initial=0), wanted.max(initial=0)) + 1, days != UNDATED
    first, last = np.full(count, -UNDATED, np.int32), np.full(count, UNDATED, np.int32)
    np.minimum.at(first, column[dated], days[dated])
    np.maximum.at(last, column[dated], days[dated])
    first, last = (
        pa.array(each[wanted], pa.date32(), last[wanted] == UNDATED) for each in (first, last)
    )
    sizes = np.bincount(column, minlength=count)[wanted]
    return {"size": sizes, "first_date": first, "last_date": last}


def confusion(placed: pa.Table, topics: list[int]) -> Confusion | None:
    placed = placed.select(["label", "cluster"]).drop_null()
    coded = placed["label"].combine_chunks().dictionary_encode()
    if not 1 < len(coded.dictionary) <= _MAX_LABELS:
        return None
    labels, ranks = np.unique(coded.dictionary.to_numpy(False), return_inverse=True)
    # Empty documents are scored too: leaving them out would flatter us.
    table = _cross(ranks[coded.indices.to_numpy()], placed["cluster"].to_numpy(), topics)
    counts = table[:, topics].tolist()
    return {"labels": [*labels], "counts": counts, "nmi": table_nmi(table), "ari": table_ari(table)}


def set_aside(assigned: pa.Table) -> SetAside:
    notices = assigned["notice"].drop_null()
    found = pc.value_counts(notices)
    texts, counts = found.field("values"), found.field("counts").to_numpy()
    room = (counts - 1) * pc.utf8_length(texts).to_numpy()
    ranked = pa.table({"room": -room, "text": texts, "count": counts})
    chief: dict[str, tuple[str, int]] = {}
    for each in ranked.sort_by([("room", "ascending"), ("text", "ascending")])[:100].to_pylist():
        text = without_credentials(" ".join(each["text"].replace("\0", " ").split()))
        if not any(start in text for start in chief):
            chief[text[:_NOTICE_START]] = text, each["count"]
    return {
        "markup": int(np.count_nonzero(assigned["had_markup"].to_numpy())),
        "boilerplate": len(notices),
        "notices": list(chief.values())[:_NOTICES],
    }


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
    table = _cross(which, placed["cluster"].to_numpy()[usual], topics)[:, topics]
    for unit in _UNITS:
        starts = days.astype(f"datetime64[{unit[0].upper()}]")
        if np.ptp(starts).astype(int) < _MAX_PERIODS:
            break
    if unit == "week":  # NumPy's weeks start on Thursday
        starts = np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    periods, first = np.unique(starts.astype("datetime64[D]"), return_index=True)
    counts = np.add.reduceat(table, first).tolist()
    return {"unit": unit, "periods": periods.astype(str).tolist(), "counts": counts}


def by_date(placed: pa.Table, topics: list[Topic]) -> pa.Table:
    """timeline.csv: a row for each day that has documents, and a column for each topic."""
    placed = placed.select(["date", "cluster"]).drop_null()
    days, which = np.unique(days_of(placed), return_inverse=True)
    table = _cross(which, placed["cluster"].to_numpy(), [topic.id for topic in topics])
    columns = {f"{topic.id} {topic.name}": table[:, topic.id] for topic in topics}
    return pa.table({"date": days, "all": table.sum(axis=1), **columns})


def _cross(rows: np.ndarray, clusters: np.ndarray, topics: list[int]) -> np.ndarray:
    """A column for each topic's id, and a last one for no cluster."""
    table = np.zeros((rows.max() + 1, max(topics) + 2), np.int64)
    np.add.at(table, (rows, clusters), 1)
    return table
