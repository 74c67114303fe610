"""to-label.csv: the documents whose labels would teach the most, for the user to fill in."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import EXCERPT_LENGTH
from amscluster.run.results.quoting import excerpt, readable, readable_column, shareable_column
from amscluster.topics.summary import GIVEN
from amscluster.util.errors import InputError
from amscluster.util.spreadsheet import write_csv

_EACH_TOPIC, _USUAL = 5, (20, 100)  # the length of a list that the user has not set
_MOST = 1000


def rows_to_label(
    edited: EditedRun, count: int | None = None, left_out: Sequence[int] = ()
) -> np.ndarray:
    """Typical documents until the user has placed any or given categories; then doubtful ones."""
    from amscluster.run.learning import rows_worth_labelling  # it needs Numba

    if count is not None and not 1 <= count <= _MOST:
        raise InputError(f"The count must be from 1 to {_MOST:,}, not {count}.")
    placed, topics = edited.placed, edited.amendments.at("topic")
    confidence = placed["confidence"].to_numpy()
    is_labelled = placed["corrected"].to_numpy() | (confidence >= GIVEN)
    is_taught = is_labelled.any() or any(t.by_user for t in edited.run.found.topics)
    count = count or int(np.clip(_EACH_TOPIC * len(topics), *_USUAL))
    skipped = is_labelled | placed["hidden"].to_numpy()
    skipped[[*left_out]] = True
    return rows_worth_labelling(edited.run, confidence if is_taught else None, skipped, count)


def write_to_label(edited: EditedRun, path: Path, count: int | None = None) -> int:
    """Write the list, and return its length. The column `topic` is left empty for the user."""
    rows = rows_to_label(edited, count)
    documents = edited.run.take("documents", rows, ["id", "title", "text"])
    kept = edited.run.take("assigned", rows, ["opening", "notice"]).to_pylist()
    openings = [
        excerpt(readable(text), each["opening"] if each["notice"] else None, 2 * EXCERPT_LENGTH)
        for text, each in zip(documents["text"].to_pylist(), kept, strict=True)
    ]
    columns = {
        "id": shareable_column(documents["id"]),
        "topic": pa.nulls(len(rows), pa.string()),
        "suggested": edited.looked_up("topic", "name", edited.placed["cluster"].take(rows)),
        "title": readable_column(documents["title"]),
        "opening": pa.array(openings, pa.string()),
    }
    write_csv(pa.table(columns), path)
    return len(rows)
