"""What is told about a clustered table, on the console and in its report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from amscluster.cluster.groups import means_and_sizes
from amscluster.cluster.k_choice import KChoice
from amscluster.cluster.scores import ari, nmi
from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.corpus.numbers.read import NumberTable
from amscluster.study.tables.model import TableModel


@dataclass(frozen=True)
class TableResult:
    source: str
    data: NumberTable
    model: TableModel
    choice: KChoice | None  # None when K was given, or came with the model
    points: np.ndarray  # the scaled rows that have a cluster
    clusters: np.ndarray  # for every row; -1 for one that was skipped
    confidence: np.ndarray
    is_predicted: bool = False  # by a saved model

    @property
    def placed(self) -> np.ndarray:
        return self.clusters >= 0

    @property
    def skipped(self) -> int:
        return len(self.clusters) - len(self.points)

    @cached_property
    def filled(self) -> int:
        """Rows that have a cluster, with a median in the place of a missing value."""
        return int(np.isnan(self.data.values).any(axis=1).sum()) - self.skipped

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cluster's mean in the input's units (NaN for one without rows), and its size."""
        count = len(self.model.names)
        means, sizes = means_and_sizes(self.points, self.clusters[self.placed], count)
        means[sizes == 0] = np.nan
        return self.model.scaling.restore(means), sizes

    @cached_property
    def silhouette(self) -> float | None:
        """None if all rows are in one cluster, since it compares each row's with another."""
        clusters = self.clusters[self.placed]
        if len(np.unique(clusters)) < 2:
            return None
        return float(mean_silhouettes(self.points, [clusters], "euclidean")[0])

    @cached_property
    def agreement(self) -> tuple[float, float] | None:
        """NMI and ARI against the label column, over the rows that have a label and a cluster."""
        classes = self.data.classes[1]
        scored = self.placed & (classes >= 0)
        if not scored.any():
            return None
        pair = classes[scored], self.clusters[scored]
        return nmi(*pair), ari(*pair)
