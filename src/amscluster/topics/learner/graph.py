"""Documents with their neighbours and communities, and the examples that the user gave of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from amscluster.cluster.communities import communities
from amscluster.embed.rows import Rows
from amscluster.util.norms import scale_rows

_RESOLUTIONS = (0.7, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)


@dataclass(frozen=True)
class Examples:
    """Some rows, and the class of each. Classes are numbered from 0."""

    rows: np.ndarray
    classes: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Examples":
        return Examples(self.rows[chosen], self.classes[chosen])

    def __add__(self, more: "Examples") -> "Examples":
        return Examples(np.r_[self.rows, more.rows], np.r_[self.classes, more.classes])

    @classmethod
    def of_one_class(cls, rows: np.ndarray) -> "Examples":
        return cls(rows, np.zeros(len(rows), np.int64))


class DocumentGraph:
    """The neighbour graph of some documents. `rows` are their terms and their points."""

    def __init__(self, rows: Rows, links: sparse.csr_array, rng: np.random.Generator) -> None:
        self.rows, self.links, self._rng = rows, links, rng
        self._steps = scale_rows(links, 1 / np.maximum(links.sum(axis=1), 1e-9))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def groupings(self) -> list[np.ndarray]:
        """Each document's community, at several resolutions from coarse to fine."""
        return [communities(self.links, resolution, self._rng) for resolution in _RESOLUTIONS]

    def around(self, values: np.ndarray) -> np.ndarray:
        """The mean of the values over each document's neighbours."""
        return self._steps @ values

    def smoothed(self, values: np.ndarray, share: float, steps: int) -> np.ndarray:
        """The values after some steps, in each of which the neighbours count for `share`."""
        result = values
        for _ in range(steps):
            result = (1 - share) * values + share * self.around(result)
        return result

    def stability(self, members: np.ndarray, eligible: np.ndarray) -> float:
        """As for a fitted topic: its Jaccard overlap with each grouping's best match, averaged."""
        overlaps = []
        for groups in self.groupings:
            inside, sizes = np.bincount(groups, members), np.bincount(groups, eligible)
            # A fine grouping cuts it up, so a match may be several communities.
            order = np.argsort(-inside / np.maximum(sizes, 1), kind="stable")
            both, either = inside[order].cumsum(), members.sum() + (sizes - inside)[order].cumsum()
            overlaps.append((both / np.maximum(either, 1)).max())
        return round(float(np.mean(overlaps)), 4)
