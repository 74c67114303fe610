"""Gather the shards' assignments and stories as the first part of a run."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from amscluster.run.model_folder import load_options
from amscluster.run.pipeline import store_first_part
from amscluster.run.storage import FolderStorage
from amscluster.stories.windows import as_windows
from amscluster.util.parquet_files import read_table, read_tables


def run(corpus: Path, assigned: list[Path], store: Path, searched: Sequence[Path] = ()) -> None:
    dates = read_table(corpus, ["date"])["date"]
    store_first_part(
        FolderStorage(store, store),
        np.arange(len(dates)),
        dates,
        chain.from_iterable(map(read_tables, assigned)),
        load_options(store / "model"),
        searched=as_windows(chain.from_iterable(map(read_tables, searched))) if searched else None,
    )
