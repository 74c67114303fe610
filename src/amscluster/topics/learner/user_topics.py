"""A topic that the user adds to a finished run, from a few documents or keywords."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from amscluster.cluster.groups import membership
from amscluster.text.options import TextOptions
from amscluster.topics.changes import TopicChanges, TopicClassifier, stored_features
from amscluster.topics.learner.members import whole_subject
from amscluster.topics.learner.names import Openings, described
from amscluster.topics.learner.sample_graph import SampleGraph
from amscluster.topics.summary import Topic

AT_RANDOM, _OF_THE_KEYWORDS, _OF_THE_BORDER = 3000, 200, 1000
_NEAR = 0.5  # of a classifier's threshold
_TRUST = 0.7  # the points know these documents, and more of their words than signatures do
_STEPS, _RESTART = 3, 0.15
_MENTIONING = 0.2  # the share of a topic that has a keyword, at the least
_PRIOR = 3  # ordinary documents that are counted with each community
_FLOOR = 0.3  # added to each keyword's lift, so that one which is missing does not veto the others
# The cut, as a share of the peak. Keywords that are also met elsewhere need a higher one.
_CUT, _CUT_BY_BACKGROUND, _HIGHEST_CUT = 0.48, 5, 0.8


def user_topic(
    topic: Topic,
    subtopic: int,
    assigned: pa.Table,
    examples: np.ndarray,
    uses: np.ndarray,
    openings: Openings,
    options: TextOptions,
) -> TopicChanges | None:
    """The topic with one subtopic and a classifier, or None if there is nothing to learn from.

    `assigned` has the `hash`, `subtopic` and FEATURE_COLUMNS of a run's documents, `examples` are
    some of its rows, and `uses` are the `mentions` of the topic's keywords. Either may be empty.
    """
    if not (len(examples) or uses.any()):
        return None
    distinct, places = distinct_rows(assigned)
    assigned, uses, examples = assigned.take(distinct), uses[distinct], np.unique(places[examples])

    def learnt(more: np.ndarray) -> tuple[np.ndarray, SampleGraph, np.ndarray, TopicClassifier]:
        rows, graph = sample_with(assigned, np.union1d(more, examples))
        members = _members(graph, uses[rows]) if uses.any() else np.zeros(len(rows), bool)
        if len(examples):
            members |= whole_subject(
                graph, rows.searchsorted(examples), assigned["subtopic"].to_numpy()[rows]
            )
        return distinct[rows], graph, members, graph.classifier(members, topic.id, subtopic)

    strength = np.count_nonzero(uses, axis=1) + np.tanh(uses.sum(axis=1))
    surest = np.argsort(-strength, kind="stable")[:_OF_THE_KEYWORDS]
    rows, graph, members, classifier = learnt(surest := surest[strength[surest] > 0])
    if len(rows) < len(distinct):  # learn again, with the documents that a first classifier nears
        scores = classifier.scores(*stored_features(assigned))
        near = np.flatnonzero(scores > _NEAR * classifier.threshold)[:_OF_THE_BORDER]
        # Where they abound, the surest would only skew the sample.
        more = np.union1d(near, surest[: 1 if len(near) == _OF_THE_BORDER else None])
        rows, graph, members, classifier = learnt(more)
    found = described(topic, openings, rows, members, options)
    keywords = [*dict.fromkeys(topic.keywords + found.keywords)]
    stability = graph.stability(members, np.ones(len(rows), bool))
    topic = replace(found, name=topic.name, keywords=keywords, stability=stability)
    only = replace(topic, id=subtopic, level="subtopic", parent=topic.id)
    return TopicChanges([topic, only], [classifier])


def distinct_rows(assigned: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """A row for each text, in the order of their hashes, and the place of every row among those."""
    return np.unique(assigned["hash"].to_numpy(), return_index=True, return_inverse=True)[1:]


def sample_with(distinct: pa.Table, wanted: np.ndarray) -> tuple[np.ndarray, SampleGraph]:
    """The first rows, which are a random sample, with the `wanted` ones; and their graph."""
    rows = np.union1d(np.arange(min(len(distinct), AT_RANDOM)), wanted).astype(np.int64)
    return rows, SampleGraph(distinct.take(rows), _TRUST, 0)


def _members(graph: SampleGraph, uses: np.ndarray) -> np.ndarray:
    """The documents in whose neighbourhoods and communities all the keywords are common."""
    uses = uses[:, uses.any(axis=0)]
    spread = lifts = uses / uses.mean(axis=0)
    for _ in range(_STEPS):
        spread = _RESTART * lifts + (1 - _RESTART) * graph.around(spread)
    near = _together(_RESTART * lifts + (1 - _RESTART) * graph.around(spread))
    wider = [_together(_by_community(lifts, groups)) for groups in graph.groupings]
    scores = np.sqrt(near * np.mean(wider, axis=0))
    scores /= np.average(scores, weights=np.maximum(scores - 1, 1e-6) ** 2 * lifts.sum(axis=1))
    members = scores > min(_CUT + _CUT_BY_BACKGROUND * np.median(scores), _HIGHEST_CUT)
    has_one = uses.sum(axis=1) > 0
    if has_one[members].mean() < _MENTIONING:  # a few mentions say nothing of those around them
        members &= has_one
    return members if members.any() and not members.all() else has_one


def _by_community(lifts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums, sizes = membership(groups) @ lifts, np.bincount(groups)[:, None]
    return ((sums + _PRIOR) / (sizes + _PRIOR))[groups]


def _together(lifts: np.ndarray) -> np.ndarray:
    """Their geometric mean, which no single keyword can carry."""
    return np.maximum(np.exp(np.log(lifts + _FLOOR).mean(axis=1)) - _FLOOR, 1e-6)
