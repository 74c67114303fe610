"""The runs over views and metrics, as judges of how surely a document is in its topic."""

from dataclasses import dataclass

import numpy as np

from amscluster.cluster.kmeans import distances
from amscluster.util.parallel import map_threads


@dataclass(frozen=True)
class Voter:
    view: str
    metric: str
    centres: np.ndarray
    clusters: np.ndarray  # the delivered cluster that each centre mostly falls in

    def costs(self, points: dict[str, np.ndarray]) -> np.ndarray:
        """Squared distances, documents by centres."""
        costs = distances(points[self.view], self.centres, self.metric)
        return costs**2 if self.metric == "cityblock" else costs


@dataclass(frozen=True)
class Jury:
    voters: list[Voter]  # the first is the run that AMS chose

    def nearest(self, points: dict[str, np.ndarray]) -> np.ndarray:
        """Each document's cluster by the first run alone, as a model of format 1 assigns."""
        return self.voters[0].clusters[self.voters[0].costs(points).argmin(axis=1)]

    def confidence(self, points: dict[str, np.ndarray], clusters: np.ndarray) -> np.ndarray:
        """The mean of the runs' votes for each document's cluster.

        A run votes near 1 for a document deep inside that cluster, a half for one on its border,
        and near 0 for one that it puts firmly elsewhere.
        """

        def vote(voter: Voter) -> np.ndarray:
            # With a row for each centre, the minima run along long rows.
            costs = np.ascontiguousarray(voter.costs(points).T)
            agrees = voter.clusters[:, None] == clusters
            own = np.where(agrees, costs, 1e20).min(axis=0) + 1e-9
            rival = np.where(agrees, 1e20, costs).min(axis=0) + 1e-9
            return rival / (own + rival)

        return np.asarray(sum(map_threads(vote, self.voters))) / len(self.voters)
