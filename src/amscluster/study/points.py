"""An embedding's file: an id, and then a column for each axis."""

from pathlib import Path

import numpy as np

from amscluster.util.parquet_files import read_table


def read_points(path: Path) -> np.ndarray:
    columns = read_table(path).drop_columns("id").columns
    return np.column_stack([column.to_numpy() for column in columns])
