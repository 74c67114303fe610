"""assignments.parquet and .csv: our columns and the input's own, a row for each document."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from amscluster.run.results.edited_run import EditedRun
from amscluster.run.store import OWN, Run
from amscluster.topics.summary import Topic
from amscluster.util.arrays import beside
from amscluster.util.atomic import atomic
from amscluster.util.spreadsheet import CsvWriter


def write_assignments(edited: EditedRun, folder: Path) -> None:
    run, placed, topics = edited.run, edited.placed, edited.amendments
    ours = {
        "cluster": placed["cluster"],
        "confidence": placed["confidence"].to_numpy().astype(np.float64).round(4),
        "cluster_name": _names(placed["cluster"], topics.at("topic")),
        "subtopic": placed["subtopic"],
        "subtopic_name": _names(placed["subtopic"], topics.at("subtopic")),
        "story": placed["story"],
    }
    if run.origin.kind == "predict":
        ours["fits"] = placed["fits"]
    tables = _rows(run, pa.table(ours))
    first = next(tables)
    with (
        atomic(folder / "assignments.parquet") as scratch,
        pq.ParquetWriter(scratch, first.schema) as parquet,
        CsvWriter(folder / "assignments.csv", first.schema) as csv,
    ):
        for table in chain([first], tables):
            parquet.write_table(table)
            csv.write(table)


def _rows(run: Run, ours: pa.Table) -> Iterator[pa.Table]:
    for table in run.documents(["id"]):
        theirs = table.drop_columns("id")
        theirs = theirs.rename_columns([name.removeprefix(OWN) for name in theirs.column_names])
        yield beside(ours[: len(table)].add_column(0, "id", table["id"]), theirs)
        ours = ours[len(table) :]


def _names(ids: pa.ChunkedArray, topics: list[Topic]) -> pa.Array:
    places = pc.index_in(ids, pa.array([topic.id for topic in topics], ids.type))
    return pa.array([topic.name for topic in topics], pa.string()).take(places)
