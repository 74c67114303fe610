"""A fitted topic model, its parts, and how it assigns documents.

The `Tree` gives a document its topic and subtopic, the `Ensemble` says how sure that is, and the
`Profiles` say how typical the document is of its topic. `Categories`, if the user gave any, have
the first word on its topic.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from amscluster.cluster.borders import Borders
from amscluster.cluster.groups import membership
from amscluster.cluster.kmeans import distances
from amscluster.embed.linear import LinearClassifier
from amscluster.embed.rows import Rows, multiply
from amscluster.text.cleaning import Cleaner
from amscluster.text.count import Counts
from amscluster.text.options import TextOptions
from amscluster.text.spelling import spelling
from amscluster.topics.counting import clean, count_piece, text_facts
from amscluster.topics.documents import WORTH_PROCESSES, as_lists, as_matrix, cost, pieces
from amscluster.topics.embeddings import with_embeddings
from amscluster.topics.features import Features
from amscluster.topics.settings import FitSettings
from amscluster.topics.summary import GIVEN, NO_CLUSTER, FitSummary, Topic
from amscluster.topics.views import MAP_VIEW, Views, joined
from amscluster.util.norms import row_squares
from amscluster.util.parallel import map_threads, single_threaded_blas, stream_processes

UNFIT_SHARE = 0.05
_SOFTENING = 0.25  # the borders' scores would give nearly every document a chance of 0 or 1


class TopicAssigner(Protocol):
    """What a model asks of its tree. `points` are some documents in each view."""

    @property
    def n_topics(self) -> int: ...

    def assign(
        self, points: dict[str, np.ndarray], filed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each document's topic and subtopic. `filed` gives the topic where it is not -1."""

    def chances(self, points: dict[str, np.ndarray]) -> np.ndarray:
        """Each document's chance of being in each topic."""

    def arrays(self) -> dict[str, np.ndarray]:
        """What is saved of it, by name."""


