"""What updates and corrections add to a fitted model, whose own arrays never change."""

import base64
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.stories.signature import TERM_BITS, as_rows, unpack
from amscluster.topics.documents import as_matrix
from amscluster.topics.summary import GIVEN, HIDDEN, NO_CLUSTER, Topic
from amscluster.util.norms import unit_rows

PLACE_COLUMNS = ["cluster", "subtopic", "confidence", "typicality", "fits"]
FEATURE_COLUMNS = ["terms", "point"]
_ARRAYS = {"terms": "<u4", "weights": "<f4", "direction": "<f4", "centres": "<f4"}  # as stored
_BLOCK = 50_000

Places = dict[str, np.ndarray]
Evidence = tuple[sparse.csr_array, np.ndarray]  # the documents' terms, and their points


@dataclass(frozen=True)
class TopicClassifier:
    """Takes the documents whose terms and point score above a threshold.

    Terms are hashed, so it can go by words that the first fit never saw.
    """

    topic: int
    subtopic: int
    terms: np.ndarray
    weights: np.ndarray
    direction: np.ndarray
    threshold: float
    divides: bool = False  # it only picks a subtopic, for documents that are in its topic already
    sources: list[int] | None = None  # the only topics that it takes from, if there is a limit

    def scores(self, rows: sparse.csr_array, points: np.ndarray) -> np.ndarray:
        weights = np.zeros(2**TERM_BITS, np.float32)
        weights[self.terms] = self.weights
        # BLAS would round a document's sum by its place in the batch.
        return rows @ weights + (points * self.direction).sum(axis=1)

    def apply(self, places: Places, evidence: Evidence) -> None:
        scores = self.scores(*evidence)
        taken = (scores > self.threshold) & (places["cluster"] != HIDDEN)
        if self.divides:
            places["subtopic"][taken & (places["cluster"] == self.topic)] = self.subtopic
            return
        taken &= places["confidence"] < GIVEN
        if self.sources is not None:
            taken &= np.isin(places["cluster"], self.sources)
        # As for other documents, confidence is a half on the border.
        confidence = 1 - self.threshold / scores[taken] / 2
        values = self.topic, self.subtopic, confidence, scores[taken], True
        for name, value in zip(PLACE_COLUMNS, values, strict=True):
            places[name][taken] = value

    def to_json(self) -> dict[str, Any]:
        return _encoded(vars(self))


@dataclass(frozen=True)
class Refiling:
    """Files the documents of some topics anew, each under the topic with the highest score.

    A document that changes its topic gets the subtopic there whose centre is nearest.
    """

    sources: list[int]
    topics: list[int]
    terms: np.ndarray
    weights: np.ndarray  # flat: the terms by the topics
    direction: np.ndarray  # flat: the point's dimensions by the topics
    offsets: list[float]
    subtopics: list[tuple[int, int]]  # each one's id and its topic
    centres: np.ndarray  # flat: the subtopics by the point's dimensions

    def apply(self, places: Places, evidence: Evidence) -> None:
        rows = np.flatnonzero(
            np.isin(places["cluster"], self.sources) & (places["confidence"] < GIVEN)
        )
        points, count = evidence[1][rows].astype(np.float64), len(self.topics)
        scores = evidence[0][rows][:, self.terms.astype(np.int32)] @ self.weights.reshape(-1, count)
        scores = scores + points @ self.direction.reshape(-1, count) + self.offsets
        topics = np.array(self.topics)[scores.argmax(axis=1)]
        ids, parents = np.array(self.subtopics).T
        cosines = points @ self.centres.reshape(len(ids), -1).T
        nearest = ids[np.where(parents == topics[:, None], cosines, -2).argmax(axis=1)]
        nearest[~np.isin(topics, parents)] = NO_CLUSTER
        stays = topics == places["cluster"][rows]
        places["subtopic"][rows] = np.where(stays, places["subtopic"][rows], nearest)
        second, best = np.sort(scores, axis=1)[:, -2:].T
        places["cluster"][rows], places["confidence"][rows] = (
            topics,
            1 / (1 + np.exp(second - best)),
        )

    def to_json(self) -> dict[str, Any]:
        return _encoded(vars(self))


@dataclass(frozen=True)
class Renumbering:
    """Pairs of an id and the one that it becomes, and then of a subtopic and its new topic."""

    topics: list[tuple[int, int]]
    subtopics: list[tuple[int, int]]
    parents: list[tuple[int, int]] = field(default_factory=list)

    def apply(self, places: Places, evidence: object) -> None:
        for pairs, by, name in (
            (self.topics, "cluster", "cluster"),
            (self.subtopics, "subtopic", "subtopic"),
            (self.parents, "subtopic", "cluster"),
        ):
            if pairs:
                old, new = np.array(sorted(pairs), np.int32).T
                at = old.searchsorted(places[by]).clip(max=len(old) - 1)
                places[name] = np.where(old[at] == places[by], new[at], places[name])

    def to_json(self) -> dict[str, Any]:
        return vars(self)


