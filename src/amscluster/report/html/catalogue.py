"""The catalogue: what the page knows of a run besides its overview.

It holds the tree of topics, and where each document is in it. Every update and edit rewrites it,
so it is kept small.
"""

import json
import zlib
from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from amscluster import __version__
from amscluster.report.html.page import clip
from amscluster.run.results.overview import Overview, first_reported
from amscluster.run.results.timeline import days_of, usual_span
from amscluster.run.results.tree_table import NO_CLUSTER
from amscluster.util.arrays import is_text
from amscluster.util.urls import without_secrets

if TYPE_CHECKING:  # a job that only reads the catalogue does not wait for SciPy
    from amscluster.run.results.comparison import Grouping
    from amscluster.run.results.edited_run import EditedRun

TEXTS_FOLDER = "report"
CATALOGUE_FILE = f"{TEXTS_FOLDER}/catalogue.json"
FIELDS = ["id", "title", "url", "text"]  # of a document in a shard
NAMED_STORIES = 10_000
_MISSING = -(2**31)
_KEYWORDS = 10
_LABEL_LENGTH = 200
_FILTERED_VALUES = 2000  # the most common of a column


class Shard(TypedDict):
    file: str
    first: int  # row of the run
    count: int
    digest: str  # the start of its content's SHA-256


class Subtopic(TypedDict):
    id: int
    parent: int
    name: str
    description: str | None
    keywords: list[str]
    size: int


class Packed(TypedDict):
    """A column as whole numbers, which explorer/run.js unpacks."""

    meaning: Literal["number", "hundredths", "truth", "day", "second", "label"]
    array: Literal["Int32Array", "Uint8Array"]
    data: str  # little-endian, deflated and in base 64
    labels: list[str]  # that the numbers stand for


class Catalogue(TypedDict):
    basis: str  # a digest of what the outputs were made from
    first: int  # the row from which documents are covered; 0 below the limit
    count: int
    latest: int | None  # the first row of the latest update, if there has been one
    dates: list[str]  # the first and the last, leaving out slips; empty without dates
    reprints: int
    unfit: list[tuple[int, int]]  # each topic, and its documents that do not fit it
    heirs: list[tuple[str, int, str, int]]  # a merged node's level and id, and then its heir's
    corrected: int  # documents that the user has placed
    edited: list[tuple[str, int]]  # the level and id of each node that the user has changed or made
    arrivals: list[tuple[int, int]]  # each topic, and its documents in the latest update
    subtopics: list[Subtopic]
    stories: list[tuple[int, str, int]]  # id, headline and size; the most wanted first
    coverage: list[tuple[int, int, str | None]]  # of those stories: id, outlets, and the first one
    filters: list[str]  # the columns that divide the documents: "source", or "by." and its name
    periods: list[str]  # the first and last dates of the two that are compared at first, or none
    columns: dict[str, Packed]  # a value for each document that is covered
    # The columns of a saved CSV: each one's name, and the level whose names it holds, if it does.
    saved: list[tuple[str, str | None]]
    shards: list[Shard]


def read_catalogue(folder: Path) -> Catalogue:
    return json.loads((folder / CATALOGUE_FILE).read_bytes())


def basis_of(edited: "EditedRun") -> str:
    """It tells whether a folder's outputs show this run, and were written by this release."""
    digest = xxhash.xxh3_64(json.dumps([__version__, [edit.key for edit in edited.edits]]).encode())
    for values in (edited.run.keys, edited.placed["cluster"].to_numpy()):
        digest.update(values.tobytes())
    return digest.hexdigest()


def catalogue_of(
    edited: "EditedRun", overview: Overview, groupings: list["Grouping"], shards: list[Shard]
) -> Catalogue:
    placed, first = edited.placed, first_reported(len(edited.placed))
    topics, days = placed["cluster"].to_numpy(), days_of(placed)
    unfit = ~placed["fits"].to_numpy() & (topics != NO_CLUSTER)
    behind = np.arange(len(placed)) - placed["original"].to_numpy()
    latest = edited.latest_update[1].start if edited.latest_update else None
    dated = days[~np.isnat(days)]
    saved, columns = _saved_columns(edited)
    # `behind` says how many rows back the document that it reprints is.
    columns |= {"behind": pa.array(behind), "unfit": pa.array(unfit)}
    columns["corrected"] = corrected = pc.and_not(placed["corrected"], placed["hidden"])
    filters = {_filter_name(each): _values(each) for each in groupings if each.kind != "period"}
    periods = [value for each in groupings if each.kind == "period" for value in each.values]
    columns |= filters
    stories = _stories(edited, overview, first)
    columns = {name: values[first:] for name, values in columns.items()}
    ranks = _within_topic(placed["typicality"].to_numpy()[first:], topics[first:])
    columns["typicality"] = pa.array(ranks)
    subtopics = edited.at("subtopic").select(
        ["id", "parent", "name", "description", "keywords", "size"]
    )
    return {
        "basis": basis_of(edited),
        "first": first,
        "count": len(placed) - first,
        "latest": latest,
        "dates": [str(day) for day in usual_span(dated)] if len(dated) else [],
        "reprints": int(np.count_nonzero(behind)),
        "unfit": _counted(topics[unfit]),
        "heirs": [(*node, *heir) for node, heir in edited.heirs.items() if heir[1] >= 0],
        "corrected": int(np.count_nonzero(corrected.to_numpy())),
        "edited": _edited_nodes(edited),
        "arrivals": _counted(topics[:0] if latest is None else topics[latest:]),
        "subtopics": [
            each | {"keywords": each["keywords"][:_KEYWORDS]} for each in subtopics.to_pylist()
        ],
        "stories": _rows(stories, "id", "name", "size"),
        "coverage": _rows(
            stories.filter(stories["outlets"].is_valid()), "id", "outlets", "first_outlet"
        ),
        "filters": [*filters],
        "periods": [day for period in periods for day in period.split(" – ")],
        "columns": {name: _packed(values) for name, values in columns.items()},
        "saved": saved,
        "shards": shards,
    }


