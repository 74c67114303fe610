"""The few documents that stand for the rest. Ties go by hashes, so row order plays no part."""

import numpy as np
import pyarrow as pa

from amscluster.run.results.overview import (
    EXCERPT_LENGTH,
    MAP_POINTS,
    TITLE_LENGTH,
    Document,
    first_reported,
)
from amscluster.run.store import Run
from amscluster.text.one_line import one_line
from amscluster.topics.summary import NO_CLUSTER
from amscluster.util.urls import without_credentials

_TYPICAL = 5
_UNCERTAIN = 20


class Showcase:
    """Its answers are row numbers."""

    def __init__(self, assigned: pa.Table) -> None:
        self._assigned = assigned
        self._hashes, self._clusters, self._typicality = (
            assigned[name].to_numpy() for name in ("hash", "cluster", "typicality")
        )
        placed = np.flatnonzero(self._clusters != NO_CLUSTER)
        reported = placed[placed >= first_reported(len(assigned))]
        self.mapped = reported[np.argsort(self._hashes[reported], kind="stable")[:MAP_POINTS]]
        self.uncertain = self._lowest(placed, assigned["confidence"].to_numpy()[placed], _UNCERTAIN)

    def typical(self, cluster: int) -> np.ndarray:
        members = np.flatnonzero(self._clusters == cluster)
        return self._lowest(members, -self._typicality[members], _TYPICAL)

    def _lowest(self, rows: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
        """The rows with the lowest values, and no text twice."""
        distinct = near = np.zeros(0, np.intp)
        while len(distinct) < count and len(near) < len(rows):  # sorts only as many as it must
            last = min(10 * max(count, len(near)), len(rows) - 1)
            near = np.flatnonzero(~(values > np.partition(values, last)[last]))
            distinct = near[np.unique(self._hashes[rows[near]], return_index=True)[1]]
        return rows[distinct[np.argsort(values[distinct], kind="stable")[:count]]]

    def documents(self, run: Run, rows: np.ndarray) -> dict[int, Document]:
        stored = run.take("documents", rows, ["id", "title", "url"]).to_pylist()
        openings = run.take("assigned", rows, ["opening"])["opening"].to_pylist()
        assigned = self._assigned.select(["cluster", "confidence", "date"]).take(rows).to_pylist()
        return {
            row: {
                "row": row,
                "id": without_credentials(each["id"]),
                "title": one_line(each["title"], TITLE_LENGTH) if each["title"] else None,
                "excerpt": one_line(opening, EXCERPT_LENGTH),
                # The sample's addresses lead nowhere.
                "url": None if run.origin.model_written else _address(each["url"]),
                "date": placed["date"] and placed["date"].isoformat(),
                "cluster": placed["cluster"],
                "confidence": round(placed["confidence"], 3),
            }
            for row, each, opening, placed in zip(
                rows.tolist(), stored, openings, assigned, strict=True
            )
        }


def _address(url: str | None) -> str | None:
    return url and without_credentials(url)
