"""topics.parquet: a row for each topic, subtopic and story, with its size and dates."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.results.outlets import NOT_KNOWN, coverage
from amscluster.run.results.quoting import shareable_column
from amscluster.stories.days import UNDATED, day_numbers
from amscluster.topics.summary import COLUMN_OF, HIDDEN, NO_CLUSTER, Topic

__all__ = ["COLUMN_OF", "HIDDEN", "NO_CLUSTER", "story_table", "topic_table"]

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
        "outlets": pa.int32(),  # null, if none of its documents names one
        "first_outlet": pa.string(),  # of a story, if the dates and times tell
        "description": pa.string(),  # from `amscluster name`
    }
)


def topic_table(topics: list[Topic], placed: pa.Table) -> pa.Table:
    """topics.parquet. `placed` has each document's topics and date."""
    tables = [TOPICS_SCHEMA.empty_table()]
    for level in dict.fromkeys(topic.level for topic in topics):
        rows = [
            vars(t) | {"description": t.description or None} for t in topics if t.level == level
        ]
        nodes = pa.Table.from_pylist(rows, TOPICS_SCHEMA)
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
    parent = pa.array(pairs[most].astype(np.int32)).take(
        pc.index_in(headlines["id"], pa.array(told))
    )
    columns = {name: headlines[name] for name in ("id", "name", "keywords", "added")}
    columns |= {"level": ["story"] * count, "parent": parent, "description": [None] * count}
    return pa.table(columns | _extents(placed, "story", headlines["id"]), TOPICS_SCHEMA)


def _extents(placed: pa.Table, level: str, ids: pa.ChunkedArray) -> dict[str, pa.Array]:
    """The size, the first and last date and the outlets of each of these ids."""
    column = placed[COLUMN_OF[level]].to_numpy() + 1  # past those that are in none
    wanted, days = ids.to_numpy() + 1, day_numbers(placed["date"])
    count, dated = max(column.max(initial=0), wanted.max(initial=0)) + 1, days != UNDATED
    first, last = np.full(count, -UNDATED, np.int32), np.full(count, UNDATED, np.int32)
    np.minimum.at(first, column[dated], days[dated])
    np.maximum.at(last, column[dated], days[dated])
    has_none = last[wanted] == UNDATED
    first, last = (pa.array(each[wanted], pa.date32(), has_none) for each in (first, last))
    sizes = np.bincount(column, minlength=count)[wanted]
    outlets, rows = (each[wanted - 1] for each in coverage(placed, column - 1, count))
    rows = pa.array(rows, mask=(rows == NOT_KNOWN) | (level != "story"))
    return {
        "size": sizes,
        "first_date": first,
        "last_date": last,
        "outlets": pa.array(outlets, mask=outlets == 0),
        "first_outlet": shareable_column(placed["source"].take(rows)),
    }
