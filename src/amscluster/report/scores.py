"""The study's score rows, arranged for figures and tables."""

import math
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]

MEASURE_NAMES = {
    "nmi": ("NMI", "标准化互信息"),
    "ari": ("ARI", "调整兰德指数"),
    "ss": ("SS", "集成一致度"),
    "silhouette": ("Silhouette", "轮廓系数"),
}


@dataclass(frozen=True)
class Score:
    value: float  # NaN where there is none
    spread: float  # the standard deviation over repeats; NaN for a single run


def score(row: Row | None, measure: str) -> Score:
    found = ((row or {}).get(key) for key in (measure, f"{measure}_std"))
    return Score(*(math.nan if value is None else float(value) for value in found))


class ScoreGrid:
    """Rows by selector, ensemble size and method, with the label-free selectors first."""

    def __init__(self, rows: list[Row]) -> None:
        self.delivered = next((row for row in rows if row["method"] == "delivered"), None)
        studied = [row for row in rows if row["method"] != "delivered"]
        self._rows = {(row["selector"], row["T"], row["method"]): row for row in studied}
        self.reads_labels = {row["selector"]: bool(row["uses_labels"]) for row in studied}
        self.selectors = self.selectors_that(False) + self.selectors_that(True)
        self.sizes: list[int] = sorted({row["T"] for row in studied})
        self.methods: list[str] = list(dict.fromkeys(row["method"] for row in studied))
        self.labelled = any(not math.isnan(score(row, "nmi").value) for row in rows)
        self.measures = ("nmi", "ari") if self.labelled else ("ss", "silhouette")
        self.repeated = any(row.get(f"{self.measures[0]}_std") is not None for row in rows)

    def selectors_that(self, read_labels: bool) -> list[str]:
        return [selector for selector, reads in self.reads_labels.items() if reads == read_labels]

    def row(self, selector: str, size: int, method: str) -> Row | None:
        return self._rows.get((selector, size, method))

    def score(self, selector: str, size: int, method: str, measure: str) -> Score:
        return score(self.row(selector, size, method), measure)

    def wins(self, measure: str) -> tuple[int, int]:
        """In how many selector × T cells AMS is at or above the mean, and of how many."""
        leads = [
            self.score(selector, size, "ams", measure).value
            - self.score(selector, size, "mean", measure).value
            for selector in self.selectors
            for size in self.sizes
        ]
        # The mean of equal scores may round to just above them.
        return sum(lead > -1e-12 for lead in leads), sum(not math.isnan(lead) for lead in leads)
