"""Further classifiers for young topics that have grown, since few documents teach a narrow one."""

from collections.abc import Iterator, Sequence

import numpy as np

from amscluster.topics.changes import TopicChanges, TopicClassifier
from amscluster.topics.update.sample import UpdateSample

_YOUNG = 16  # batches
_GROWTH = 0.4  # since a topic's last classifier, so that these stay few
_SURROUNDED = 0.4  # the share of a missed document's neighbours that the topic has


def further_classifiers(
    sample: UpdateSample, updates: Sequence[TopicChanges]
) -> Iterator[TopicClassifier]:
    """`updates` are what each earlier update found, oldest first."""
    graph, ages, last = sample.graph, sample.ages, len(updates) + 1
    topics = [topic for update in updates for topic in update.at("topic")]
    is_open = ~np.isin(sample.column("cluster"), [topic.id for topic in topics])
    for topic in (topic for topic in topics if last - topic.added <= _YOUNG):
        earlier = [
            (last - number, step.subtopic)
            for number, update in enumerate(updates[topic.added - 1 :], topic.added)
            for step in update.steps
            if isinstance(step, TopicClassifier) and step.topic == topic.id
        ]
        subtopic = earlier[0][1]
        is_since = ages < min(age for age, each in earlier if each == subtopic)
        members = (sample.column("subtopic") == subtopic) & (ages < last)
        if not members.any():
            continue
        # Documents from before its time count against it, or it would creep over its neighbours.
        eligible = is_open & (ages <= np.quantile(ages[members], 0.95))
        missed = eligible & (graph.around(members) > _SURROUNDED)
        both = members | missed
        has_grown = sample.count(both & is_since) >= _GROWTH * sample.count(both & ~is_since)
        if has_grown and (missed & (ages == 0)).any():
            yield graph.classifier(members | (graph.refined(both) & eligible), topic.id, subtopic)
