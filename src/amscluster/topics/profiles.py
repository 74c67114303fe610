"""How well a document's terms suit a cluster's, which the views' angles alone do not tell."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from amscluster.cluster.groups import membership
from amscluster.embed.rows import multiply
from amscluster.util.norms import row_squares

UNFIT_SHARE = 0.05


@dataclass(frozen=True)
class Profiles:
    centroids: np.ndarray  # terms by clusters, unit columns
    floor: float  # all but UNFIT_SHARE of the fitted documents are above it

    @classmethod
    def fit(cls, terms: sparse.csr_array, labels: np.ndarray, known: np.ndarray) -> "Profiles":
        everyone = np.arange(len(labels))
        sums = (membership(labels) @ terms).T.toarray(order="C")
        lengths = np.maximum(np.linalg.norm(sums, axis=0), 1e-9)
        similarities = multiply(terms, sums / lengths)
        # Each document is left out of its own centroid, to be judged as a new one would be.
        length, squares = lengths[labels], row_squares(terms)
        overlap = similarities[everyone, labels] * length
        remaining = np.sqrt(np.maximum(length**2 - 2 * overlap + squares, 1e-3))
        similarities[everyone, labels] = (overlap - squares) / remaining
        floor = np.quantile(_contrast(similarities, labels, known), UNFIT_SHARE)
        return cls(sums / lengths, max(float(floor), 0))

    def typicality(
        self, terms: sparse.csr_array, labels: np.ndarray, known: np.ndarray
    ) -> np.ndarray:
        return _contrast(multiply(terms, self.centroids), labels, known)


def _contrast(similarities: np.ndarray, labels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Likeness to the own cluster beyond that to the others, less for terms that are unknown."""
    own = similarities[np.arange(len(labels)), labels]
    others = (similarities.sum(axis=1) - own) / max(1, similarities.shape[1] - 1)
    return (own - others) * np.sqrt(known)
