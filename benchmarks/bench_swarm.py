"""SwarmKMeans beside scikit-learn and bkmeans, each restarted for twice its time on one thread."""

import csv
import itertools
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from bench_kmeans import limited_to
from bkmeans import BKMeans
from sklearn.cluster import KMeans
from timing import Row, data_folder, run_process

from amscluster.cluster.estimators import SwarmKMeans

SEEDS = 3
PEERS = {"scikit-learn": partial(KMeans, n_init=1), "bkmeans": BKMeans}
LARGE_FIT = """
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from amscluster import SwarmKMeans
points = make_blobs(100_000, 20, centers=50, cluster_std=5, random_state=0)[0]
print({}.fit(points).inertia_)
"""


@dataclass(frozen=True)
class Case:
    name: str
    points: np.ndarray
    k: int
    best_known: float | None = None


def public_cases() -> dict[str, list[Case]]:
    """The public tables, unscaled: all at their true K, and two at a K that is hard to optimise."""
    with (data_folder() / "best_sse.csv").open() as file:
        known = list(csv.DictReader(file))
    true_k = [
        Case(row["table"], read(row["table"]), int(row["k"]), float(row["sse"])) for row in known
    ]
    hard = [Case(name, read(name), k) for name in ("yeast", "statlog") for k in (30, 50)]
    return {"12 tables at the true K": true_k, "yeast and statlog at K = 30 and 50": hard}


def read(table: str) -> np.ndarray:
    cells = np.loadtxt(data_folder() / "tables" / f"{table}.csv", delimiter=",", skiprows=1)
    return np.ascontiguousarray(cells[:, :-1])


def restarted(cost_of: Callable[[int], float], seed: int, seconds: float) -> tuple[float, float]:
    """The least cost of restarts, and their CPU time. The one under way at the limit counts."""
    start, best = time.process_time(), np.inf
    for attempt in itertools.count(seed * 100_000):
        best = min(best, cost_of(attempt))
        if (spent := time.process_time() - start) >= seconds:
            break
    return best, spent


def fitted_cost(kind: Callable[..., KMeans], case: Case, seed: int) -> float:
    return kind(n_clusters=case.k, random_state=seed).fit(case.points).inertia_


def rows() -> list[Row]:
    with limited_to(1):
        table = [row for group in public_cases().items() for row in equal_time(*group)]
    return [*table, large_input()]


def equal_time(group: str, cases: list[Case]) -> list[Row]:
    for kind in SwarmKMeans, *PEERS.values():  # loading is not fitting
        fitted_cost(kind, cases[0], 0)
    results: dict[str, list[tuple[float, float, float]]] = {name: [] for name in PEERS}
    for case, seed in itertools.product(cases, range(SEEDS)):
        cost, seconds = restarted(partial(fitted_cost, SwarmKMeans, case), seed, 0)
        for name, kind in PEERS.items():
            their_cost, spent = restarted(partial(fitted_cost, kind, case), seed, 2 * seconds)
            results[name].append((seconds, spent, their_cost / cost - 1))
    table = []
    for name, trials in results.items():
        ours, theirs, excess = np.mean(trials, axis=0)
        note = f"its cost is {excess:+.3%} on ours"
        table.append(
            Row(
                f"SwarmKMeans, {group}",
                f"{name}, restarted",
                ours,
                theirs,
                "no higher cost in half the time",
                note=note,
            )
        )
    return table


def large_input() -> Row:
    ours, theirs = (
        run_process([sys.executable, "-c", LARGE_FIT.format(model)])
        for model in ("SwarmKMeans(50, random_state=0)", "KMeans(50, n_init=10, random_state=0)")
    )
    note = f"its cost is {float(theirs.output) / float(ours.output) - 1:+.3%} on ours"
    name, against = "SwarmKMeans, 100,000 × 20, K = 50", "scikit-learn, 10 starts"
    return Row(name, against, ours.seconds, theirs.seconds, "under 1 GB", ours.peak_mb, note)