@dataclass(frozen=True)
class Tree:
    """The borders that give a point its branch, and then a leaf of that branch.

    A branch is a topic as it was fitted. A leaf stands for a subtopic, whose parent in the model's
    list of topics is the document's topic. So topics can be merged without touching these arrays.
    """

    branches: Borders
    leaves: Borders  # of all branches, side by side
    branch_of: np.ndarray  # each leaf's
    subtopic_of: np.ndarray  # each leaf's id

    def place(
        self, points: np.ndarray, filed: np.ndarray | int = -1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each point's branch, and its subtopic's id. `filed` gives a branch where it is not -1."""
        branches = np.where(filed >= 0, filed, self.branches.clusters(points))
        scores = np.where(self.branch_of == branches[:, None], self.leaves.scores(points), -np.inf)
        return branches, self.subtopic_of[scores.argmax(axis=1)]

    @property
    def n_topics(self) -> int:
        return len(self.branches.offsets)

    def assign(
        self, points: dict[str, np.ndarray], filed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.place(joined(points), filed)

    def chances(self, points: dict[str, np.ndarray]) -> np.ndarray:
        return _softmax(_SOFTENING * self.branches.scores(joined(points)))

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"branch_of": self.branch_of, "subtopic_of": self.subtopic_of}
        for name, borders in (("branch", self.branches), ("leaf", self.leaves)):
            arrays |= {f"{name}_weights": borders.weights, f"{name}_offsets": borders.offsets}
        return arrays


@dataclass(frozen=True)
class Categories:
    """The user's categories, which are the tree's first branches."""

    classifier: LinearClassifier
    gate: LinearClassifier | None  # scores below 0 if a document suits none; None if all must
    hashes: np.ndarray  # of the examples' texts, ascending
    classes: np.ndarray  # each example's category

    @staticmethod
    def features(rows: Rows, points: np.ndarray) -> Rows:
        """What its classifiers see of documents, given their points in the joined views."""
        return Rows(rows.terms, np.hstack([points, rows.vectors]))

    def with_examples(self, hashes: np.ndarray, classes: np.ndarray) -> "Categories":
        hashes, first = np.unique(np.r_[hashes, self.hashes], return_index=True)
        return replace(self, hashes=hashes, classes=np.r_[classes, self.classes][first])

    def chances(self, features: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Each category's chance among the categories, and the chance that any of them suits."""
        scores = self.classifier.scores(features)
        gate = self.gate.scores(features)[:, 0] if self.gate else np.full(len(scores), np.inf)
        return _softmax(scores), (1 + np.tanh(gate / 2)) / 2

    def place(self, features: Rows, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each document's category or -1, and a confidence that is a half on a border."""
        chances, suits = self.chances(features)
        second, best = np.sort(np.pad(chances, ((0, 0), (1, 0))), axis=1)[:, -2:].T
        filed = np.where(suits > 0.5, chances.argmax(axis=1), -1)
        confidence = np.where(filed < 0, 1 - suits, np.minimum(best / (best + second), suits))
        is_example = np.isin(hashes, self.hashes)
        filed[is_example] = self.classes[self.hashes.searchsorted(hashes[is_example])]
        return filed, np.where(is_example, GIVEN, confidence)


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Member:
    """One candidate clustering of the fit, as centres in one view under one metric."""

    view: str
    metric: str
    centres: np.ndarray
    clusters: np.ndarray  # the delivered cluster that each centre mostly falls in

    def costs(self, points: dict[str, np.ndarray]) -> np.ndarray:
        """Squared distances, documents by centres."""
        costs = distances(points[self.view], self.centres, self.metric)
        return costs**2 if self.metric == "cityblock" else costs


@dataclass(frozen=True)
class Ensemble:
    """The candidate clusterings, which vote on how surely a document is in its topic."""

    members: list[Member]  # the first is the run that AMS chose

    def confidence(self, points: dict[str, np.ndarray], clusters: np.ndarray) -> np.ndarray:
        """The mean of the runs' votes for each document's cluster.

        A run votes near 1 for a document deep inside that cluster, a half for one on its border,
        and near 0 for one that it puts firmly elsewhere.
        """

        def vote(member: Member) -> np.ndarray:
            # With a row for each centre, the minima run along long rows.
            costs = np.ascontiguousarray(member.costs(points).T)
            agrees = member.clusters[:, None] == clusters
            own = np.where(agrees, costs, 1e20).min(axis=0) + 1e-9
            rival = np.where(agrees, 1e20, costs).min(axis=0) + 1e-9
            return rival / (own + rival)

        return np.asarray(sum(map_threads(vote, self.members))) / len(self.members)


@dataclass(frozen=True)
class Profiles:
    """Each topic's centroid of terms, which tells how typical a document is of it.

    The views' angles alone would not show a document that suits no topic.
    """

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


@dataclass(frozen=True)
class Model:
    """Everything that is needed to put a document into a topic and a subtopic."""

    cleaner: Cleaner
    embedding_model: str | None
    embedding_prompt: str | None
    features: Features
    views: Views
    tree: TopicAssigner
    ensemble: Ensemble
    profiles: Profiles
    summary: FitSummary
    topics: list[Topic]  # topics, then subtopics
    categories: Categories | None = None

    @property
    def options(self) -> TextOptions:
        return self.cleaner.options

    @property
    def settings(self) -> FitSettings:
        """The settings that the model was fitted with."""
        summary, count = self.summary, sum(topic.level == "topic" for topic in self.topics)
        settings = FitSettings(
            None if summary.k_curve else count,
            summary.seed,
            self.options,
            self.embedding_model,
            summary.sample_size,
            self.embedding_prompt,
        )
        return (
            replace(settings, **summary.categories["settings"]) if summary.categories else settings
        )

    def assign(
        self, documents: Iterable[pa.Table], known: pa.Table | None = None
    ) -> Iterator[pa.Table]:
        """A row for each document, in order. `known` has the rows of texts already assigned."""
        hashes = pa.array([], pa.uint64()) if known is None else known["hash"].combine_chunks()

        def new_text(piece: pa.Table) -> int:
            return cost(piece.filter(pc.invert(pc.is_in(piece["hash"], hashes))))

        ready = self._pieces(documents)
        return stream_processes(partial(self._assign, known), ready, new_text, WORTH_PROCESSES)

    def assign_with_chances(
        self, documents: Iterable[pa.Table]
    ) -> Iterator[tuple[pa.Table, np.ndarray]]:
        """As `assign`, with each document's chance of being in each of the fitted topics."""
        return stream_processes(self._with_chances, self._pieces(documents), cost, WORTH_PROCESSES)

    def blank(self) -> pa.Table:
        """The assignments of no documents."""
        one = pa.table({"text": pa.array([""], pa.large_string()), "hash": np.zeros(1, np.uint64)})
        if self.features.vector_mean.size:
            one = one.append_column("vector", as_lists(self.features.vector_mean[None]))
        return self._assign(None, one)[:0]

    def assign_rows(self, documents: pa.Table, counts: Counts, rows: Rows) -> pa.Table:
        """The assignments of cleaned documents, given their counts and their rows of features."""
        with single_threaded_blas():
            points = self.views.points(rows)
            filed, sureness = np.full(len(rows), -1), np.ones(len(rows))
            if self.categories:
                features = Categories.features(rows, joined(points))
                filed, sureness = self.categories.place(features, documents["hash"].to_numpy())
            branches, subtopics = self.tree.assign(points, filed)
            labels = branches.copy()
            confidence = self.ensemble.confidence(points, branches)
            confidence = np.where(filed < 0, np.minimum(confidence, sureness), sureness)
        typicality = self.profiles.typicality(rows.terms, branches, known_share(counts, rows))
        for row in np.flatnonzero(np.diff(rows.terms.indptr) == 0).tolist():
            texts = (documents[name][row].as_py() for name in ("title", "text"))
            can_be_placed = rows.vectors.size or confidence[row] >= GIVEN
            if not (can_be_placed and spelling("".join(texts)).strip()):
                labels[row], subtopics[row], confidence[row] = NO_CLUSTER, NO_CLUSTER, 0
        return pa.table(
            {
                "hash": documents["hash"],
                "cluster": labels.astype(np.int32),
                "subtopic": subtopics.astype(np.int32),
                "confidence": confidence.astype(np.float32),
                "typicality": typicality.astype(np.float32),
                "fits": typicality > self.profiles.floor,
                "point": as_lists(points[MAP_VIEW].astype(np.float32)),
            }
            | text_facts(documents)
        )

    def _pieces(self, documents: Iterable[pa.Table]) -> Iterator[pa.Table]:
        ready = pieces(documents, self.summary.seed)
        if not self.embedding_model:
            return ready
        embedding = self.embedding_model, self.embedding_prompt
        return (with_embeddings(clean(self.cleaner, piece), *embedding) for piece in ready)

    def _with_chances(self, piece: pa.Table) -> tuple[pa.Table, np.ndarray]:
        documents, counts, _ = count_piece(self.cleaner, piece)
        rows = self.features.rows(counts, as_matrix(piece))
        points = self.views.points(rows)
        chances = self.tree.chances(points)
        if self.categories:
            among, suits = self.categories.chances(Categories.features(rows, joined(points)))
            chances *= 1 - suits[:, None]
            chances[:, : among.shape[1]] = among * suits[:, None]
        return self.assign_rows(documents, counts, rows), chances

    def _assign(self, known: pa.Table | None, piece: pa.Table) -> pa.Table:
        if known is None:
            documents, counts, _ = count_piece(self.cleaner, piece)
            rows = self.features.rows(counts, as_matrix(piece))
            return self.assign_rows(documents, counts, rows)
        places = pc.index_in(piece["hash"], known["hash"].combine_chunks()).fill_null(-1).to_numpy()
        new = places < 0
        if not new.any():
            return known.take(places)
        both = [known.take(places[~new]), self._assign(None, piece.filter(new)).cast(known.schema)]
        return pa.concat_tables(both).take(np.argsort(new, kind="stable").argsort())


def known_share(counts: Counts, rows: Rows) -> np.ndarray:
    """The share of each document's terms that the model knows."""
    known = np.diff(rows.terms.indptr)
    return np.minimum(known / np.maximum(np.diff(counts.matrix.indptr), 1), 1)
