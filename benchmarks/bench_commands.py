"""amscluster cluster against the recipe and BERTopic, and what starting up costs."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from processes import command, corpus, in_turn, nmi_note, peer
from timing import Row, paired

_CORPORA = {"sogou5": 5, "sogou9": 9, "news6": 6, "bbc5": 5, "headlines10": 10}
_TARGETS = {"sogou5": "2×", "sogou9": "3×"}


def rows() -> Iterator[Row]:
    starts = (["-m", "amscluster", "--help"], ["-c", ""])
    quietly = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    times = paired(*(partial(quietly, [sys.executable, *start]) for start in starts))
    yield Row("`amscluster --help`", "a bare interpreter", *times, "within 0.2 s")

    small = partial(command, "cluster", corpus("sogou5"))
    small()  # fills the usual cache
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (small(env={"NUMBA_CACHE_DIR": cache}) for _ in range(2))
    yield Row("the first `cluster`", "a warm run", cold.seconds, warm.seconds, "at most 20 s more")

    ours, theirs = small(), peer("bertopic", corpus("sogou5"))
    yield Row(
        "`cluster`, no K, sogou5",
        "BERTopic",
        *(ours.seconds, theirs.seconds, "15×", ours.peak_mb, nmi_note(ours, theirs)),
    )
    for name, k in _CORPORA.items():
        ours, theirs = in_turn(
            partial(command, "cluster", corpus(name), "--n-clusters", k),
            partial(peer, "recipe", corpus(name)),
            rounds=1 if name == "sogou9" else 3,
        )
        yield Row(
            f"`cluster`, K given, {name}",
            "the recipe",
            *(ours.seconds, theirs.seconds, _TARGETS.get(name, ""), ours.peak_mb),
            nmi_note(ours, theirs),
        )
