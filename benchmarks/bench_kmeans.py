"""MetricKMeans beside scikit-learn and faiss, its metrics beside each other, and compilation."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import faiss
import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits
from timing import Row, paired, run_process

from amscluster.cluster.estimators import MetricKMeans
from amscluster.util.parallel import thread_count

SIZES = {1_500: 5, 20_000: 10, 200_000: 10}  # rows: clusters
MAX_ITER = 50
METRIC_TARGETS = {"cosine": 1.3, "correlation": 1.3, "cityblock": 3}
FIRST_RUN = """
import numpy as np
from amscluster.cluster.kmeans import assign, kmeans_runs
from amscluster.cluster.metrics import METRICS
points = np.random.default_rng(0).random((100, 20), np.float32)
for metric in METRICS:
    assign(points, kmeans_runs(points, 5, metric, [0])[0].centres, metric)
"""


def rows() -> list[Row]:
    table = []
    for threads in sorted({1, thread_count()}):
        with limited_to(threads):
            table.append(many_runs(threads))
            table += [one_run(n, k, threads) for n, k in SIZES.items()]
    with limited_to(1):
        table += [row for n, k in SIZES.items() for row in other_metrics(n, k)]
    return [*table, compilation()]


@contextmanager
def limited_to(threads: int) -> Iterator[None]:
    with threadpool_limits(threads), patch.dict(os.environ, OMP_NUM_THREADS=str(threads)):
        yield


def overlapping_blobs(n: int, k: int) -> np.ndarray:
    return make_blobs(n, 20, centers=k, cluster_std=12, random_state=1)[0].astype(np.float32)


def many_runs(threads: int) -> Row:
    points = overlapping_blobs(1_500, 5)
    ours, theirs = paired(
        partial(MetricKMeans(5, n_init=200, random_state=0).fit, points),
        partial(KMeans(5, n_init=200, random_state=0).fit, points),
        rounds=3,
    )
    name = f"MetricKMeans, 200 runs on 1,500 × 20, {threads} thread(s)"
    return Row(name, "scikit-learn", ours, theirs, "2×")


def one_run(n: int, k: int, threads: int) -> Row:
    """The same starts and the same number of iterations; faiss is kept from sampling."""
    points = overlapping_blobs(n, k)
    starts = points[:k].copy()
    model = MetricKMeans(k, init=starts, max_iter=MAX_ITER).fit(points)
    peer = partial(KMeans, k, init=starts, n_init=1, tol=0, max_iter=MAX_ITER)
    index = faiss.Kmeans(20, k, niter=model.n_iter_, max_points_per_centroid=n)

    def with_faiss() -> None:
        index.train(points, init_centroids=starts)
        index.assign(points)

    peers = {
        "scikit-learn": partial(peer().fit, points),
        "scikit-learn (Elkan)": partial(peer(algorithm="elkan").fit, points),
        "faiss": with_faiss,
    }
    ours, *times = paired(partial(model.fit, points), *peers.values(), rounds=rounds_for(n))
    theirs, fastest = min(zip(times, peers, strict=True))
    name = f"MetricKMeans, one run on {n:,} × 20, K = {k}, {threads} thread(s)"
    return Row(name, fastest, ours, theirs, "2×", note=f"{model.n_iter_} iterations")


def other_metrics(n: int, k: int) -> list[Row]:
    """Whole fits of equally many iterations: normalising rows and sorting columns count."""
    points = np.random.default_rng(0).standard_normal((n, 20), np.float32)  # slow to converge
    models = [
        MetricKMeans(k, metric, init=points[:k], max_iter=MAX_ITER)
        for metric in ("euclidean", *METRIC_TARGETS)
    ]
    iterations = min(model.fit(points).n_iter_ for model in models)
    fits = [partial(model.set_params(max_iter=iterations).fit, points) for model in models]
    euclidean, *others = paired(*fits, rounds=rounds_for(n))
    return [
        Row(
            f"MetricKMeans, {metric}, {iterations} iterations on {n:,} × 20",
            "our Euclidean",
            time,
            euclidean,
            f"within {target}×",
        )
        for (metric, target), time in zip(METRIC_TARGETS.items(), others, strict=True)
    ]


def rounds_for(n: int) -> int:
    return 3 if n > 100_000 else 15


def compilation() -> Row:
    with tempfile.TemporaryDirectory() as cache:
        command, env = [sys.executable, "-c", FIRST_RUN], {"NUMBA_CACHE_DIR": cache}
        cold, warm = (run_process(command, env=env).seconds for _ in range(2))
    return Row(
        "k-means, the first run's compilation", "a warm run", cold, warm, "at most 10 s more"
    )
