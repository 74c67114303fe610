"""One ensemble: AMS's choice, and the scores of it and of every baseline."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from amscluster.cluster.consensus import consensus
from amscluster.cluster.options import deal
from amscluster.cluster.scores import sokal_sneath
from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.study.classes import Classes
from amscluster.study.ensemble_files import read_pairs, read_points
from amscluster.util.atomic import write_json
from amscluster.util.parallel import single_threaded_blas
from amscluster.util.parquet_files import read_columns, read_facts

MEASURES = ("nmi", "ari", "ss", "silhouette")


@dataclass(frozen=True)
class Cell:
    """An ensemble's place in the grid, and the files that it is judged from."""

    selector: str
    size: int
    metrics: list[str]
    blocks: list[Path]
    pairs: Path
    embedding: Path
    classes: Path


class Ensemble:
    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        dealt = deal(cell.size, cell.metrics)
        names = [f"{metric}_{number}" for metric, number in dealt]
        labels: dict[str, np.ndarray] = {}
        runs: dict[str, Any] = {}
        for path in cell.blocks:
            facts = read_facts(path)
            labels |= read_columns(path, [name for name in names if name in facts["runs"]])
            runs |= facts["runs"]
        self._classes = Classes.read(cell.classes)
        self.partitions = np.array([labels[name] for name in names])
        scores = sokal_sneath(read_pairs(cell.pairs, names), self.partitions.shape[1])
        self.runs = [
            {"metric": metric, "run": number, "ss": score, **runs[name]}
            for (metric, number), name, score in zip(dealt, names, scores.tolist(), strict=True)
        ]
        self.chosen = int(scores.argmax())

    def of_metric(self, metric: str) -> list[int]:
        return [n for n, run in enumerate(self.runs) if run["metric"] == metric]

    def write_scores(self, path: Path) -> None:
        groups = {metric: self.of_metric(metric) for metric in self._cell.metrics}
        cheapest = {
            f"best_{metric}": [min(group, key=lambda n: self.runs[n]["cost"])]
            for metric, group in groups.items()
        }
        groups = {"ams": [self.chosen], "mean": [*range(len(self.runs))], **groups, **cheapest}
        methods = {method: self._mean(group) for method, group in groups.items()}
        methods["ams"]["metric"] = self.runs[self.chosen]["metric"]
        methods["consensus"] = self._consensus([self.chosen, *(n for (n,) in cheapest.values())])
        embedding = read_facts(self._cell.embedding)
        cell = {
            "selector": self._cell.selector,
            "T": len(self.runs),
            "metric": None,
            "n_clusters": len(self._classes.names),
            "n_clusters_from": "labels" if self._classes.are_labels else "delivered",
            **{key: embedding[key] for key in ("uses_labels", "n_terms", "terms")},
        }
        write_json(path, [{**cell, "method": name, **scores} for name, scores in methods.items()])

    def _mean(self, group: list[int]) -> dict[str, Any]:
        return {
            name: None if self.runs[0][name] is None else fmean(self.runs[n][name] for n in group)
            for name in MEASURES
        }

    def _consensus(self, starts: list[int]) -> dict[str, Any]:
        labels = consensus(self.partitions, starts)
        with single_threaded_blas():
            points = read_points(self._cell.embedding)
            silhouette = float(mean_silhouettes(points, [labels], "cosine")[0])
        # SS is a run's agreement with the ensemble that it is in, and the consensus is in none.
        return {**self._classes.score(labels), "ss": None, "silhouette": silhouette}