Step = TopicClassifier | Refiling | Renumbering


def _encoded(fields: dict[str, Any]) -> dict[str, Any]:
    arrays = {name: fields[name].astype(_ARRAYS[name]) for name in _ARRAYS if name in fields}
    return fields | {name: base64.b64encode(a.tobytes()).decode() for name, a in arrays.items()}


def _decoded(content: dict[str, Any]) -> Step:
    stored = (name for name in _ARRAYS if name in content)
    arrays = {
        name: np.frombuffer(base64.b64decode(content[name]), _ARRAYS[name]) for name in stored
    }
    kind = Refiling if "centres" in arrays else TopicClassifier if arrays else Renumbering
    fields: dict[str, Any] = content | arrays
    return kind(**fields)


@dataclass(frozen=True)
class TopicChanges:
    """Topics, and the steps that lead a document to them from where the fit puts it."""

    topics: list[Topic]
    steps: list[Step] = field(default_factory=list)

    def __add__(self, later: "TopicChanges") -> "TopicChanges":
        return TopicChanges(self.topics + later.topics, self.steps + later.steps)

    def at(self, level: str) -> list[Topic]:
        return [topic for topic in self.topics if topic.level == level]

    def next_id(self, level: str) -> int:
        """Past those that were merged away, too."""
        mergers = (step for step in self.steps if isinstance(step, Renumbering))
        gone = [id for s in mergers for id, _ in (s.topics if level == "topic" else s.subtopics)]
        return 1 + max([-1, *gone, *(topic.id for topic in self.at(level))])

    def to_json(self) -> dict[str, Any]:
        return {"topics": [*map(asdict, self.topics)], "steps": [s.to_json() for s in self.steps]}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "TopicChanges":
        steps = [*map(_decoded, content["steps"])]
        return cls([Topic(**topic) for topic in content["topics"]], steps)


def apply_steps(assigned: pa.Table, steps: Sequence[Step]) -> pa.Table:
    """The table with its PLACE_COLUMNS after the steps. It must have their `needed_columns`."""
    if not (steps and len(assigned)):
        return assigned
    blocks = [_applied(assigned.slice(n, _BLOCK), steps) for n in range(0, len(assigned), _BLOCK)]
    for name in PLACE_COLUMNS:
        column = pa.chunked_array([block[name] for block in blocks])
        assigned = assigned.set_column(assigned.column_names.index(name), name, column)
    return assigned


def chances_after(assigned: pa.Table, chances: np.ndarray, changes: TopicChanges) -> np.ndarray:
    """Documents by topic ids: the `chances` of the fitted topics, after the `changes`.

    A document's own topic has its highest score, and one without a topic has only zeros.
    """
    places = {name: assigned[name].to_numpy().copy() for name in PLACE_COLUMNS}
    evidence: Any = stored_features(assigned) if needed_columns(changes.steps) else None
    width, rows = max(changes.next_id("topic"), chances.shape[1]), np.arange(len(chances))
    chances = np.pad(chances, ((0, 0), (0, width - chances.shape[1])))
    for step in changes.steps:
        if isinstance(step, Renumbering):
            heirs = np.array([dict(step.topics).get(id, id) for id in range(width)])
            chances = chances @ (heirs[:, None] == np.arange(width))
        elif isinstance(step, TopicClassifier) and not step.divides and step.topic >= 0:
            share = np.clip(step.scores(*evidence) / step.threshold / 2, 0, 1)
            chances *= 1 - share[:, None]
            chances[:, step.topic] += share
        step.apply(places, evidence)
    own, best = places["cluster"].clip(min=0), chances.argmax(axis=1)
    chances[rows, best], chances[rows, own] = chances[rows, own], chances[rows, best]
    return chances[:, : changes.next_id("topic")] * (places["cluster"] >= 0)[:, None]


def needed_columns(steps: Sequence[Step]) -> list[str]:
    return [] if all(isinstance(step, Renumbering) for step in steps) else FEATURE_COLUMNS


def stored_features(assigned: pa.Table) -> Evidence:
    """Documents' hashed terms and their points, which are what classifiers score."""
    return unit_rows(unpack(as_rows(assigned["terms"], np.uint32))), as_matrix(assigned, "point")


def _applied(block: pa.Table, steps: Sequence[Step]) -> Places:
    places = {name: block[name].to_numpy().copy() for name in PLACE_COLUMNS}
    evidence: Any = stored_features(block) if needed_columns(steps) else None
    for step in steps:
        step.apply(places, evidence)
    return places
