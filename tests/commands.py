"""The command, run in this process, which spares a second of imports each time."""

import gc
import io
import logging
from contextlib import redirect_stderr, redirect_stdout

import pandas as pd

from amscluster.cli.main import main


def amscluster(*arguments, fails=False):
    """What it printed, with its message if it fails."""
    logger, printed, code = logging.getLogger("amscluster"), io.StringIO(), None
    handlers, thresholds = logger.handlers[:], gc.get_threshold()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            main([*map(str, arguments)])
    except SystemExit as error:
        code = error.code
    finally:
        logger.handlers[:] = handlers
        logging.getLogger("amscluster.reading").setLevel(logging.NOTSET)
        gc.unfreeze()
        gc.set_threshold(*thresholds)
    assert bool(code) == fails, (code, printed.getvalue())
    return f"{printed.getvalue()}{code or ''}"


def archived(folder, *columns):
    """These columns of every stored version of a run's documents, oldest first."""
    batches = sorted((folder / "archive").glob("[0-9]*.parquet"))
    return pd.concat(
        [pd.read_parquet(file, columns=[*columns]) for file in batches], ignore_index=True
    )


def files(folder):
    """All that a folder holds, but for its lock."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in paths}
