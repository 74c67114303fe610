"""Further claims for young topics that have grown, since a few documents teach a narrow one."""

from collections.abc import Iterator

import numpy as np

from amscluster.run.store import Run
from amscluster.topics.amendments import Claim
from amscluster.topics.summary import Topic
from amscluster.topics.update.survey import Survey

_YOUNG = 16  # batches
_GROWTH = 0.4  # since a topic's last claim, so that the claims stay few
_SURROUNDED = 0.4  # the share of a missed document's neighbours that the topic has


def further_claims(survey: Survey, run: Run, found: list[Topic]) -> Iterator[Claim]:
    """`found` are the topics and subtopics of the run's earlier updates."""
    pool, ages, last = survey.pool, survey.ages, len(run.parts) - 1
    topics = [topic for topic in found if topic.level == "topic"]
    is_open = ~np.isin(survey.column("cluster"), [topic.id for topic in topics])
    for topic in (topic for topic in topics if last - topic.added <= _YOUNG):
        claims = [
            (last - part.number, step.subtopic)
            for part in run.parts[topic.added : last]
            for step in part.found.steps
            if isinstance(step, Claim) and step.topic == topic.id
        ]
        subtopic = claims[0][1]
        is_since = ages < min(age for age, each in claims if each == subtopic)
        members = (survey.column("subtopic") == subtopic) & (ages < last)
        if not members.any():
            continue
        # Documents from before its time count against it, or it would creep over its neighbours.
        eligible = is_open & (ages <= np.quantile(ages[members], 0.95))
        missed = eligible & (pool.around(members) > _SURROUNDED)
        both = members | missed
        has_grown = survey.count(both & is_since) >= _GROWTH * survey.count(both & ~is_since)
        if has_grown and (missed & (ages == 0)).any():
            yield pool.claim(members | (pool.refined(both) & eligible), topic.id, subtopic)
