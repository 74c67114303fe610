"""Documents counted by story, by label, and by what was set aside."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.cluster.scores import table_ari, table_nmi
from amscluster.run.results.overview import Confusion, SetAside, Stories
from amscluster.util.urls import without_credentials

_MAX_LABELS = 2000  # more than this are not categories
_LARGEST_STORIES = 3
_NOTICES, _NOTICE_START = 6, 10


def story_summary(stories: pa.Table) -> Stories:
    sizes = stories["size"].to_numpy()
    largest = stories.take(np.argsort(-sizes, kind="stable")[:_LARGEST_STORIES]).to_pylist()
    return {
        "count": len(sizes),
        "documents": int(sizes.sum()),
        "largest": [(story["name"], story["size"]) for story in largest],
    }


def confusion(placed: pa.Table, topics: list[int]) -> Confusion | None:
    placed = placed.select(["label", "cluster"]).drop_null()
    coded = placed["label"].combine_chunks().dictionary_encode()
    if not 1 < len(coded.dictionary) <= _MAX_LABELS:
        return None
    labels, ranks = np.unique(coded.dictionary.to_numpy(False), return_inverse=True)
    # Empty documents are scored too: leaving them out would flatter us.
    table = crossed(ranks[coded.indices.to_numpy()], placed["cluster"].to_numpy(), topics)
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


def crossed(rows: np.ndarray, clusters: np.ndarray, topics: list[int]) -> np.ndarray:
    """A column for each topic's id, and a last one for no cluster."""
    table = np.zeros((rows.max() + 1, max(topics) + 2), np.int64)
    np.add.at(table, (rows, clusters), 1)
    return table
