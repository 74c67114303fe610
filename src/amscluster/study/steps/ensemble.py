"""The ensemble of one selector and size: each metric's runs, AMS's choice, and the scores."""

from pathlib import Path

import numpy as np

from amscluster.study.judging import Cell, Ensemble
from amscluster.util.parquet_files import read_ids, write_table


def run(cell: Cell, clusterings: list[Path], ams: Path, scores: Path) -> None:
    ensemble, ids = Ensemble(cell), read_ids(cell.classes)
    for metric, path in zip(cell.metrics, clusterings, strict=True):
        members = ensemble.of_metric(metric)
        columns = {f"run{number}": ensemble.partitions[n] for number, n in enumerate(members)}
        write_table(path, {"id": ids, **columns}, runs=[ensemble.runs[n] for n in members])
    chosen = ensemble.partitions[ensemble.chosen].astype(np.int32)
    write_table(ams, {"id": ids, "cluster": chosen}, **ensemble.runs[ensemble.chosen])
    ensemble.write_scores(scores)
