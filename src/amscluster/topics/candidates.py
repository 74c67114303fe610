"""Candidate trees, each built up from communities in one view and metric, and where to cut them."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from amscluster.cluster.communities import communities
from amscluster.cluster.groups import means, renumbered, without_strays
from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.merging import MAX_GROUPS, Merges, merge
from amscluster.cluster.metrics import METRICS
from amscluster.topics.views import joined
from amscluster.util.parallel import map_threads

_RESOLUTIONS = 3.0, 7.0  # from the first run to the last; lower below _FULL_SIZE documents
_FULL_SIZE = 1000
_KMEANS_STEPS = 3
_SIZE_POWER = 0.25
# Two clusters stay apart if merging them would cost more than this: two of 200 documents merge
# above a cosine of 0.29, and two of 1,000 above 0.53. A small corpus has a lower price.
_PRICE, _PRICE_SIZE, _PRICE_POWER = 2.24, 1500, 0.2
_MAX_AUTO_TOPICS = 60
_RUNNERS_UP = 3
_CLEAR_SHARE = 2 / 3  # of the runs, that would choose the same number alone


@dataclass(frozen=True)
class Candidate:
    view: str
    metric: str
    groups: np.ndarray  # each document's
    merges: Merges

    def labels(self, n_topics: int) -> np.ndarray:
        return self.merges.cut(n_topics)[self.groups]


def candidates(
    points: dict[str, np.ndarray], graph: sparse.csr_array, n_groups: int, seed: int
) -> list[Candidate]:
    """`n_groups` is the fewest that a tree may start from."""
    kinds, together = list(product(METRICS, points)), joined(points)
    scale = min(1, np.sqrt(len(together) / _FULL_SIZE))
    resolutions = np.maximum(scale * np.geomspace(*_RESOLUTIONS, len(kinds)), 1)

    def run(number: int) -> Candidate:
        metric, view = kinds[number]
        groups = communities(graph, resolutions[number], np.random.default_rng([seed, number]))
        groups = without_strays(together, groups, 1, MAX_GROUPS)
        count = max(groups.max() + 1, n_groups)
        start = means(points[view], groups) if count == groups.max() + 1 else "k-means++"
        tidied = kmeans_runs(
            points[view], count, metric, [(seed, number)], init=start, max_iter=_KMEANS_STEPS
        )
        groups = renumbered(tidied[0].labels)
        centres = means(together, groups)
        merges = merge(centres @ centres.T, np.bincount(groups), _SIZE_POWER)
        return Candidate(view, metric, groups, merges)

    return map_threads(run, range(len(kinds)))


def choose_cut(runs: list[Candidate], count: int | None) -> tuple[int, dict[str, Any]]:
    """The best number of topics, or `count`, and the curve: merges' costs saved, less prices."""
    most = min(_MAX_AUTO_TOPICS, *(len(run.merges.costs) + 1 for run in runs))
    price = _PRICE * np.clip((len(runs[0].groups) / _PRICE_SIZE) ** _PRICE_POWER, 0.5, 1)
    gains = np.array([run.merges.costs[::-1][: most - 1] / price - 1 for run in runs])
    curves = np.cumsum(np.pad(gains, ((0, 0), (1, 0))), axis=1)
    scores = curves.mean(axis=0)
    ranked = (np.argsort(-scores, kind="stable") + 1).tolist()
    count = count or ranked[0]
    agreed = np.mean(curves.argmax(axis=1) + 1 == count) >= _CLEAR_SHARE
    shown = min(most, max(12, 2 * ranked[0]))
    return count, {
        "candidates": list(range(1, shown + 1)),
        "scores": scores[:shown].round(4).tolist(),
        "runners_up": [k for k in ranked if k != count][:_RUNNERS_UP],
        "clear": bool(agreed),
    }
