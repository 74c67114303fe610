"""The page for a clustered table of numbers. Its charts are SVG, which needs no Matplotlib."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from amscluster.cluster.k_choice import KChoice
from amscluster.report.html import charts
from amscluster.report.html.page import both, clip, write_page
from amscluster.run.results.overview import Cluster, Confusion, KCurve
from amscluster.study.tables.names import in_chinese, named_columns, short_names

if TYPE_CHECKING:
    from amscluster.study.tables.result import TableResult

PROFILE_COLUMNS = 12
LISTED_COLUMNS = 60
UNCERTAIN_ROWS = 10
MAP_POINTS = 4000
MAP_WIDTH, MAP_HEIGHT = 800, 480
_AXIS_STEPS = 30
# Each rule's name and its score's, in English and Chinese.
_RULES = {
    "elbow": (
        ("elbow", "肘部"),
        ("Bend of the cost × √Calinski–Harabasz", "代价曲线的弯折度 × √CH 指数"),
    ),
    "silhouette": (("silhouette", "轮廓系数"), ("Mean silhouette", "平均轮廓系数")),
    "calinski_harabasz": (
        ("Calinski–Harabasz", "CH 指数"),
        ("Calinski–Harabasz index", "CH 指数"),
    ),
    "change_rate": (
        ("change rate", "变化率"),
        ("The silhouette’s change rate", "轮廓系数的变化率"),
    ),
}


def write_table_report(result: "TableResult", path: Path) -> None:
    means, sizes = result.centres()
    clusters = [
        Cluster(cluster=at, name=name, size=size, keywords=[], phrases=[], stability=1, typical=[])
        for at, (name, size) in enumerate(zip(result.model.names, sizes.tolist(), strict=True))
    ]
    largest = [clusters[at] for at in charts.largest(clusters)]
    curve, confusion = _k_curve(result), _confusion(result)
    doubtful = np.argsort(np.where(result.placed, result.confidence, 2), kind="stable")
    write_page(
        "table_report.html",
        path,
        result=result,
        k=len(clusters),
        largest=largest,
        cluster_names=[both(clip(n, 200), clip(in_chinese(n), 200)) for n in result.model.names],
        listed=LISTED_COLUMNS,
        profile=_profile(result, means, [each["name"] for each in largest]),
        profile_columns=PROFILE_COLUMNS,
        rule=result.choice and _rule(result.choice),
        map=_map(result),
        overview={"k_curve": curve, "confusion": confusion},
        curve=curve and charts.k_curve(curve, len(clusters)),
        confusion=confusion and charts.confusion(confusion, clusters),
        uncertain=doubtful[: min(UNCERTAIN_ROWS, len(result.points))].tolist(),
    )


def _rule(choice: KChoice) -> dict[str, tuple[str, ...]]:
    (english, chinese), score = _RULES[choice.rule]
    account = f"Chosen by the {english} rule (--rule).", f"依据{chinese}规则选定（--rule）。"
    if choice.simplified:
        account = (
            f"{account[0]} Its peak, at a large K, was not clear, so fewer clusters are preferred.",
            f"{account[1]}其峰值所在的 K 较大且证据不足，故优先取较少的簇。",
        )
    return {
        "account": account,
        "score": tuple(f"{each} ÷ K" if choice.simplified else each for each in score),
    }


def _k_curve(result: "TableResult") -> KCurve | None:
    if (choice := result.choice) is None:
        return None
    return KCurve(
        candidates=choice.candidates.tolist(),
        scores=choice.scores.tolist(),
        runners_up=choice.runners_up,
        clear=choice.clear,
        doubts=[*choice.doubts],
    )


def _confusion(result: "TableResult") -> Confusion | None:
    if result.agreement is None:
        return None
    names, classes = result.data.classes
    scored = result.placed & (classes >= 0)
    # A label column may hold anything; counts for all its values could fill the memory.
    sizes = np.bincount(classes[scored], minlength=len(names))
    if np.count_nonzero(sizes) * len(result.model.names) > 1_000_000:
        return None
    counts = np.zeros((np.count_nonzero(sizes), len(result.model.names)), dtype=int)
    np.add.at(counts, (np.cumsum(sizes > 0)[classes[scored]] - 1, result.clusters[scored]), 1)
    labels = [name for name, size in zip(names, sizes, strict=True) if size]
    nmi, ari = result.agreement
    return Confusion(labels=labels, counts=counts.tolist(), nmi=nmi, ari=ari)


def _profile(result: "TableResult", means: np.ndarray, names: list[str]) -> list[dict[str, Any]]:
    """Means and standard scores in the named columns, and in those that part the clusters most."""
    spreads = result.points.std(axis=0) * result.model.scaling.divisor
    overall = result.model.scaling.restore(result.points.mean(axis=0))
    scores = np.nan_to_num((means - overall) / np.where(spreads > 0, spreads, 1))
    named = named_columns(names, result.model.features)
    ranked = list(dict.fromkeys([*named, *np.argsort(-np.abs(scores).mean(axis=0)).tolist()]))
    headings = short_names(result.model.features)
    shown = sorted(ranked[: max(PROFILE_COLUMNS, len(named))])
    return [
        {
            **_heading(headings[at]),
            "means": means[:, at].tolist(),
            "scores": scores[:, at].tolist(),
            "overall": float(overall[at]),
            "digits": int(np.clip(2 - np.floor(np.log10(spreads[at] or 1)), 0, 12)),
        }
        for at in shown
    ]


def _heading(column: str) -> dict[str, Any]:
    """The pieces between which a heading may wrap, and the column's width in letters."""
    pieces = re.split(r"(?<=[_/])|(?<=[a-z])(?=[A-Z])", clip(column, 100))
    words = " ".join(pieces).split()
    widths = [len(word) if word.isascii() else 2 * len(word) for word in words]
    return {"pieces": pieces, "letters": 2 + max([6, *widths])}


def _map(result: "TableResult") -> dict[str, Any]:
    """A sample on its two columns, or on its first two principal components."""
    rng = np.random.default_rng(0)
    sample = rng.permutation(len(result.points))[:MAP_POINTS]
    points, clusters = result.points[sample], result.clusters[result.placed][sample]
    plane, share = points - points.mean(axis=0), 1.0
    if points.shape[1] == 1:
        plane = np.column_stack([plane, rng.random(len(plane))])
    elif points.shape[1] > 2:
        # Subspace iteration: a full decomposition of a wide table takes longer than its clustering.
        axes = rng.standard_normal((points.shape[1], 2))
        for _ in range(_AXIS_STEPS):
            axes = np.linalg.qr(plane.T @ (plane @ axes)).Q
        plane, total = plane @ axes, (plane**2).sum()
        share = (plane**2).sum() / (total or 1)
    spans = np.ptp(plane, axis=0)
    x, y = ((plane - plane.min(axis=0)) / np.where(spans > 0, spans, 1)).T
    spots = np.column_stack([x * MAP_WIDTH, (1 - y) * MAP_HEIGHT]).round().astype(int)
    layers = [
        {
            "cluster": cluster,
            "dots": "".join(f"M{x} {y}h0" for x, y in spots[clusters == cluster].tolist()),
            "middle": np.median(spots[clusters == cluster], axis=0).tolist(),
        }
        for cluster in np.unique(clusters).tolist()
    ]
    return {
        "width": MAP_WIDTH,
        "height": MAP_HEIGHT,
        "layers": layers,
        "shown": len(sample),
        "share": float(share),
    }
