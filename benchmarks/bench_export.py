"""amscluster export against pandas' to_excel of the same rows, each as a whole process."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from processes import corpus, in_turn
from timing import Row, run_process

# A sheet for each topic, unformatted. openpyxl, pandas' other engine, refuses control characters.
_PANDAS = """
import sys
import pandas as pd

run, out = sys.argv[1:]
table = pd.read_parquet(f"{run}/assignments.parquet")
table["text"] = pd.read_parquet(f"{run}/documents", columns=["text"])["text"].str[:32767]
with pd.ExcelWriter(out, engine="xlsxwriter") as writer:
    for topic, rows in table.groupby("cluster"):
        rows = rows.drop(columns=["cluster", "cluster_name", "subtopic"])
        rows.to_excel(writer, sheet_name=str(topic), index=False)
"""


def rows() -> Iterator[Row]:
    amscluster = sys.executable, "-m", "amscluster"
    with tempfile.TemporaryDirectory() as scratch:
        run, first, second = (Path(scratch, name) for name in ("run", "ours.xlsx", "theirs.xlsx"))
        run_process([*amscluster, "cluster", corpus("sogou9"), "--out", run])
        ours, theirs = in_turn(
            partial(run_process, [*amscluster, "export", run, "--out", first]),
            partial(run_process, [sys.executable, "-c", _PANDAS, run, second]),
            rounds=5,
        )
        sizes = (f"{path.stat().st_size / 1e6:.0f} MB" for path in (first, second))
        yield Row(
            "`export`, sogou9",
            "pandas' `to_excel` with XlsxWriter",
            *(ours.seconds, theirs.seconds, "1×", ours.peak_mb, " against ".join(sizes)),
        )
