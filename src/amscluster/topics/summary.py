"""What a fit found, in terms that people read. It loads without the model's arrays."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from amscluster.topics.settings import SAMPLE_SIZE

NO_CLUSTER = -1
HIDDEN = -2  # the topic and subtopic of a document that an edit hides; outputs show NO_CLUSTER
# The stored confidence of an example, which no later classifier may move. Outputs show it as 1.
GIVEN = 1 + 2**-23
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
    description: str = ""  # a sentence, if `amscluster name` has asked for one


class CategorySummary(TypedDict):
    """The user's categories, as the fit learnt them. They are the first topics."""

    names: list[str]
    examples: list[int]  # how many each has
    left_out: list[str]  # those with no usable example, and no keyword in any document
    confusion: list[list[int]] | None  # the examples in cross-validation, true by predicted
    settings: dict[str, Any]  # the REMEMBERED ones


@dataclass(frozen=True)
class FitSummary:
    """The facts about a fit that reports show."""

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
    categories: CategorySummary | None = None

    @property
    def accuracy(self) -> float | None:
        """The share of the categories' examples that cross-validation files rightly, if known."""
        table = self.categories["confusion"] or [] if self.categories else []
        total = sum(map(sum, table))
        return sum(row[n] for n, row in enumerate(table)) / total if total else None
