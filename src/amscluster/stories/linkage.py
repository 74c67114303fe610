"""Average linkage over likely pairs, with many merges in each round."""

import numpy as np

from amscluster.cluster.groups import membership
from amscluster.stories.days import Periods
from amscluster.stories.pairs import group_products, likely_pairs
from amscluster.stories.places import Places
from amscluster.stories.vectors import Vectors
from amscluster.util.norms import row_squares

# Settings that depend on the number of terms in a document go from headlines' to articles'.
_LENGTHS = 10, 40
_SAME_EVENT = 0.168, 0.2  # the likeness that a merge needs
# Merges need a multiple of it that falls round by round, so the surest merges come first.
# Pairs are looked for anew in each stage, among the groups so far.
_STAGES = ((3, 2.4, 2, 1.7, 1.45), (1.45, 1.25, 1.1, 1, 1), (1, 1, 1, 1))
# One shared word makes no event, so the strongest counts for little: this much of it for a
# single document, and less for a group.
_ONE_WORD = 0.5
_STRAGGLER_BONUS = 0.3  # for a single document that would join a large story
_ANCHORS = 24
_HOPELESS = 0.4  # a pair with less of the likeness needed is dropped
# A headline holds few of its story's words, so headlines about one event differ more than
# articles do. Likeness is therefore divided by a power of the groups' own cohesion.
_COHESION_POWER = 1.5, 0.0
_LEAST_COHESION = 0.1  # below it a loose group would draw in its whole topic


def link(vectors: Vectors, places: Places, days: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Merge groups of rows into events. A group's number is that of one of its rows."""
    linkage = _Linkage(vectors, places, days, groups)
    for stage in _STAGES:
        linkage.find_pairs()
        for strictness in stage:
            linkage.merge(strictness)
    return linkage.groups


class _Linkage:
    """Groups of documents on their way to becoming stories, and the pairs that may yet merge."""

    def __init__(
        self, vectors: Vectors, places: Places, days: np.ndarray, groups: np.ndarray
    ) -> None:
        self._vectors, self._days, self._count = vectors, days, len(groups)
        self._squares = np.ones(self._count)  # of each group's summed rows
        self._places = places
        self._unshared = 1 - row_squares(vectors.rows)
        self._columns = np.arange(len(vectors.terms), dtype=np.uint32)
        self._anchors = vectors.heaviest(vectors.rows, _ANCHORS, self._columns)
        self._hopeful = np.ones(self._count, bool)  # false for a row that was like no other
        self._outdated = np.zeros(self._count, bool)  # groups that grew since their anchors
        self._regroup(groups, np.flatnonzero(np.bincount(groups) > 1))

    def find_pairs(self) -> None:
        """Look for likely pairs among the present groups, and work out their likeness."""
        grown = np.flatnonzero(self._outdated & (self._sizes > 0))
        sums = self._members[grown] @ self._vectors.rows
        self._anchors[grown] = self._vectors.heaviest(sums, _ANCHORS, self._columns)
        self._outdated[:] = False
        live = np.flatnonzero(self._hopeful & (self._sizes > 0))
        live = live[np.argsort(self._periods.means[live], kind="stable")]
        first, second = likely_pairs(self._anchors[live], len(self._columns))
        self._pairs = self._compared(live[first], live[second])
        self._hopeful = self._sizes > 1
        self._hopeful[np.concatenate(self._pairs[:2])] = True

    def merge(self, needed: float) -> None:
        """Merge groups that are each other's best, with those whose best is one of the two."""
        first, second, likeness = self._pairs
        good = np.flatnonzero(likeness >= needed)
        if not len(good):
            return
        good = good[np.argsort(-likeness[good], kind="stable")]
        ends = np.column_stack([first[good], second[good]])
        choosers, places = np.unique(ends, return_index=True)
        own = np.arange(self._count)
        best = own.copy()
        best[choosers] = ends.ravel()[places ^ 1]
        is_mutual = best[best] == own
        target = np.where(is_mutual[best], np.minimum(best, best[best]), own)
        grown = np.unique(target[target != own])
        self._regroup(target[self.groups], grown)
        is_grown = np.zeros(self._count, bool)
        is_grown[grown] = True
        first, second = target[first], target[second]
        stale = is_grown[first] | is_grown[second]
        fresh = self._compared(first[stale], second[stale])
        self._pairs = tuple(
            np.concatenate([old[~stale], new])
            for old, new in zip((first, second, likeness), fresh, strict=True)
        )

    def _regroup(self, groups: np.ndarray, grown: np.ndarray) -> None:
        self.groups, self._members = groups, membership(groups, self._count)
        self._sizes = np.diff(self._members.indptr)
        self._periods = Periods(self._days, groups, self._count)
        self._squares[grown] = group_products(self._vectors.rows, self._members, grown, grown)
        self._squares[grown] += self._members[grown] @ self._unshared
        self._outdated[grown] = True
        sizes = np.maximum(self._sizes, 1).astype(float)
        cohesion = np.maximum(self._squares / sizes**2, _LEAST_COHESION)
        lengths = np.bincount(groups, self._vectors.lengths, self._count) / sizes
        power, needed = (np.interp(lengths, _LENGTHS, v) for v in (_COHESION_POWER, _SAME_EVENT))
        self._scales = 1 / (np.sqrt(needed * cohesion**power) * sizes)

    def _compared(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, ...]:
        """The distinct pairs that may yet merge, and their likeness over that needed."""
        # The larger group goes first, where it is summed once for all its pairs.
        ranks = self._sizes.astype(np.int64) * self._count + np.arange(self._count)
        swap = ranks[first] < ranks[second]
        codes = np.where(swap, second * self._count + first, first * self._count + second)
        codes = np.sort(codes[first != second])
        first, second = np.divmod(codes[np.diff(codes, prepend=-1) > 0], self._count)
        larger, smaller = self._sizes[first], self._sizes[second]
        discounts = 1 - _ONE_WORD / np.sqrt(smaller)
        likeness = group_products(self._vectors.rows, self._members, first, second, discounts)
        likeness *= 1 + _STRAGGLER_BONUS * (1 - 1 / np.sqrt(larger)) / smaller
        likeness *= self._scales[first] * self._scales[second]
        likeness *= self._periods.closeness(first, second)
        near = np.flatnonzero(likeness >= _HOPELESS)
        likeness[near] *= self._places.agreement(self._members, first[near], second[near])
        kept = likeness >= _HOPELESS
        return first[kept], second[kept], likeness[kept]
