"""New subjects: groups of like documents that are nearly all recent."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from amscluster.topics.summary import NO_CLUSTER
from amscluster.topics.update.sample import RECENT_BATCHES, UpdateSample
from amscluster.util.g_test import log_likelihood_ratio

_FEWEST, _FEWEST_NOW = 15, 2  # documents in a subject, and of those in the new batch
_SURPRISE = 12  # a log likelihood ratio that chance reaches once in two million times
_MOST_TRIES = 8
_ROUNDS = 3
_FRESH = 0.3  # of the way from the usual share of recent neighbours to the members'
_FOREIGN = 0.25  # members are foreign to their topics if so few others there are less typical
_OLD_IN_CORE = 0.15  # old documents that a subject's core may have, for each new one
_AMID = 0.55  # of the recent documents
_FEWEST_OLD = 10
_BEYOND_A_FLOOD, _FLOOD_SURPRISE = 2, 4  # times its odds of being recent, and how surely
_UNFIT_BY_CHANCE = np.array([8500, 1500])  # documents that fit their topic, and that do not


@dataclass(frozen=True)
class CandidateTopic:
    """A subject that is new, and may become a topic or a subtopic."""

    members: np.ndarray  # a flag for each of the sample's documents
    recent: np.ndarray  # the documents of its time
    is_foreign: bool  # to the topics that its documents fell in


def candidate_topics(sample: UpdateSample, known: np.ndarray) -> Iterator[CandidateTopic]:
    """The most surprising first. `known` is the age of each document's subtopic, in batches."""
    free = np.ones(len(sample.ages), bool)
    windows = _windows(sample.ages, known)
    untried = np.ones(windows.shape, bool)
    for _ in range(_MOST_TRIES):
        tests = [
            _most_recent_group(sample, *each, free) for each in zip(windows, untried, strict=True)
        ]
        best = int(np.argmax([surprise for surprise, _ in tests]))
        (surprise, group), recent = tests[best], windows[best]
        if surprise < _SURPRISE:
            return
        untried[best] &= ~group
        members = _gathered(sample, group, recent, free)
        if members.sum() < _FEWEST or (members & (sample.ages == 0)).sum() < _FEWEST_NOW:
            continue
        is_foreign = _rank_at_home(sample, members) < _FOREIGN
        subject = CandidateTopic(members, recent, is_foreign)
        if _is_new(sample, subject, free):
            free &= ~members
            untried &= ~(group | members)
            yield subject


def _windows(ages: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The last batch, the last 2, 4, 8 and so on, since a subject may trickle in."""
    longest = int(np.clip(ages.max(), 1, RECENT_BATCHES))
    lengths = np.minimum(2 ** np.arange((longest - 1).bit_length() + 1), longest)[:, None]
    # What was found within that time is not new again.
    return (ages < lengths) & (known >= lengths)


def _fresh(sample: UpdateSample, recent: np.ndarray) -> np.ndarray:
    """A model that was loaded without its documents knows only what does not fit it."""
    return ~sample.column("fits") if recent.all() else recent


def _most_recent_group(
    sample: UpdateSample, recent: np.ndarray, untried: np.ndarray, free: np.ndarray
) -> tuple[float, np.ndarray]:
    # Each topic is tested by itself, so that a day with much sport does not make sport new.
    topics, usual = sample.column("cluster") + 1, np.zeros(2)
    if recent.all():
        recent, topics, usual = _fresh(sample, recent), 0 * topics, _UNFIT_BY_CHANCE
    best = 0.0, ~recent
    for groups in sample.graph.groupings:
        shape = 2, groups.max() + 1, topics.max() + 1
        cells = np.ravel_multi_index((recent, groups, topics), shape)
        counts = np.bincount(cells, free, np.prod(shape)).reshape(shape)
        old, new = counts.sum(axis=2)
        is_live = np.bincount(groups, untried & recent & (sample.ages == 0)) >= _FEWEST_NOW
        is_open = 2 * np.bincount(groups, untried & recent) > new
        scores = _recency(counts, usual) * (
            is_live & is_open & (2 * new >= np.maximum(old, _FEWEST))
        )
        if scores.max() > best[0]:
            best = float(scores.max()), (groups == scores.argmax()) & free
    return best


def _recency(counts: np.ndarray, more: np.ndarray) -> np.ndarray:
    """Each group's signed log likelihood ratio against the rest, summed over the topics.

    `counts` are old and recent documents by groups by topics, and the rest has `more` of both.
    """
    rest = counts.sum(axis=1, keepdims=True) - counts + more[:, None, None]
    return log_likelihood_ratio(np.stack([counts, rest])[:, ::-1]).sum(axis=1)


def _gathered(
    sample: UpdateSample, group: np.ndarray, recent: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """The recent documents that are like the group, and not among as many old ones as usual."""
    graph, eligible, fresh = sample.graph, recent & free, _fresh(sample, recent)
    members = group & fresh
    if not fresh.all():
        freshness = graph.around(graph.around(fresh.astype(np.float32)))
        usual, own = np.median(freshness[~fresh]), np.median(freshness[members])
        eligible &= freshness >= usual + _FRESH * (own - usual)
    for _ in range(_ROUNDS):
        members = graph.refined(members) & eligible
    return members


def _rank_at_home(sample: UpdateSample, members: np.ndarray) -> float:
    """For a usual member, the share of its topic's other documents that are less typical."""
    topics, typicality = sample.column("cluster"), sample.column("typicality")
    ranks = np.zeros(len(topics))
    for topic in np.unique(topics[members & (topics != NO_CLUSTER)]):
        own = topics == topic
        others = np.sort(typicality[own & ~members])
        ranks[own] = others.searchsorted(typicality[own]) / max(len(others), 1)
    return float(np.median(ranks[members]))


def _is_new(sample: UpdateSample, subject: CandidateTopic, free: np.ndarray) -> bool:
    """A surge of a known subject has old documents at its very heart."""
    members, recent = subject.members, subject.recent
    core = np.bincount(recent[(sample.graph.likeness(members) >= 1) & free], minlength=2)
    old, new = core
    # Amid ordinary news, a foreign subject may take in old misfits, which say little against it.
    is_loose = subject.is_foreign and members.sum() < _AMID * recent.sum()
    if old > new * (1 if is_loose else _OLD_IN_CORE):
        return False
    # A flood of one topic spills into others, where it is no newer than at home.
    topics = sample.column("cluster") + 1
    others = np.stack([np.bincount(topics, at & free & ~members) for at in (~recent, recent)])
    others = others[:, others[0] >= _FEWEST_OLD]
    if not others.size:
        return True
    flood = others[:, (others[1] / others[0]).argmax()] * [1, _BEYOND_A_FLOOD]
    return bool(_recency(core[:, None, None], flood)[0] >= _FLOOD_SURPRISE)
