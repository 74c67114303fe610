"""The catalogue: what the page knows of a run besides its overview.

It holds the tree of topics, and where each document is in it. Every update and edit rewrites it,
so it is kept small.
"""

import json
import zlib
from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from amscluster.run.results.overview import Overview, first_reported
from amscluster.run.results.timeline import days_of, usual_span
from amscluster.run.results.tree_table import NO_CLUSTER

if TYPE_CHECKING:  # a job that only reads the catalogue does not wait for SciPy
    from amscluster.run.results.edited_run import EditedRun

TEXTS_FOLDER = "report"
CATALOGUE_FILE = f"{TEXTS_FOLDER}/catalogue.json"
NAMED_STORIES = 10_000
_NO_DAY = -(2**31)
_KEYWORDS = 10


class Shard(TypedDict):
    file: str
    first: int  # row of the run
    count: int
    digest: str  # the start of its content's SHA-256


class Subtopic(TypedDict):
    id: int
    parent: int
    name: str
    keywords: list[str]
    size: int


class Catalogue(TypedDict):
    first: int  # the row from which documents are covered; 0 below the limit
    count: int
    latest: int | None  # the first row of the latest update
    dates: list[str]  # the first and the last, leaving out slips; empty without dates
    reprints: int
    unfit: int
    arrivals: list[tuple[int, int]]  # each topic, and its documents in the latest update
    subtopics: list[Subtopic]
    stories: list[tuple[int, str, int]]  # id, headline and size; the most wanted first
    # Little-endian arrays, deflated and in base 64: each one's type in JavaScript, and its bytes.
    columns: dict[str, tuple[str, str]]
    shards: list[Shard]


def read_catalogue(folder: Path) -> Catalogue:
    return json.loads((folder / CATALOGUE_FILE).read_bytes())


def catalogue_of(edited: "EditedRun", overview: Overview, shards: list[Shard]) -> Catalogue:
    placed, run = edited.placed, edited.run
    first = first_reported(len(placed))
    topics, days = placed["cluster"].to_numpy(), days_of(placed)
    unfit = ~placed["fits"].to_numpy() & (topics != NO_CLUSTER)
    behind = np.arange(len(placed)) - placed["original"].to_numpy()
    latest = int(run.starts[-2]) if run.parts[-1].number else None
    arrivals = np.unique(topics[latest:] if latest else topics[:0], return_counts=True)
    dated = days[~np.isnat(days)]
    columns = {
        "topic": topics.astype("<i4"),
        "subtopic": placed["subtopic"].to_numpy().astype("<i4"),
        "story": placed["story"].to_numpy().astype("<i4"),
        "day": np.where(np.isnat(days), _NO_DAY, days.astype(np.int64)).astype("<i4"),
        "behind": behind.astype("<i4"),  # how many rows back the document that it reprints is
        "unfit": unfit.astype(np.uint8),
        "confidence": (100 * placed["confidence"].to_numpy()).round().astype(np.uint8),
    }
    columns = {name: values[first:] for name, values in columns.items()}
    columns["typicality"] = _within_topic(placed["typicality"].to_numpy()[first:], topics[first:])
    parents = edited.at("story")["parent"].fill_null(NO_CLUSTER)
    columns["storyParent"] = parents.to_numpy().astype("<i4")
    subtopics = edited.at("subtopic").select(["id", "parent", "name", "keywords", "size"])
    return {
        "first": first,
        "count": len(placed) - first,
        "latest": latest,
        "dates": [str(day) for day in usual_span(dated)] if len(dated) else [],
        "reprints": int(np.count_nonzero(behind)),
        "unfit": int(unfit.sum()),
        "arrivals": list(zip(*(each.tolist() for each in arrivals), strict=True)),
        "subtopics": [
            each | {"keywords": each["keywords"][:_KEYWORDS]} for each in subtopics.to_pylist()
        ],
        "stories": _stories(edited, overview, first),
        "columns": {name: _packed(values) for name, values in columns.items()},
        "shards": shards,
    }


def _stories(edited: "EditedRun", overview: Overview, first: int) -> list[tuple[int, str, int]]:
    """The page names any other story after one of its reports, once it has loaded that."""
    stories, told = edited.at("story"), edited.placed["story"].to_numpy()[first:]
    update, rising = overview["update"], overview["rising"]
    risers = [each for each in (rising["risers"] if rising else []) if each["level"] == "story"]
    announced = [each["id"] for each in (*risers, *(update["stories"] if update else []))]
    sizes = np.bincount(told + 1, minlength=len(stories) + 1)[1:]
    order = np.lexsort((-sizes, ~np.isin(stories["id"].to_numpy(), announced)))
    named = stories.select(["id", "name", "size"]).take(order[:NAMED_STORIES])
    return list(zip(*named.to_pydict().values(), strict=True))


def _within_topic(typicality: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Ranks from 0 to 255 in each topic, so that no topic's documents all precede another's."""
    order = np.lexsort((typicality, topics))
    _, starts, sizes = np.unique(topics[order], return_index=True, return_counts=True)
    ranks = np.empty(len(order), np.uint8)
    ranks[order] = 255 * (np.arange(len(order)) + 1 - starts.repeat(sizes)) // sizes.repeat(sizes)
    return ranks


def _packed(values: np.ndarray) -> tuple[str, str]:
    kind = "Int32Array" if values.itemsize == 4 else "Uint8Array"
    return kind, b64encode(zlib.compress(values.tobytes(), 1)).decode()
