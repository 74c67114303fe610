"""A topic from a few of the user's keywords."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from amscluster.cluster.groups import membership
from amscluster.text.options import TextOptions
from amscluster.topics.changes import TopicChanges, stored_features
from amscluster.topics.summary import Topic
from amscluster.topics.update.graph import SampleGraph
from amscluster.topics.update.mentions import mentions
from amscluster.topics.update.names import Openings, described
from amscluster.util.parallel import single_threaded_blas

_AT_RANDOM, _OF_THE_KEYWORDS, _OF_THE_BORDER = 3000, 200, 1000
_NEAR = 0.5  # of a claim's threshold
_TRUST = 0.7  # the points know these documents, and more of their words than signatures do
_STEPS, _RESTART = 3, 0.15
_MENTIONING = 0.2  # the share of a topic that has a keyword, at the least
_PRIOR = 3  # ordinary documents that are counted with each community
_FLOOR = 0.3  # added to each keyword's lift, so that one which is missing does not veto the others
# The cut, as a share of the peak. Keywords that are also met elsewhere need a higher one.
_CUT, _CUT_BY_BACKGROUND, _HIGHEST_CUT = 0.48, 5, 0.8


def keyword_topic(
    topic: Topic,
    subtopic: int,
    assigned: pa.Table,
    texts: Iterable[pa.Table],
    openings: Openings,
    options: TextOptions,
) -> TopicChanges | None:
    """The topic of its `keywords`, with one subtopic and a claim. None if no document has them."""
    uses = mentions(texts, assigned["terms"], topic.keywords, options)
    if not uses.any():
        return None
    by_hash = np.unique(assigned["hash"].to_numpy(), return_index=True)[1]
    uses = uses[by_hash][:, uses[by_hash].any(axis=0)]

    def gathered(more: np.ndarray) -> tuple[np.ndarray, SampleGraph, np.ndarray]:
        chosen = np.union1d(np.arange(min(len(by_hash), _AT_RANDOM)), more)
        graph = SampleGraph(assigned.take(by_hash[chosen]), _TRUST, 0)
        return by_hash[chosen], graph, _members(graph, uses[chosen])

    with single_threaded_blas():
        strength = np.count_nonzero(uses, axis=1) + np.tanh(uses.sum(axis=1))
        surest = np.argsort(-strength, kind="stable")[:_OF_THE_KEYWORDS]
        rows, graph, members = gathered(surest := surest[strength[surest] > 0])
        claim = graph.classifier(members, topic.id, subtopic)
        if len(rows) < len(by_hash):  # learn again, with the documents that a first claim nears
            scores = claim.scores(*stored_features(assigned))[by_hash]
            near = np.flatnonzero(scores > _NEAR * claim.threshold)[:_OF_THE_BORDER]
            # Where they abound, the surest would only skew the graph.
            more = np.union1d(near, surest[: 1 if len(near) == _OF_THE_BORDER else None])
            rows, graph, members = gathered(more)
            claim = graph.classifier(members, topic.id, subtopic)
    found = described(topic, openings, rows, members, options)
    keywords = [*dict.fromkeys(topic.keywords + found.keywords)]
    stability = graph.stability(members, np.ones(len(rows), bool))
    topic = replace(found, name=topic.name, keywords=keywords, stability=stability)
    only = replace(topic, id=subtopic, level="subtopic", parent=topic.id)
    return TopicChanges([topic, only], [claim])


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
