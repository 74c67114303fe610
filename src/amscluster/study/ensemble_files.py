"""The files that an ensemble is judged from: an embedding's points, and the runs' shared pairs.

The points' file has an id and then a column for each axis. The pairs' file holds, for each two
runs, how many pairs of documents both put together.
"""

from pathlib import Path

import numpy as np

from amscluster.util.parquet_files import read_columns, read_facts, read_table, write_table


def read_points(path: Path) -> np.ndarray:
    columns = read_table(path).drop_columns("id").columns
    return np.column_stack([column.to_numpy() for column in columns])


def write_pairs(path: Path, runs: list[str], shared: np.ndarray) -> None:
    # In one column: a column for each run takes ten times as long to read.
    write_table(path, {"shared": shared.ravel()}, runs=runs)


def read_pairs(path: Path, runs: list[str]) -> np.ndarray:
    """The square of counts among some of the runs."""
    place_of = {run: place for place, run in enumerate(read_facts(path)["runs"])}
    places = [place_of[run] for run in runs]
    return read_columns(path)["shared"].reshape(len(place_of), -1)[np.ix_(places, places)]
