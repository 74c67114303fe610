"""The daily job on half a year of `broadcast`: January is fitted, and each later day is an update.

quality_daily.py agree [N]   the command against the workflow, which is run every N days
quality_daily.py window      the folder's size and an update's time, keeping 90 days
"""

import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median

import pandas as pd
from timing import data_folder

from amscluster.cli.main import main as command

PLACES = ["id", "cluster", "cluster_name", "subtopic", "subtopic_name", "story", "confidence"]
KEPT_DAYS = 90


def amscluster(*arguments: object) -> float:
    """The processor seconds that a command takes, without the interpreter's start."""
    start = time.process_time()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        command([*map(str, arguments)])
    return time.process_time() - start


def days(folder: Path) -> Iterator[tuple[str, Path]]:
    """Fit January into `topics`, and then give each later day with its file."""
    news = pd.read_parquet(data_folder() / "stories/broadcast.parquet").sort_values(["date", "id"])
    news[news.date < "2024-02"].to_csv(folder / "january.csv", index=False)
    amscluster("cluster", folder / "january.csv", "--out", folder / "topics")
    (folder / "inbox").mkdir()
    for day, rows in news[news.date >= "2024-02"].groupby("date"):
        rows.to_csv(folder / f"inbox/{day}.csv", index=False)
        yield str(day), folder / f"inbox/{day}.csv"


def agree(folder: Path, every: int) -> None:
    (folder / "config.yaml").write_text("source: january.csv\nupdates: [inbox/*.csv]\n")

    def workflow() -> None:
        run = [sys.executable, "-m", "amscluster", "run", "cluster_report", "--cores", "1"]
        subprocess.run(run, cwd=folder, check=True, capture_output=True)
        for file in (folder / "inbox").iterdir():
            file.unlink()

    for number, (_, file) in enumerate(days(folder), 1):
        amscluster("update", folder / "topics", file)
        if number % every == 0:
            workflow()
    workflow()
    ours, theirs = (
        pd.read_parquet(folder / out / "assignments.parquet", columns=PLACES)
        for out in ("topics", "results/january/clusters")
    )
    pd.testing.assert_frame_equal(ours, theirs)
    print(f"After {number} updates, all {len(ours):,} assignments are the same.")


def window(folder: Path) -> None:
    out, seconds = folder / "topics", []
    print("| Day | Documents | Files | MB | Update, median CPU s | Remove, CPU s |")
    for number, (day, file) in enumerate(days(folder), 1):
        seconds.append(amscluster("update", out, file))
        first = pd.Timestamp(day) - pd.Timedelta(days=KEPT_DAYS - 1)
        removing = amscluster("remove", out, "--before", first.date()) if number > 55 else 0
        if number % 15 == 0:
            sizes = [path.stat().st_size for path in out.rglob("*") if path.is_file()]
            count = len(pd.read_parquet(out / "assignments.parquet"))
            figures = f"{sum(sizes) / 1e6:.1f} | {median(seconds[-15:]):.2f} | {removing:.2f}"
            print(f"| {day} | {count:,} | {len(sizes)} | {figures} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if sys.argv[1] == "agree":
            agree(Path(name), int(sys.argv[2]) if sys.argv[2:] else 1)
        else:
            window(Path(name))
