"""The memory of a job that holds a window of the story search, which follows the corpus's dates."""

import math
import os
from functools import cache
from pathlib import Path
from typing import Any

_BASE, _IN_WINDOW, _IN_CORPUS = 1500, 0.004, 0.0001  # megabytes, and those for each document


def story_memory(wildcards: Any, input: Any, attempt: int) -> int:
    """Snakemake asks again once the corpus exists. It doubles at each retry."""
    # Snakemake knows a missing input by its name, which a Path would respell on Windows.
    written = os.stat(input.corpus).st_mtime_ns  # noqa: PTH116
    return _megabytes(str(input.corpus), written) << (attempt - 1)


@cache
def _megabytes(corpus: str, written: int) -> int:
    from amscluster.stories.days import day_numbers
    from amscluster.stories.windows import windows
    from amscluster.util.parquet_files import read_table

    days = day_numbers(read_table(Path(corpus), ["date"])["date"])
    largest = max(len(window.rows(days)) for window in windows(days))
    return math.ceil(_BASE + _IN_WINDOW * largest + _IN_CORPUS * len(days))