def _filter_name(grouping: "Grouping") -> str:
    return "source" if grouping.kind == "source" else f"by.{grouping.name}"


def _values(grouping: "Grouping") -> pa.Array:
    groups = grouping.groups
    places = pa.array(groups, mask=(groups < 0) | (groups >= _FILTERED_VALUES))
    return pa.array(grouping.values).take(places)


def _rows(table: pa.Table, *columns: str) -> list[Any]:
    return list(zip(*table.select(columns).to_pydict().values(), strict=True))


def _counted(topics: np.ndarray) -> list[tuple[int, int]]:
    return list(
        zip(*(each.tolist() for each in np.unique(topics, return_counts=True)), strict=True)
    )


def _edited_nodes(edited: "EditedRun") -> list[tuple[str, int]]:
    """Those that the user has named, made, or merged others into."""
    named = {(topic.level, topic.id) for topic in edited.amendments.topics if topic.by_user}
    stories = {t.node for edit in edited.edits for t in edit.targets if t.node[0] == "story"}
    return sorted(node for node in {*named, *stories, *edited.heirs.values()} if node[1] >= 0)


def _saved_columns(edited: "EditedRun") -> tuple[list[tuple[str, str | None]], dict[str, pa.Array]]:
    """The columns of the page's CSV, and the values of those that are in no shard and no names."""
    from amscluster.run.columns import columns_of

    saved = []
    packed: dict[str, pa.Array] = {}
    for column in columns_of("page"):
        name = column.name
        if not column.names_of and name not in FIELDS:
            if (values := column.all_values(edited)) is None:
                continue
            packed[name] = values
        saved.append((name, column.names_of))
    return saved, packed


def _stories(edited: "EditedRun", overview: Overview, first: int) -> pa.Table:
    """The page names any other story after one of its reports, once it has loaded that."""
    stories, told = edited.at("story"), edited.placed["story"].to_numpy()[first:]
    update, rising = overview["update"], overview["rising"]
    risers = [each for each in (rising["risers"] if rising else []) if each["level"] == "story"]
    announced = [each["id"] for each in (*risers, *(update["stories"] if update else []))]
    ids = stories["id"].to_numpy()
    sizes = np.bincount(told + 1, minlength=ids.max(initial=0) + 2)[ids + 1]
    order = np.lexsort((-sizes, ~np.isin(ids, announced)))
    return stories.take(order[:NAMED_STORIES])


def _within_topic(typicality: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Ranks from 0 to 255 in each topic, so that no topic's documents all precede another's."""
    order = np.lexsort((typicality, topics))
    _, starts, sizes = np.unique(topics[order], return_index=True, return_counts=True)
    ranks = np.empty(len(order), np.uint8)
    ranks[order] = 255 * (np.arange(len(order)) + 1 - starts.repeat(sizes)) // sizes.repeat(sizes)
    return ranks


def _packed(values: pa.Array | pa.ChunkedArray) -> Packed:
    kind, labels = values.type, []
    meaning: Any = "truth" if pa.types.is_boolean(kind) else "number"
    if pa.types.is_floating(kind):
        meaning, values = "hundredths", pc.round(pc.multiply(values, 100))
    elif pa.types.is_date(kind):
        meaning = "day"
    elif pa.types.is_time(kind):
        meaning, values = "second", values.cast(pa.time32("s"), safe=False)
    elif is_text(kind):
        distinct = values.unique().drop_null()
        meaning, values = "label", pc.index_in(values, distinct)
        labels = [clip(without_secrets(label), _LABEL_LENGTH) for label in distinct.to_pylist()]
    numbers = np.asarray(values.cast(pa.int32(), safe=False).fill_null(_MISSING))
    is_small = numbers.min(initial=0) >= 0 and numbers.max(initial=0) < 2**8
    data = zlib.compress(numbers.astype(np.uint8 if is_small else "<i4").tobytes(), 1)
    array: Any = "Uint8Array" if is_small else "Int32Array"
    return {"meaning": meaning, "array": array, "data": b64encode(data).decode(), "labels": labels}
