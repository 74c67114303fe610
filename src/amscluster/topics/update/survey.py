"""The documents that an update looks at: a bounded sample, so that it costs the same each day."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from amscluster.run.store import Run
from amscluster.topics.amendments import CLAIM_COLUMNS, PLACE_COLUMNS, Step, amend
from amscluster.topics.update.pool import Pool

_OF_THE_BATCH, _OF_RECENT_BATCHES, _OF_THE_REST = 2000, 1500, 2000
RECENT_BATCHES = 32
_FEWEST = 10
_TRUST = 0.2  # the first fit's view scatters a subject that it never saw


@dataclass(frozen=True)
class Survey:
    pool: Pool
    rows: np.ndarray  # in the run
    ages: np.ndarray  # in batches; 0 for the new one
    weights: np.ndarray  # how many of the run's reports each stands for
    placed: pa.Table  # as they would be placed today, or a subject would be found again

    @classmethod
    def of(cls, run: Run, seed: int) -> "Survey | None":
        rows, ages, weights = _sample(run)
        if len(rows) < _FEWEST or ages.min():
            return None
        placed = run.take("assigned", rows, PLACE_COLUMNS + CLAIM_COLUMNS)
        later: list[Step] = [step for part in run.parts[1:-1] for step in part.found.steps]
        return cls(Pool(placed, _TRUST, seed), rows, ages, weights, amend(placed, later))

    def column(self, name: str) -> np.ndarray:
        return self.placed[name].to_numpy()

    def count(self, chosen: np.ndarray) -> float:
        """How many of the run's reports these stand for."""
        return float(self.weights[chosen].sum())


def _sample(run: Run) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows in the order of their hashes, their ages and their weights. Reprints are left out."""
    hashes = run.columns("assigned", ["hash"])["hash"].to_numpy()
    rows = np.flatnonzero(run.history.originals == np.arange(len(hashes)))
    last = len(run.parts) - 1
    ages = last + 1 - run.starts.searchsorted(rows, "right")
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
