"""From a run to its catalogue. It is rewritten by every update and edit, so it is kept small."""

import zlib
from base64 import b64encode

import numpy as np

from amscluster.report.catalogue import NAMED_STORIES, Catalogue, Shard
from amscluster.run.results.overview import Overview, first_reported
from amscluster.run.results.placement import Placement
from amscluster.run.results.timeline import days_of, usual_span
from amscluster.topics.summary import NO_CLUSTER

_NO_DAY = -(2**31)
_KEYWORDS = 10


def catalogue_of(placement: Placement, overview: Overview, shards: list[Shard]) -> Catalogue:
    placed, run = placement.placed, placement.run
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
    parents = placement.at("story")["parent"].fill_null(NO_CLUSTER)
    columns["storyParent"] = parents.to_numpy().astype("<i4")
    subtopics = placement.at("subtopic").select(["id", "parent", "name", "keywords", "size"])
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
        "stories": _stories(placement, overview, first),
        "columns": {name: _packed(values) for name, values in columns.items()},
        "shards": shards,
    }


def _stories(placement: Placement, overview: Overview, first: int) -> list[tuple[int, str, int]]:
    """The page names any other story after one of its reports, once it has loaded that."""
    stories, told = placement.at("story"), placement.placed["story"].to_numpy()[first:]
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
