"""The topics and subtopics that an update adds."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from amscluster.text.options import TextOptions
from amscluster.topics.changes import TopicChanges, TopicClassifier
from amscluster.topics.learner.names import Openings, described
from amscluster.topics.summary import Topic
from amscluster.topics.update.candidates import CandidateTopic, candidate_topics
from amscluster.topics.update.relearning import further_classifiers
from amscluster.topics.update.sample import UpdateSample

_SUITS, _SUITS_A_FOUND_TOPIC = 0.65, 0.5
_NEARLY_ALL = 0.9
_THE_USERS = 1 / 3  # a group is no news if the user's own edits take this share of it
_FEWEST_HOSTS = 5
_EVENT_COHESION = 0.14
_HEAD_START, _EACH_BATCH = 12, 1.5  # documents; a thinner trickle is the drift of the seasons
_AT_FIRST, _OF_A_SMALL_BATCH = 8, 1 / 8  # documents in the new batch, or that share of it
_LASTING, _LATELY = 8, 4  # batches
# Least sizes, by the square root of the run's: a fitted subtopic has about a half.
_OF_A_SUBTOPIC, _OF_AN_EVENT = 0.5, 0.75


def new_topics(
    sample: UpdateSample,
    fitted: TopicChanges,
    updates: Sequence[TopicChanges],
    openings: Openings,
    options: TextOptions,
    only_subtopics: bool = False,
) -> TopicChanges:
    """What the newest batch adds to the `fitted` topics and to those of the earlier `updates`.

    With `only_subtopics`, a new subject always stays in the topic that most of it fell in.
    """
    known, number = sum(updates, fitted), len(updates) + 1
    # A loaded model's `fitted` has topics that updates found, but none of their documents.
    later = [topic for update in updates for topic in update.topics]
    sample = sample.after([step for update in updates for step in update.steps])
    found = TopicChanges([], [*further_classifiers(sample, updates)])
    sample = sample.after(found.steps)
    ages = np.full(known.next_id("subtopic") + 1, np.inf)  # the last is for no subtopic
    for topic in (topic for topic in later if topic.level == "subtopic"):
        ages[topic.id] = number - topic.added
    clusters = sample.column("cluster").copy()
    for subject in candidate_topics(sample, ages[sample.column("subtopic")]):
        if sample.is_users[subject.members].mean() > _THE_USERS:
            continue
        every = known + found
        learnt = _learnt_topics(every)
        home = parent_topic(sample, subject, clusters, learnt, only_subtopics)
        if divides := home is not None and home not in learnt:
            subject = replace(subject, members=subject.members & (clusters == home))
        if not is_large_enough(sample, subject, home is not None):
            continue
        members = subject.members
        stability = sample.graph.stability(members, subject.recent)
        own = Topic(every.next_id("subtopic"), "", [], [], stability, "subtopic", home, number)
        topic = replace(own, id=every.next_id("topic"), level="topic") if home is None else own
        taken = [each.name for each in every.topics if each.parent == home]
        kin = None if home is None else clusters == home
        topic = described(topic, openings, sample.rows, members, options, taken, kin)
        clusters[members] = parent = topic.id if home is None else home
        own = replace(topic, id=own.id, level="subtopic", parent=parent)
        classifier = replace(sample.graph.classifier(members, parent, own.id), divides=divides)
        found += TopicChanges([topic, own] if home is None else [own], [classifier])
    return found


def _learnt_topics(changes: TopicChanges) -> list[int]:
    """The topics that the fit lacks, and that classifiers fill."""
    classifiers = (step for step in changes.steps if isinstance(step, TopicClassifier))
    return sorted({s.topic for s in classifiers if not (s.divides or s.sources) and s.topic >= 0})


def parent_topic(
    sample: UpdateSample,
    subject: CandidateTopic,
    clusters: np.ndarray,
    found: Collection[int],
    only_subtopics: bool,
) -> int | None:
    """The topic that it divides, if any. `found` are the topics that updates have brought."""
    members = subject.members

    def suitability(topic: int) -> float:
        hosts = (clusters == topic) & ~members
        return sample.graph.suitability(members, hosts) if hosts.sum() >= _FEWEST_HOSTS else 0

    # A found topic's classifier may have missed them, so it counts even if they fell elsewhere.
    suited = {topic: suitability(topic) for topic in found}
    if max(suited.values(), default=0) >= _SUITS_A_FOUND_TOPIC:
        return max(suited, key=suited.__getitem__)
    counts = np.bincount(clusters[members] + 1, minlength=2)[1:]
    fell_in = int(counts.argmax())
    # New names make documents untypical of a topic whose words they all have.
    is_within = counts.max() >= _NEARLY_ALL * members.sum() and suitability(fell_in) >= _SUITS
    return fell_in if is_within or only_subtopics or not subject.is_foreign else None


def is_large_enough(sample: UpdateSample, subject: CandidateTopic, is_subtopic: bool) -> bool:
    """The more alike its documents, the more it needs: an event has its story meanwhile."""
    members, root = subject.members, np.sqrt(sample.weights.sum())
    if not members.any():
        return False
    size, batches = sample.count(members), np.quantile(sample.ages[members], 0.9) + 1
    tightness = min((sample.graph.cohesion(members) / _EVENT_COHESION) ** 2, _OF_AN_EVENT)
    if size < max(tightness * root, _HEAD_START + _EACH_BATCH * batches):
        return False
    # Earlier documents stay where they are, so the new batch's are all that it starts with.
    is_new = sample.ages == 0
    if sample.count(members & is_new) < min(_AT_FIRST, _OF_A_SMALL_BATCH * sample.count(is_new)):
        return False
    # For the same reason, a subtopic must fill now or be likely to last.
    to_come = sample.count(members & (sample.ages < (_LATELY if batches >= _LASTING else 1)))
    return not is_subtopic or bool(to_come >= _OF_A_SUBTOPIC * root)
