"""An updated run may hold the only copy of its documents, so a refit that lacks some saves them."""

import logging
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.run.model_folder import load_summary
from amscluster.run.selection import chosen
from amscluster.run.store import OWN, Run, updated_run
from amscluster.util.arrays import beside
from amscluster.util.parquet_files import write_tables


def set_aside(folder: Path, run: Run, model: Path) -> None:
    """`run` is about to replace the one in `folder`. The file is the user's from then on."""
    if not (earlier := updated_run(folder)):
        return
    held = earlier.digests(load_summary(folder / "model").seed)
    is_lost = ~np.isin(held, run.digests(load_summary(model).seed))
    if is_lost.any():
        path = next(p for n in count(1) if not (p := folder / f"left_out_{n}.parquet").exists())
        write_tables(path, map(_as_input, chosen(earlier.documents(), is_lost)))
        logging.getLogger("amscluster").warning(
            f"The earlier run had been updated, and {is_lost.sum():,} of its documents are not in "
            f"this one. They are now in {path}, which `amscluster update` can add again."
        )


def _as_input(documents: pa.Table) -> pa.Table:
    ours = [name for name in documents.column_names if not name.startswith(OWN)]
    theirs = [name for name in documents.column_names if name.removeprefix(OWN) not in ours]
    names = [name.removeprefix(OWN) for name in theirs]
    return beside(documents.select(ours), documents.select(theirs).rename_columns(names))
