"""Choosing the number of clusters, K, and saying whether the data support the choice.

One sweep gives a k-means partition for every K. Each rule turns those into a curve, and picks its
highest point. That K is clear if the cost bends there, and it fits the data better than noise.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from amscluster.cluster.groups import means_and_sizes
from amscluster.cluster.kmeans import distances, kmeans_runs
from amscluster.cluster.kmeans_space import Solution
from amscluster.cluster.metrics import ANGULAR, densified, prepare
from amscluster.cluster.options import DEFAULT_RULE, RULES
from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.util.errors import InputError, check_choice, check_counts

SAMPLE_ROWS = 10_000
USUAL_K_MAX = 60
_RUNNERS_UP = 3
_CLEAR_BEND = 1.25
_SHARP_BEND = 2.0
_SILHOUETTE_KEPT = 0.75  # of the best that fewer clusters reach
_FEW = 4  # a K up to this needs no evidence

_OVERSHOOT = 3  # merging down from above the last K mends early splits that went wrong
_SPLIT_STEPS = 4

LOOK_AHEAD = 2  # the Ks beyond its own that a bend needs
PAPER_RUNS = 30
_TINY = 1e-12

_NOISE_ROWS = 2000
_NOISE_SETS = 12
_NOISE_STARTS = 3
_MAX_ITER = 30
_NOISE_DEVIATIONS = 4.5


@dataclass(frozen=True)
class KChoice:
    """The best of the `candidates` by one `rule`, which is `k`, and its `runners_up`.

    `clear` is False if the data show no clear K, and `doubts` then names the check that failed:
    "bend", "silhouette" or "noise". `curves` has each rule's values for the candidates, and "cost"
    and "bend". `simplified` says that the elbow's was divided by K.
    """

    k: int
    clear: bool
    runners_up: list[int]
    candidates: np.ndarray
    curves: dict[str, np.ndarray]
    rule: str
    simplified: bool = False
    doubts: tuple[str, ...] = ()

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
    solutions = sweep(rows, min(k_max + LOOK_AHEAD, distinct), metric, seed)
    costs = np.array([solution.cost for solution in solutions])
    solutions = [solutions[k - 1] for k in candidates]
    if rule == "change_rate":
        silhouettes = averaged_silhouettes(rows, candidates, metric, seed)
    else:
        silhouettes = mean_silhouettes(rows, [each.labels for each in solutions], metric, seed)
    variance_ratios = calinski_harabasz(rows, solutions)
    bent = bends(costs)[candidates - 2]
    curves = {
        "elbow": bent * np.sqrt(variance_ratios),
        "silhouette": silhouettes,
        "calinski_harabasz": variance_ratios,
        "change_rate": change_rates(silhouettes),
        "cost": costs[candidates - 1],
        "bend": bent,
    }

    def ranked() -> tuple[int, tuple[str, ...], list[int]]:
        k, *others = candidates[np.argsort(-curves[rule], kind="stable")].tolist()
        doubts = _doubts_of_bend(curves, k - k_min)
        if not doubts and not beats_noise(rows, k, metric, rng):
            doubts = ("noise",)
        return k, doubts, others[:_RUNNERS_UP]

    k, doubts, runners_up = ranked()
    # In few or skewed columns Calinski-Harabasz rises with K, and any ripple far out would win.
    if simplified := rule == "elbow" and bool(doubts) and k > max(_FEW, k_min):
        curves[rule] = curves[rule] / candidates
        k, doubts, runners_up = ranked()
    return KChoice(k, not doubts, runners_up, candidates, curves, rule, simplified, doubts)


def _doubts_of_bend(curves: dict[str, np.ndarray], place: int) -> tuple[str, ...]:
    """Which checks the bend of the cost curve fails at this place.

    Cutting up a long tail bends the cost a little too, but ruins the silhouette.
    """
    bend, silhouettes = curves["bend"][place], curves["silhouette"][: place + 1]
    is_kept = silhouettes[-1] >= _SILHOUETTE_KEPT * silhouettes.max()
    if not bend >= _CLEAR_BEND:
        return ("bend",)
    return () if is_kept or bend >= _SHARP_BEND else ("silhouette",)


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


def sweep(rows: np.ndarray, k_max: int, metric: str, seed: int) -> list[Solution]:
    """Solutions for K = 1, 2, ... k_max of prepared rows, at least k_max of them distinct.

    Going up, the cluster that gains most is split; coming down, the pair that loses least is
    merged. Each K keeps the cheaper of the two, which restarts rarely reach when K is large.
    """
    rng = np.random.default_rng(seed)

    def descend(centres: np.ndarray) -> Solution:
        return kmeans_runs(rows, len(centres), metric, [seed], init=centres, max_iter=_MAX_ITER)[0]

    best = [descend(rows[:1])]
    while len(best) < min(k_max + _OVERSHOOT, len(rows)):
        best.append(descend(_split(rows, best[-1], rng)))
    for index in range(len(best) - 2, 0, -1):
        best[index] = min(best[index], descend(_merge(best[index + 1])), key=lambda s: s.cost)
    return best[:k_max]


def _split(rows: np.ndarray, solution: Solution, rng: np.random.Generator) -> np.ndarray:
    """The solution's centres, with the one whose division by two-means gains most made two."""
    labels, k = solution.labels, len(solution.centres)
    middles = solution.centres
    axes = rng.standard_normal(middles.shape)
    for _ in range(_SPLIT_STEPS):
        along = np.einsum("ij,ij->i", rows, axes.take(labels, axis=0))
        beyond = along > np.einsum("ij,ij->i", middles, axes)[labels]
        halves, sizes = means_and_sizes(rows, 2 * labels + beyond, 2 * k)
        middles, axes = (halves[1::2] + halves[::2]) / 2, halves[1::2] - halves[::2]
    gains = _harmonic(sizes[::2], sizes[1::2]) * np.einsum("ij,ij->i", axes, axes)
    chosen = gains.argmax()
    return np.vstack([np.delete(solution.centres, chosen, 0), halves[2 * chosen : 2 * chosen + 2]])


