"""Keeping, through a refit, the topics that the user has named or corrected."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.cluster.groups import renumbered

if TYPE_CHECKING:
    from amscluster.cluster.borders import Borders

UNKNOWN = -2  # the earlier topic of a document that is new
_SAME = 0.7  # the Jaccard overlap at which a fitted topic can stand for a kept one
_FEWEST = 3  # documents of a kept topic, in the sample, unless it had fewer


@dataclass(frozen=True)
class KeptTopics:
    """Some documents' topics before a refit, and the ids of those topics that must stay."""

    hashes: np.ndarray
    topics: np.ndarray
    kept: list[int]

    def of(self, hashes: pa.ChunkedArray) -> "KeptTopics":
        """The same for other documents, such as a fit's sample."""
        places = pc.index_in(hashes, pa.array(self.hashes)).fill_null(-1).to_numpy()
        topics = np.append(self.topics, UNKNOWN)[places]
        kept = [
            id
            for id in self.kept
            if np.count_nonzero(topics == id) >= np.clip(np.sum(self.topics == id), 1, _FEWEST)
        ]
        return replace(self, hashes=hashes.to_numpy(), topics=topics, kept=kept)

    def borders(self, points: np.ndarray, fitted: "Borders", n_topics: int | None) -> "Borders":
        """The `fitted` borders if they have every kept topic, or else borders drawn to keep them.

        The other documents keep their fitted topics, as many as `n_topics` leaves room for.
        """
        from amscluster.cluster.borders import discriminant  # edits import this, but not Numba

        labels, is_known = fitted.clusters(points), self.topics != UNKNOWN
        if all(
            _overlap((self.topics == id)[is_known], labels[is_known]) >= _SAME for id in self.kept
        ):
            return fitted
        is_kept = np.isin(self.topics, self.kept)
        free, taken = (np.bincount(labels, each) for each in (is_known & ~is_kept, is_kept))
        others = np.argsort(taken - free, kind="stable")
        room = np.count_nonzero(free >= taken) if n_topics is None else n_topics - len(self.kept)
        is_taught = is_kept | np.isin(labels, others[: max(room, 0)])
        classes = np.where(is_kept, self.topics + len(others), labels)[is_taught]
        classes = renumbered(classes)
        drawn = discriminant(points[is_taught], classes)
        return _shifted(drawn, points[is_taught], classes).holding(points, 0)[0]


def _shifted(borders: "Borders", points: np.ndarray, classes: np.ndarray) -> "Borders":
    """The borders, moved for each class that they do not keep to where they keep it best.

    They allow for the classes' sizes, and so can give all of a small class to its neighbours.
    """
    scores, offsets = borders.scores(points), borders.offsets.copy()
    for each in np.argsort(-np.bincount(classes), kind="stable"):
        members = classes == each
        if _overlap(members, scores.argmax(axis=1)) < _SAME:
            leads = scores[:, each] - np.delete(scores, each, axis=1).max(axis=1)
            order = np.argsort(-leads, kind="stable")
            both = members[order].cumsum()
            last = (both / (np.arange(1, len(both) + 1) + members.sum() - both)).argmax()
            shift = -leads[order][last : last + 2].mean()
            scores[:, each] += shift
            offsets[each] += shift
    return replace(borders, offsets=offsets)


def _overlap(members: np.ndarray, labels: np.ndarray) -> float:
    """The best Jaccard overlap of a group with a cluster."""
    both = np.bincount(labels, members)
    return float((both / (np.bincount(labels) + members.sum() - both)).max())
