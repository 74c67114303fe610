"""ams_scores against the dense formula, and TextClusterer from Python."""

import sys
from collections.abc import Iterator

import numpy as np
import pyarrow.parquet as pq
from peers import dense_scores, recipe
from processes import corpus
from sklearn.datasets import make_blobs
from timing import Row, paired, run_process

from amscluster import AMS, TextClusterer, ams_scores

_MILLION = """
import time, numpy as np
from amscluster import ams_scores
runs = np.random.default_rng(0).integers(5, size=(200, 1_000_000), dtype=np.int32)
ams_scores(runs[:, :100])
for size in 100_000, 1_000_000:
    start = time.perf_counter()
    ams_scores(runs[:, :size])
    print(time.perf_counter() - start)
"""


def rows() -> Iterator[Row]:
    points = make_blobs(1500, 20, centers=8, cluster_std=8, random_state=0)[0]
    ensembles = {
        "k-means runs": AMS(5).fit(points).partitions_,
        "random labels": np.random.default_rng(0).integers(5, size=(200, 1500)),
    }
    for name, runs in ensembles.items():
        times = paired(lambda runs=runs: ams_scores(runs), lambda runs=runs: dense_scores(runs))
        yield Row(f"`ams_scores`, 200 × 1,500, {name}", "the dense form", *times, "50×")
    run = run_process([sys.executable, "-c", _MILLION])
    tenth, whole = map(float, run.output.split())
    name, note = "`ams_scores`, 200 × 1,000,000", "800 MB of it is the input"
    yield Row(name, "itself on 100,000", whole, tenth, "2 GB", run.peak_mb, note)

    path = corpus("news6")
    texts = pq.read_table(path)["text"].to_pylist()
    times = paired(lambda: TextClusterer(6).fit(texts), lambda: recipe(str(path)), rounds=1)
    yield Row("`TextClusterer.fit`, news6", "the recipe, both after imports", *times)
