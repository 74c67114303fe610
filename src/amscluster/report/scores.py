"""The study's score rows, arranged for figures and tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from amscluster.util.language import Words

Row = dict[str, Any]

TIE = 1e-9  # scores are stored to nine places
MEASURE_NAMES = {
    "nmi": ("NMI", "NMI"),
    "ari": ("ARI", "ARI"),
    "ss": ("SS", "SS"),
    "silhouette": ("Silhouette", "轮廓系数"),
}
METRIC_NAMES = {
    "euclidean": ("Euclidean", "欧氏距离"),
    "cityblock": ("cityblock", "曼哈顿距离"),
    "cosine": ("cosine", "余弦距离"),
    "correlation": ("correlation", "相关距离"),
}
_VIEW_NAMES = {"neighbourhood": "近邻平滑", "diffusion": "扩散", "vectors": "文本向量"}
K_SOURCES = {
    "labels": ("from the labels", "取自标签"),
    "delivered": ("from the delivered clustering", "取自最终聚类"),
    "chosen": ("found without labels", "不用标签自动选定"),
    "config": ("set by n_clusters", "由 n_clusters 指定"),
}
_METHOD_NAMES = {
    "ams": ("AMS", "AMS"),
    "mean": ("Mean of all runs", "全部运行的均值"),
    "consensus": ("Consensus", "共识聚类"),
    "strongest": ("Strongest lowest-cost run", "最强的最低代价运行"),
    "delivered": ("Delivered clustering", "最终聚类"),
    **{key: (f"Mean {en} run", f"{zh}（均值）") for key, (en, zh) in METRIC_NAMES.items()},
    **{
        f"best_{key}": (f"Lowest-cost {en}", f"{zh}（最低代价）")
        for key, (en, zh) in METRIC_NAMES.items()
    },
}


@dataclass(frozen=True)
class Score:
    value: float  # NaN where there is none
    spread: float  # the standard deviation over repeats; NaN for a single run


class Tally(NamedTuple):
    """AMS against one baseline, over the cells of selector and T."""

    wins: int
    ties: int
    losses: int
    lead: float  # on average


def score(row: Row | None, measure: str) -> Score:
    found = ((row or {}).get(key) for key in (measure, f"{measure}_std"))
    return Score(*(math.nan if value is None else float(value) for value in found))


def signed(difference: float) -> str:
    """A difference that is too small to show keeps its sign."""
    return f"{difference:+.3f}".replace("-", "−") if abs(difference) > TIE else "0"


def view_name(view: str) -> tuple[str, str]:
    return view, " + ".join(_VIEW_NAMES.get(each, each) for each in view.split(" + "))


def method_name(method: str) -> Words:
    return _METHOD_NAMES[method]


def judged_measures(rows: Sequence[Row]) -> tuple[str, ...]:
    """Those by which AMS can lose: it picks the highest SS, so a win in that would say nothing."""
    return ("nmi", "ari") if any(row["nmi"] is not None for row in rows) else ("silhouette",)


class ScoreGrid:
    """Rows by selector, ensemble size and method; selectors that read no labels come first."""

    def __init__(self, rows: list[Row]) -> None:
        self.delivered = next((row for row in rows if row["method"] == "delivered"), None)
        studied = [row for row in rows if row["method"] != "delivered"]
        self._rows = {(row["selector"], row["T"], row["method"]): row for row in studied}
        self.any_row = next(iter(studied), {})  # for what all share: K and the repeats
        self.reads_labels = {row["selector"]: bool(row["uses_labels"]) for row in studied}
        self.selectors = self.selectors_that(False) + self.selectors_that(True)
        self.twins = {r["selector"]: r["same_terms_as"] for r in studied if r["same_terms_as"]}
        self.sizes: list[int] = sorted({row["T"] for row in studied})
        self.methods: list[str] = list(dict.fromkeys(row["method"] for row in studied))
        self.baselines = [method for method in self.methods if method != "ams"]
        # Selectors that keep the same terms give one result, which counts once.
        self.cells = list(product([s for s in self.selectors if s not in self.twins], self.sizes))
        self.judge = judged_measures(rows)[0]
        self.labelled = self.judge == "nmi"
        self.measures = ("nmi", "ari") if self.labelled else ("silhouette", "ss")
        self.repeated = self.any_row.get("repeats", 1) > 1

    def selectors_that(self, read_labels: bool) -> list[str]:
        return [selector for selector, reads in self.reads_labels.items() if reads == read_labels]

    def row(self, selector: str, size: int, method: str) -> Row | None:
        return self._rows.get((selector, size, method))

    def score(self, selector: str, size: int, method: str, measure: str) -> Score:
        """The method "strongest" is that metric's lowest-cost run which scores highest here."""
        if method == "strongest":
            runs = [each for each in self.baselines if each.startswith("best_")]
            method = next(iter(self.leaders(selector, size, measure, runs)), runs[0])
        return score(self.row(selector, size, method), measure)

    def leaders(
        self, selector: str, size: int, measure: str, among: Sequence[str] = ()
    ) -> list[str]:
        """The methods with a cell's highest score."""
        values = {m: self.score(selector, size, m, measure).value for m in among or self.methods}
        best = max((value for value in values.values() if not math.isnan(value)), default=math.nan)
        return [method for method, value in values.items() if value >= best - TIE]

    def tally(self, baseline: str) -> Tally:
        leads = [self._judged(cell, "ams") - self._judged(cell, baseline) for cell in self.cells]
        wins, losses = sum(lead > TIE for lead in leads), sum(lead < -TIE for lead in leads)
        return Tally(wins, len(leads) - wins - losses, losses, fmean(leads))

    def beaten(self) -> int:
        """The cells in which some baseline scores above AMS."""
        return sum("ams" not in self.leaders(*cell, self.judge) for cell in self.cells)

    def best_cell(self, selectors: Sequence[str]) -> tuple[str, int, float]:
        """Where AMS scores highest; of equals, the smallest T."""
        cells = sorted((cell for cell in self.cells if cell[0] in selectors), key=lambda c: c[1])
        best = max(cells, key=lambda cell: self._judged(cell, "ams"))
        return *best, self._judged(best, "ams")

    def _judged(self, cell: tuple[str, int], method: str) -> float:
        return self.score(*cell, method, self.judge).value


def variant_grids(rows: list[Row]) -> dict[str, ScoreGrid]:
    """The rows of compare.csv, by variant."""
    names = dict.fromkeys(row["variant"] for row in rows)
    return {name: ScoreGrid([row for row in rows if row["variant"] == name]) for name in names}
