"""What stories are about: their shared terms, and the documents that have most of them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from amscluster.cluster.groups import membership
from amscluster.stories.history import NO_STORY
from amscluster.stories.pairs import group_products
from amscluster.stories.signature import highest, pack
from amscluster.stories.vectors import ANCHOR_SCALE, Vectors
from amscluster.util.norms import unit_rows

NO_ROW = -1
_TERMS = 24
_TYPICAL = 3
_BLOCK = 2000  # stories whose sums are held at once


@dataclass(frozen=True)
class Gists:
    """A row for each story."""

    stories: np.ndarray
    terms: np.ndarray  # packed
    typical: np.ndarray  # rows of documents, the most typical first, and then NO_ROW

    def rows(self) -> np.ndarray:
        """The typical documents, story by story."""
        return self.typical[self.typical != NO_ROW]

    @classmethod
    def of(cls, vectors: Vectors, stories: np.ndarray, rows: np.ndarray) -> "Gists":
        members = np.flatnonzero(stories != NO_STORY)
        numbers, own = np.unique(stories[members], return_inverse=True)
        count, singles = len(numbers), membership(np.arange(len(stories)), len(stories))
        grouped = (membership(own, count) @ singles[members]).sorted_indices()
        blocks = (grouped[start : start + _BLOCK] for start in range(0, max(count, 1), _BLOCK))
        terms = np.vstack([_shared_terms(block, vectors) for block in blocks])

        own, members = np.sort(own), grouped.indices
        both = sparse.vstack([grouped, singles], format="csr")
        typicality = group_products(vectors.rows, both, own, count + members)
        members = members[np.lexsort((-typicality, own))]
        ranks = np.arange(len(members)) - grouped.indptr[own]
        typical, top = np.full((count, _TYPICAL), NO_ROW), ranks < _TYPICAL
        typical[own[top], ranks[top]] = rows[members[top]]
        return cls(numbers, terms, typical)


def _shared_terms(grouped: sparse.csr_array, vectors: Vectors) -> np.ndarray:
    # Squaring the sums favours the terms that many of the documents have.
    shared = unit_rows((grouped @ vectors.rows).power(2))
    packed = pack(vectors.terms[shared.indices], np.sqrt(shared.data) * ANCHOR_SCALE)
    return highest(packed, shared.indptr, _TERMS)
