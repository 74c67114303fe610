"""A sample of a finished run, in which groups are picked out and classifiers learnt for them."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.cluster.groups import means
from amscluster.embed.graph import neighbour_graph
from amscluster.embed.linear import latent_points, ridge
from amscluster.embed.rows import Rows
from amscluster.text.weights import inverse_frequencies
from amscluster.topics.changes import Refiling, TopicClassifier, stored_features
from amscluster.topics.learner.classifier import fit_classifier
from amscluster.topics.learner.graph import DocumentGraph, Examples
from amscluster.util.norms import row_squares, unit_rows

_LATENT_DIMENSIONS, _LATENT_WEIGHT = 32, np.float32(0.25)
_POINT_WEIGHT = np.float32(0.3)  # in a classifier, beside terms of about unit length
_FOLDS = 4
_PENALTY, _STEPS = 0.5, 8
_CLASSIFIER_TERMS, _REFILING_TERMS = 3000, 10_000
_BELONGS, _TAKEN = 0.35, 0.42  # of a usual member's score


class SampleGraph(DocumentGraph):
    """The graph of some assigned documents, made from their stored terms and points alone.

    The documents' order must say nothing of their topics.
    `trust` is the weight in the graph of their points, which know only what the first fit saw.
    """

    def __init__(self, assigned: pa.Table, trust: float, seed: int) -> None:
        self._evidence = plain, points = stored_features(assigned)
        terms, columns, counts = np.unique(plain.indices, return_inverse=True, return_counts=True)
        self._terms, self._rarity = terms, inverse_frequencies(counts, len(assigned))
        entries = plain.data * self._rarity[columns], columns.astype(np.int32), plain.indptr
        weights = sparse.csr_array(entries, shape=(len(assigned), len(terms)))
        # One scale for all rows, so that a classifier needs no rarities to score a document.
        scale = np.float32(np.sqrt(row_squares(weights).mean()) or 1)
        self._rarity /= scale
        self._rows = Rows(weights / scale, _POINT_WEIGHT * points)
        self._unit = unit_rows(weights)

        rng = np.random.default_rng(seed)
        shared = Rows.of(unit_rows(weights[:, np.flatnonzero(counts > 1)]))
        latent = unit_rows(latent_points(shared, _LATENT_DIMENSIONS, rng))
        views = _LATENT_WEIGHT * unit_rows(latent - latent.mean(axis=0)), np.float32(trust) * points
        graph = neighbour_graph(Rows(shared.terms, np.hstack(views)))
        super().__init__(Rows(shared.terms, points), graph, rng)

    def likeness(self, members: np.ndarray) -> np.ndarray:
        """How like the members each document and its neighbours are; 1 for a usual member."""
        scores = self._unseen_scores(members)
        own, near = (
            each / max(np.median(each[members]), 1e-6) for each in (scores, self.around(scores))
        )
        return (own + near) / 2

    def refined(self, members: np.ndarray) -> np.ndarray:
        return self.likeness(members) > _BELONGS if members.any() else members

    def cohesion(self, members: np.ndarray) -> float:
        """The mean cosine of two members' terms."""
        total, size = self._unit[members].sum(axis=0), members.sum()
        return float((total @ total - size) / max(size * (size - 1), 1))

    def suitability(self, guests: np.ndarray, hosts: np.ndarray) -> float:
        """How like the hosts the guests are: 1 if as they are themselves, 0 if as the rest are."""
        cosines, rest = self._unit @ self._unit[hosts].mean(axis=0), ~(guests | hosts)
        floor = cosines[rest].mean() if rest.any() else 0
        return float((cosines[guests].mean() - floor) / max(self.cohesion(hosts) - floor, 1e-6))

    def classifier(self, members: np.ndarray, topic: int, subtopic: int) -> TopicClassifier:
        """A ridge regression for the members, whose threshold best finds those held out from it."""
        scores = self._unseen_scores(members)
        order = np.argsort(-scores, kind="stable")
        merit = members[order].cumsum() / (np.arange(1, len(order) + 1) + members.sum())
        border = scores[order][merit.argmax() :][:2].mean()
        # With few other documents to learn from, any word would seem to be the members' own.
        border = max(border, np.median(scores[members]) * max(_TAKEN, 0.7 * members.mean()))
        both = ridge(self._rows, members[:, None].astype(np.float32), _PENALTY, _STEPS)[:, 0]
        weights, direction = np.split(both, [len(self._terms)])
        kept = np.sort(np.argsort(-np.abs(weights), kind="stable")[:_CLASSIFIER_TERMS])
        weights, direction = (weights * self._rarity)[kept], _POINT_WEIGHT * direction
        classifier = TopicClassifier(topic, subtopic, self._terms[kept], weights, direction, 0)
        fitted = classifier.scores(*self._evidence)
        # Between these the classifier also takes just the members themselves, as far as it can.
        low = np.quantile(np.where(members, 0, fitted), 0.999, method="higher") * 1.01
        high = np.quantile(fitted[members], 0.05) * 0.99
        return replace(
            classifier, threshold=float(max(np.clip(border, min(low, high), high), 0.01))
        )

    def refiling(
        self, given: Examples, guessed: Examples, topics: np.ndarray, subtopics: np.ndarray
    ) -> Refiling:
        """The step that files every document as the examples are. Their classes are topic ids.

        `topics` and `subtopics` are the rows' places now.
        """
        ids, classes = np.unique((given + guessed).classes, return_inverse=True)
        rows = Rows(self._rows.terms, self.rows.vectors)
        fitted = fit_classifier(rows, Examples((given + guessed).rows, classes), len(given))
        weights, direction = np.split(fitted.weights, [len(self._terms)])
        strengths = np.abs(weights).max(axis=1)
        count = min(_REFILING_TERMS, np.count_nonzero(strengths))
        kept = np.sort(np.argsort(-strengths, kind="stable")[:count])
        pairs, groups = np.unique(np.stack([subtopics, topics]), axis=1, return_inverse=True)
        return Refiling(
            np.unique(topics[topics >= 0]).tolist(),
            ids.tolist(),
            self._terms[kept],
            (weights * self._rarity[:, None])[kept].ravel(),
            direction.ravel(),
            fitted.offsets.tolist(),
            pairs.T.tolist(),
            unit_rows(means(rows.vectors, groups)).ravel(),
        )

    def taken_by(self, classifier: TopicClassifier) -> np.ndarray:
        return classifier.scores(*self._evidence) > classifier.threshold

    def _unseen_scores(self, members: np.ndarray) -> np.ndarray:
        """Each document's score by a regression that left it out."""
        folds = np.argsort(members, kind="stable").argsort() % _FOLDS
        seen = (folds[:, None] != np.arange(_FOLDS)).astype(np.float32)
        folded = _Folded(self._rows.terms, self._rows.vectors, self._rows, seen)
        weights = ridge(folded, seen * members[:, None], _PENALTY, _STEPS)
        return self._rows.times(weights)[np.arange(len(members)), folds]


@dataclass(frozen=True)
class _Folded(Rows):
    """Each column of targets sees only some of the rows, so that all folds are solved at once."""

    whole: Rows
    seen: np.ndarray

    def gram_times(self, weights: np.ndarray) -> np.ndarray:
        return self.whole.gram_times(weights) * self.seen

    def transposed_times(self, weights: np.ndarray) -> np.ndarray:
        return self.whole.transposed_times(weights)
