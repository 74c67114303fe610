"""Synthetic corpora of up to a million articles. The files take 3 GB in the temp folder."""

import sys
import tempfile
from collections.abc import Iterator

from processes import command, corpus, fresh_workflow, peer
from synthetic import synthetic_corpus
from timing import Row, run_process


def rows() -> Iterator[Row]:
    small, large, huge = map(synthetic_corpus, (10_000, 100_000, 1_000_000))
    with tempfile.TemporaryDirectory() as model:
        run_process(
            [sys.executable, "-m", "amscluster", "cluster", corpus("sogou9"), "--out", model]
        )
        ours, bare = command("predict", model, large), peer("segment", large)
    yield Row(
        "`predict`, 100,000", "bare rjieba", ours.seconds, bare.seconds, "within 3×", ours.peak_mb
    )

    tenth, ours, bare = command("cluster", large), command("cluster", huge), peer("segment", huge)
    name = "`cluster`, 1,000,000"
    yield Row(name, "bare rjieba", ours.seconds, bare.seconds, "within 4×, 6 GB", ours.peak_mb)
    yield Row(name, "itself on 100,000", ours.seconds, tenth.seconds, "within 12×")

    tenth, ours = fresh_workflow(small), fresh_workflow(large)
    yield Row(
        "the workflow, 100,000",
        "itself on 10,000",
        *(ours.seconds, tenth.seconds, "within 12×, 4 GB a job", ours.peak_mb),
        f"largest job {ours.largest_mb:,.0f} MB",
    )