def _merge(solution: Solution) -> np.ndarray:
    """The solution's centres, with the two whose merger costs least (Ward's criterion) made one."""
    centres = solution.centres
    sizes = np.bincount(solution.labels, minlength=len(centres))
    losses = _harmonic(sizes[:, None], sizes) * distances(centres, centres, "euclidean")
    np.fill_diagonal(losses, np.inf)
    pair = list(np.unravel_index(losses.argmin(), losses.shape))
    merged = np.average(centres[pair], axis=0, weights=np.maximum(sizes[pair], 1))
    return np.vstack([np.delete(centres, pair, 0), merged])


def _harmonic(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The factor ab / (a + b) for two groups' sizes.

    Times the squared gap between their means, it is what merging them adds to the sum of squares.
    """
    return a * b / np.maximum(a + b, 1)


def calinski_harabasz(rows: np.ndarray, solutions: list[Solution]) -> np.ndarray:
    """Scatter between clusters over scatter within them, each by its degrees of freedom."""
    rows = rows - rows.mean(axis=0, dtype=np.float64)
    total = np.vdot(rows, rows)
    ks = np.array([len(solution.centres) for solution in solutions])
    between = np.empty(len(ks))
    for index, solution in enumerate(solutions):
        means, sizes = means_and_sizes(rows, solution.labels, ks[index])
        between[index] = sizes @ (means**2).sum(axis=1)
    return between / (ks - 1) * (len(rows) - ks) / np.maximum(total - between, _TINY * total)


def bends(costs: np.ndarray) -> np.ndarray:
    """The bend at each K above 1, from the costs at K = 1, 2 and so on.

    A bend says how many times faster the cost falls into K than after it.

    Slopes are of log cost on log K, along which data without clusters fall in a straight line in
    any number of dimensions, and so score 1.
    """
    floor = _TINY * costs[0]
    logs = np.log(np.maximum(np.append(costs, np.zeros(LOOK_AHEAD)), floor))
    slopes = np.maximum(-np.diff(logs) / np.diff(np.log(np.arange(1, len(logs) + 1))), 0)
    after = np.lib.stride_tricks.sliding_window_view(slopes[1:], LOOK_AHEAD).max(axis=1)
    slopes = slopes[:-LOOK_AHEAD]
    # k-means stalling in a poor optimum flattens the curve too, and must not pass for a bend.
    return slopes / np.maximum(after, max(np.median(slopes) / 2, _TINY))


def averaged_silhouettes(rows: np.ndarray, ks: np.ndarray, metric: str, seed: int) -> np.ndarray:
    """The paper's S: for each K, the mean silhouette of 30 k-means runs from random rows."""
    partitions = np.empty((len(ks), PAPER_RUNS, len(rows)), dtype=np.int32)
    for k, labels in zip(ks.tolist(), partitions, strict=True):
        seeds = [(seed, k, run) for run in range(PAPER_RUNS)]
        labels[:] = [run.labels for run in kmeans_runs(rows, k, metric, seeds, init="random")]
    means = mean_silhouettes(rows, partitions.reshape(-1, len(rows)), metric, seed)
    return means.reshape(len(ks), PAPER_RUNS).mean(axis=1)


def change_rates(silhouettes: np.ndarray) -> np.ndarray:
    """The paper's p: each K's share of the silhouette's changes. The first K has none."""
    changes = np.abs(np.diff(silhouettes, prepend=silhouettes[0]))
    return changes / (changes.sum() + _TINY)


def beats_noise(prepared: np.ndarray, k: int, metric: str, rng: np.random.Generator) -> bool:
    """Whether `k` clusters fit the rows better than uniform noise of the same covariance.

    k-means fits a uniform cloud better than a Gaussian one, so the one reference serves for both.
    """
    sample = rng.permutation(prepared)[: max(_NOISE_ROWS, 10 * k)].astype(np.float64)
    mean = sample.mean(axis=0)
    _, spreads, axes = np.linalg.svd(sample - mean, full_matrices=False)

    def unexplained(cloud: np.ndarray) -> float:
        rows = prepare(cloud, metric)
        seeds = rng.integers(2**31, size=_NOISE_STARTS).tolist()
        runs = kmeans_runs(rows, k, "euclidean", seeds, max_iter=_MAX_ITER)
        tiny = np.finfo(float).tiny
        total = rows.var(axis=0).sum() * len(rows)
        return float(np.log(min(run.cost for run in runs) + tiny) - np.log(total + tiny))

    def noise() -> np.ndarray:
        cube = rng.random((len(sample), len(spreads)))
        return mean + np.linalg.qr(cube - cube.mean(axis=0)).Q * spreads @ axes

    references = [unexplained(noise()) for _ in range(_NOISE_SETS)]
    return bool(
        unexplained(sample) < np.mean(references) - _NOISE_DEVIATIONS * np.std(references, ddof=1)
    )
