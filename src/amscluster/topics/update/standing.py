"""Whether a new subject is a topic, a subtopic, or as yet only an event."""

from collections.abc import Collection

import numpy as np

from amscluster.topics.update.novelty import Subject
from amscluster.topics.update.survey import Survey

_SUITS, _SUITS_A_FOUND_TOPIC = 0.65, 0.5
_NEARLY_ALL, _CLOSE = 0.9, 0.25
_FEWEST_HOSTS = 5
_EVENT_COHESION = 0.14
_HEAD_START, _EACH_BATCH = 12, 1.5  # documents; a thinner trickle is the drift of the seasons
_LASTING, _LATELY = 8, 4  # batches
# Least sizes, by the square root of the run's: a fitted subtopic has about a half.
_OF_A_SUBTOPIC, _OF_AN_EVENT = 0.5, 0.75


def home_of(
    survey: Survey, subject: Subject, clusters: np.ndarray, found: Collection[int]
) -> int | None:
    """The topic that it divides, if any. `found` are the topics that updates have brought."""
    members = subject.members

    def suitability(topic: int) -> float:
        hosts = (clusters == topic) & ~members
        return survey.pool.suitability(members, hosts) if hosts.sum() >= _FEWEST_HOSTS else 0

    # A found topic's claim may have missed them, so it counts even if they fell elsewhere.
    suited = {topic: suitability(topic) for topic in found}
    if max(suited.values(), default=0) >= _SUITS_A_FOUND_TOPIC:
        return max(suited, key=suited.__getitem__)
    counts = np.bincount(clusters[members] + 1, minlength=2)[1:]
    fell_in = int(counts.argmax())
    hosts = (clusters == fell_in) & ~members
    # Anything is typical of a topic of leftovers, though it has none of its words.
    if subject.cohesion < _EVENT_COHESION / 2 and (
        not hosts.any() or survey.pool.closeness(members, hosts) < _CLOSE
    ):
        return None
    # New names make documents untypical of a topic whose words they all have.
    is_within = counts.max() >= _NEARLY_ALL * members.sum() and suitability(fell_in) >= _SUITS
    return fell_in if is_within or not subject.is_foreign else None


def is_large_enough(survey: Survey, subject: Subject, is_subtopic: bool) -> bool:
    """The more alike its documents, the more it needs: an event has its story meanwhile."""
    members, root = subject.members, np.sqrt(survey.weights.sum())
    if not members.any():
        return False
    size, batches = survey.count(members), np.quantile(survey.ages[members], 0.9) + 1
    tightness = min((subject.cohesion / _EVENT_COHESION) ** 2, _OF_AN_EVENT)
    if size < max(tightness * root, _HEAD_START + _EACH_BATCH * batches):
        return False
    # Earlier documents stay where they are, so a subtopic must fill now or be likely to last.
    to_come = survey.count(members & (survey.ages < (_LATELY if batches >= _LASTING else 1)))
    return not is_subtopic or bool(to_come >= _OF_A_SUBTOPIC * root)
