"""Choose the number of clusters, and say whether the data support the choice."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from amscluster.cluster import k_rules
from amscluster.cluster.checks import check_choice, check_counts, densified
from amscluster.cluster.k_names import DEFAULT_RULE, RULES
from amscluster.cluster.k_noise import beats_noise
from amscluster.cluster.k_sweep import sweep
from amscluster.cluster.metrics import ANGULAR, prepare
from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.util.errors import InputError

SAMPLE_ROWS = 10_000
USUAL_K_MAX = 60
_RUNNERS_UP = 3
_CLEAR_BEND = 1.25
_SHARP_BEND = 2.0
_SILHOUETTE_KEPT = 0.75  # of the best that fewer clusters reach
_FEW = 4  # a K up to this needs no evidence


@dataclass(frozen=True)
class KChoice:
    """The best of the `candidates` by one `rule`, which is `k`, and its `runners_up`.

    `clear` is False if the data show no clear K. `curves` has each rule's values for the
    candidates, and "cost" and "bend". `simplified` says that the elbow's was divided by K.
    """

    k: int
    clear: bool
    runners_up: list[int]
    candidates: np.ndarray
    curves: dict[str, np.ndarray]
    rule: str
    simplified: bool = False

    @property
    def scores(self) -> np.ndarray:
        """The chosen rule's curve; higher is better."""
        return self.curves[self.rule]

    def __repr__(self) -> str:
        verdict = "clear" if self.clear else "no clear K"
        return f"KChoice(k={self.k}, {verdict}, runners_up={self.runners_up}, rule={self.rule!r})"


def choose_k(
    X: Any,
    random_state: Any = 0,
    *,
    metric: str = "euclidean",
    rule: str = DEFAULT_RULE,
    k_min: int = 2,
    k_max: int | None = None,
) -> KChoice:
    """Search `k_min` to `k_max`, by default min(√n, 60), for the number of clusters in `X`'s rows.

    `metric` is "euclidean", "cityblock", "cosine" or "correlation", and columns are not scaled.
    `random_state` seeds the k-means runs and, above 10,000 rows, the sample.

    `rule` is "elbow" (the bend of the cost curve, weighted by Calinski-Harabasz), "silhouette",
    "calinski_harabasz", or Zhou and Zhao's "change_rate", which never answers k_min and takes
    its silhouettes from 30 runs at each K (under another rule, its curve is from one partition).
    Where the elbow peaks at a large K that is not clear, its curve is divided by K, to prefer few
    clusters. K never exceeds the distinct rows.
    """
    check_choice("rule", rule, RULES)
    check_counts(2, k_min=k_min)
    if k_max is not None:
        check_counts(k_min, k_max=k_max)
    points = _checked(X)
    rng = np.random.default_rng(random_state)
    seed = int(rng.integers(2**31))
    k_max = k_max or max(k_min, min(math.isqrt(len(points)), USUAL_K_MAX))
    if len(points) > SAMPLE_ROWS:
        points = points[rng.choice(len(points), SAMPLE_ROWS, replace=False)]
    rows = prepare(points, metric)
    # Rows that differ only in length reach the unit sphere a rounding error apart.
    distinct = len(np.unique(rows.round(5) if metric in ANGULAR else rows, axis=0))
    if distinct < k_min:
        raise InputError(
            f"Cannot look for {k_min} or more clusters: {distinct} of the {len(rows)} rows "
            f"searched are distinct under the {metric} metric."
        )

    candidates = np.arange(k_min, min(k_max, distinct) + 1)
    solutions = sweep(rows, min(k_max + k_rules.LOOK_AHEAD, distinct), metric, seed)
    costs = np.array([solution.cost for solution in solutions])
    solutions = [solutions[k - 1] for k in candidates]
    if rule == "change_rate":
        silhouettes = k_rules.averaged_silhouettes(rows, candidates, metric, seed)
    else:
        silhouettes = mean_silhouettes(rows, [each.labels for each in solutions], metric, seed)
    variance_ratios = k_rules.calinski_harabasz(rows, solutions)
    bends = k_rules.bends(costs)[candidates - 2]
    curves = {
        "elbow": bends * np.sqrt(variance_ratios),
        "silhouette": silhouettes,
        "calinski_harabasz": variance_ratios,
        "change_rate": k_rules.change_rates(silhouettes),
        "cost": costs[candidates - 1],
        "bend": bends,
    }

    def ranked() -> tuple[int, bool, list[int]]:
        k, *others = candidates[np.argsort(-curves[rule], kind="stable")].tolist()
        clear = _is_a_bend(curves, k - k_min) and beats_noise(rows, k, metric, rng)
        return k, clear, others[:_RUNNERS_UP]

    k, clear, runners_up = ranked()
    # In few or skewed columns Calinski-Harabasz rises with K, and any ripple far out would win.
    if simplified := rule == "elbow" and not clear and k > max(_FEW, k_min):
        curves[rule] = curves[rule] / candidates
        k, clear, runners_up = ranked()
    return KChoice(k, clear, runners_up, candidates, curves, rule, simplified)


def _is_a_bend(curves: dict[str, np.ndarray], place: int) -> bool:
    """Cutting up a long tail bends the cost a little too, but ruins the silhouette."""
    bend, silhouettes = curves["bend"][place], curves["silhouette"][: place + 1]
    is_kept = silhouettes[-1] >= _SILHOUETTE_KEPT * silhouettes.max()
    return bool(bend >= (_CLEAR_BEND if is_kept else _SHARP_BEND))


def _checked(X: Any) -> np.ndarray:
    points = densified(X) if sparse.issparse(X) else np.asarray(X)
    if points.ndim != 2 or not points.size:
        raise InputError(f"X must be rows by columns, but its shape is {points.shape}.")
    if points.dtype != np.float32:
        points = points.astype(np.float64, copy=False)
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0]
        raise InputError(f"X[{row}, {column}] is {points[row, column]}: drop or fill that value.")
    return points
