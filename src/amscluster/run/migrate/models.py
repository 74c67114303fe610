"""Text models of formats 1 and 2, read as the present format. Their files stay as they are.

A model of format 1 (release 0.1.0) has topics but no subtopics, and learnt from bodies alone and
uncleaned. One of format 2 (release 0.2.0) learnt from texts with their datelines and bylines.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from amscluster.topics.summary import NO_CLUSTER

if TYPE_CHECKING:
    from amscluster.text.options import TextOptions
    from amscluster.topics.model import Member

FORMER_FORMATS = (1, 2)


def as_present(description: dict[str, Any]) -> dict[str, Any]:
    """The content of model.json, with the values that stand for what older ones lack.

    `topics` is there only if the model has no topics.json.
    """
    lacking: dict[str, Any] = {"identity": None, "embedding_prompt": None, "boilerplate": None}
    described: dict[str, Any] = lacking | {"drops_credits": False} | description
    described["options"] = {"furniture": []} | described["options"]
    described["summary"] = dict(described["summary"])
    if topics := described["summary"].pop("topics", None):
        described["topics"] = [{"id": id, **topic} for id, topic in enumerate(topics)]
    return described


def present_terms(terms: list[str], options: "TextOptions") -> list[str]:
    """Format 1 has "newyork" for a dictionary's "new york"."""
    from amscluster.text.terms import as_written

    written = as_written(options)
    return [written.get(term, term) for term in terms]


@dataclass(frozen=True)
class NearestCentre:
    """What a model of format 1 has for a tree: the centres of the k-means run that AMS chose."""

    chosen: "Member"
    n_topics: int

    def assign(
        self, points: dict[str, np.ndarray], filed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        topics = self.chosen.clusters[self.chosen.costs(points).argmin(axis=1)]
        return topics, np.full(len(topics), NO_CLUSTER)

    def chances(self, points: dict[str, np.ndarray]) -> np.ndarray:
        return np.eye(self.n_topics)[self.assign(points, np.zeros(0))[0]]

    def arrays(self) -> dict[str, np.ndarray]:
        return {}
