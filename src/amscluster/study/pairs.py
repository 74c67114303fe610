"""The file that holds, for each two runs, how many pairs of documents both put together."""

from pathlib import Path

import numpy as np

from amscluster.util.parquet_files import read_columns, read_facts, write_table


def write_pairs(path: Path, runs: list[str], shared: np.ndarray) -> None:
    # In one column: a column for each run takes ten times as long to read.
    write_table(path, {"shared": shared.ravel()}, runs=runs)


def read_pairs(path: Path, runs: list[str]) -> np.ndarray:
    """The square of counts among some of the runs."""
    place_of = {run: place for place, run in enumerate(read_facts(path)["runs"])}
    places = [place_of[run] for run in runs]
    return read_columns(path)["shared"].reshape(len(place_of), -1)[np.ix_(places, places)]
