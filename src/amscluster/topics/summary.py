"""What a fit found, in terms that people read. It loads without the model's arrays."""

from dataclasses import dataclass, field
from typing import Any, Literal

from amscluster.topics.settings import SAMPLE_SIZE

NO_CLUSTER = -1
HIDDEN = -2  # the topic and subtopic of a document that an edit hides; outputs show NO_CLUSTER
COLUMN_OF = {"topic": "cluster", "subtopic": "subtopic", "story": "story"}  # in the assignments


@dataclass(frozen=True)
class Topic:
    """A topic or a subtopic. Its id is for good: a later size or name does not change it."""

    id: int
    name: str
    keywords: list[str]
    phrases: list[str]
    stability: float
    level: Literal["topic", "subtopic"] = "topic"
    parent: int | None = None
    added: int = 0  # the update that found it
    by_user: bool = False  # the user gave its name, which therefore stays whatever it holds


@dataclass(frozen=True)
class FitSummary:
    view: str
    metric: str
    n_runs: int
    agreement: float  # the chosen run's Sokal-Sneath score
    silhouette: float
    k_curve: dict[str, Any] | None  # candidates, scores, runners_up, clear; None if K was given
    fitted_on: int
    reprints: int
    seed: int
    sample_size: int = SAMPLE_SIZE
    scripts: list[str] = field(default_factory=list)  # of the texts, unless vectors join them
