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
from amscluster.topics.summary import HIDDEN, Topic
from amscluster.util.norms import unit_rows

PLACE_COLUMNS = ["cluster", "subtopic", "confidence", "typicality", "fits"]
FEATURE_COLUMNS = ["terms", "point"]
_ARRAYS = {"terms": "<u4", "weights": "<f4", "direction": "<f4"}  # a claim's, as they are stored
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
        if self.sources is not None:
            taken &= np.isin(places["cluster"], self.sources)
        # As for other documents, confidence is a half on the border.
        confidence = 1 - self.threshold / scores[taken] / 2
        values = self.topic, self.subtopic, confidence, scores[taken], True
        for name, value in zip(PLACE_COLUMNS, values, strict=True):
            places[name][taken] = value

    def to_json(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).astype(kind) for name, kind in _ARRAYS.items()}
        return vars(self) | {k: base64.b64encode(v.tobytes()).decode() for k, v in arrays.items()}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "TopicClassifier":
        fields = dict(content)
        for name, kind in _ARRAYS.items():
            fields[name] = np.frombuffer(base64.b64decode(content[name]), kind)
        return cls(**fields)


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


Step = TopicClassifier | Renumbering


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
        steps = [
            TopicClassifier.from_json(s) if "terms" in s else Renumbering(**s)
            for s in content["steps"]
        ]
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


def needed_columns(steps: Sequence[Step]) -> list[str]:
    return FEATURE_COLUMNS if any(isinstance(step, TopicClassifier) for step in steps) else []


def stored_features(assigned: pa.Table) -> Evidence:
    """Documents as claims score them."""
    return unit_rows(unpack(as_rows(assigned["terms"], np.uint32))), as_matrix(assigned, "point")


def _applied(block: pa.Table, steps: Sequence[Step]) -> Places:
    places = {name: block[name].to_numpy().copy() for name in PLACE_COLUMNS}
    evidence: Any = stored_features(block) if needed_columns(steps) else None
    for step in steps:
        step.apply(places, evidence)
    return places
