"""choose_k and `amscluster table`, beside what a scikit-learn user would write."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score
from timing import Row, data_folder, paired, run_process

from amscluster import choose_k

# The script's best settings: one start for each K, and a sampled silhouette. It writes no report.
PLAIN_SCRIPT = """
import math, sys
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

table = pd.read_csv(sys.argv[1])
points = table.drop(columns="label").to_numpy(float)

def silhouette(k):
    labels = KMeans(k, n_init=1, random_state=0).fit_predict(points)
    return silhouette_score(points, labels, sample_size=2000, random_state=0)

k = max(range(2, min(math.isqrt(len(points)), 60) + 1), key=silhouette)
table["cluster"] = KMeans(k, n_init=10, random_state=0).fit_predict(points)
table.to_csv(sys.argv[2])
"""


def rows() -> list[Row]:
    tables = data_folder() / "tables"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cells = np.column_stack(make_blobs(20_000, 20, centers=12, cluster_std=3, random_state=0))
        header = ",".join([*(f"x{at}" for at in range(20)), "label"])
        np.savetxt(folder / "20,000 × 20.csv", cells, "%.5g", ",", header=header, comments="")
        return [
            *_sweeps(tables / "a3.csv"),
            _command(tables / "iris.csv", folder, turns=3),
            _command(tables / "a3.csv", folder, turns=2),
            _command(folder / "20,000 × 20.csv", folder, turns=1),
        ]


def _sweeps(path: Path) -> list[Row]:
    points = np.loadtxt(path, delimiter=",", skiprows=1)[:, :-1]

    def sweep(sample_size: int | None) -> None:
        for k in range(2, 61):
            labels = KMeans(k, n_init=1, random_state=0).fit_predict(points)
            silhouette_score(points, labels, sample_size=sample_size, random_state=0)

    ours, sampled = paired(lambda: choose_k(points), lambda: sweep(2000), rounds=1)
    start = time.perf_counter()
    sweep(None)
    exact = time.perf_counter() - start
    name, rival = f"choose_k on {path.stem}", "scikit-learn's k-means and silhouette, K = 2 to 60"
    return [
        Row(name, rival, ours, exact, "3×"),
        Row(name, "the same, with silhouettes on 2,000 rows", ours, sampled),
    ]


def _command(path: Path, folder: Path, turns: int) -> Row:
    """The sweeps have warmed Numba's cache."""
    command = [Path(sys.executable).with_name("amscluster"), "table", path, "--out", folder / "out"]
    script = [sys.executable, "-c", PLAIN_SCRIPT, path, folder / "plain.csv"]
    runs = [(run_process(command), run_process(script)) for _ in range(turns)]
    ours, theirs = np.median([[each.seconds for each in turn] for turn in runs], axis=0)
    return Row(
        f"`amscluster table` on {path.stem}, K not given, with its report",
        "a pandas and scikit-learn script",
        ours,
        theirs,
        "2×",
        runs[0][0].peak_mb,
    )
