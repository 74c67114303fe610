"""The documents that an update looks at: a bounded sample, so that it costs the same each day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from amscluster.topics.changes import Step, TopicClassifier, apply_steps
from amscluster.topics.learner.sample_graph import SampleGraph

_OF_THE_BATCH, _OF_RECENT_BATCHES, _OF_THE_REST = 2000, 1500, 2000
RECENT_BATCHES = 32
FEWEST_ROWS = 10
_TRUST = 0.2  # the first fit's view scatters a subject that it never saw


@dataclass(frozen=True)
class UpdateSample:
    graph: SampleGraph
    rows: np.ndarray  # in the run
    ages: np.ndarray  # in batches; 0 for the new one
    weights: np.ndarray  # how many of the run's reports each stands for
    placed: pa.Table  # as they would be placed today, or a subject would be found again
    is_users: np.ndarray  # flags the documents that one of the user's edits would take

    @classmethod
    def of(
        cls, assigned: pa.Table, rows: np.ndarray, ages: np.ndarray, weights: np.ndarray, seed: int
    ) -> "UpdateSample":
        """`assigned` has the PLACE_COLUMNS and FEATURE_COLUMNS of the rows."""
        return cls(
            SampleGraph(assigned, _TRUST, seed),
            rows,
            ages,
            weights,
            assigned,
            np.zeros(len(rows), bool),
        )

    def knowing(self, classifiers: Sequence[TopicClassifier]) -> "UpdateSample":
        """The sample with the documents flagged that these classifiers of the user's take."""
        return replace(
            self, is_users=np.any([self.is_users, *map(self.graph.taken_by, classifiers)], axis=0)
        )

    def after(self, steps: Sequence[Step]) -> "UpdateSample":
        """The sample with its documents placed by these further steps."""
        return replace(self, placed=apply_steps(self.placed, steps))

    def column(self, name: str) -> np.ndarray:
        return self.placed[name].to_numpy()

    def count(self, chosen: np.ndarray) -> float:
        """How many of the run's reports these stand for."""
        return float(self.weights[chosen].sum())


def draw_rows(
    hashes: np.ndarray, batches: np.ndarray, is_original: np.ndarray, last: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sample's rows, in the order of their hashes, with their ages and their weights.

    `batches` has each document's batch number, and `last` is the new one's. Reprints are left out.
    """
    rows = np.flatnonzero(is_original)
    ages = last - batches[rows]
    kinds = np.digitize(ages, [1, min(last, RECENT_BATCHES)])
    chosen = []
    for kind, limit in enumerate((_OF_THE_BATCH, _OF_RECENT_BATCHES, _OF_THE_REST)):
        among = np.flatnonzero(kinds == kind)
        if len(among) > limit:
            among = among[np.argpartition(hashes[rows[among]], limit)[:limit]]
        chosen.append(among)
    picked = np.concatenate(chosen)
    picked = picked[np.lexsort((ages[picked], hashes[rows[picked]]))]
    weights = np.bincount(kinds, minlength=3) / [max(len(each), 1) for each in chosen]
    return rows[picked], ages[picked], weights[kinds[picked]]
