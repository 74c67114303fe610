"""Choose the number of clusters."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from amscluster.cluster.k_sweep import cluster_means, sweep
from amscluster.cluster.metrics import prepare
from amscluster.cluster.silhouette import mean_silhouettes

DEFAULT = "calinski_harabasz"


@dataclass(frozen=True)
class KChoice:
    k: int
    clear: bool
    runners_up: list[int]
    candidates: np.ndarray
    curves: dict[str, np.ndarray]
    rule: str

    @property
    def scores(self) -> np.ndarray:
        return self.curves[self.rule]


def choose_k(
    X: Any,
    random_state: int = 0,
    *,
    metric: str = "euclidean",
    rule: str = DEFAULT,
    k_min: int = 2,
    k_max: int | None = None,
) -> KChoice:
    rows = prepare(X, metric)
    rows = rows[np.random.default_rng(random_state).permutation(len(rows))[:10_000]]
    k_max = min(k_max or max(k_min, min(math.isqrt(len(rows)), 60)), len(rows))
    solutions = sweep(rows, k_max, metric, random_state)[k_min - 1 :]
    ks = np.arange(k_min, k_max + 1)
    silhouette = mean_silhouettes(rows, [s.labels for s in solutions], metric, random_state)
    within = np.array(
        [
            ((rows - cluster_means(rows, s.labels, k)[0][s.labels]) ** 2).sum()
            for k, s in zip(ks, solutions, strict=True)
        ]
    )
    total = ((rows - rows.mean(axis=0)) ** 2).sum()
    steps = np.abs(np.diff(silhouette, prepend=silhouette[0]))
    curves = {
        "silhouette": silhouette,
        "change_rate": steps / (steps.sum() + 1e-12),
        "calinski_harabasz": (total - within) / (ks - 1) / (within + 1e-12) * (len(rows) - ks),
    }
    ranked = ks[np.argsort(-curves[rule], kind="stable")].tolist()
    return KChoice(ranked[0], bool(silhouette.max() > 0.5), ranked[1:4], ks, curves, rule)
