"""The documents of a finished run, or of one of its topics, to be clustered afresh."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.run import format1
from amscluster.run.store import Run
from amscluster.util.errors import InputError
from amscluster.util.parquet_files import read_table


def topic_documents(folder: Path, topic: int, moved_to: Path | None) -> Iterator[pa.Table]:
    is_old = format1.is_run(folder)
    documents = format1.documents(folder, moved_to) if is_old else Run.open(folder).documents()
    clusters = read_table(folder / "assignments.parquet", ["cluster"])["cluster"].to_numpy()
    if topic < 0 or topic not in clusters:
        held = ", ".join(map(str, np.unique(clusters[clusters >= 0])))
        raise InputError(f"{folder} has no cluster {topic}. It has {held}.")
    return chosen(documents, clusters == topic)


def chosen(tables: Iterator[pa.Table], wanted: np.ndarray) -> Iterator[pa.Table]:
    for table in tables:
        if wanted[: len(table)].any():
            yield table.filter(wanted[: len(table)])
        wanted = wanted[len(table) :]
