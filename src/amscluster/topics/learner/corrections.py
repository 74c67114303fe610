"""What the user's moves teach about other documents.

Misplaced documents are a biased sample: most lie on a border, among neighbours that are rightly
placed, and learning from them makes the topics worse. So moves teach only where they form a
pattern: they go to one topic, resemble each other, and lie far closer together than the rest.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from amscluster.cluster.groups import means
from amscluster.topics.changes import Step, TopicClassifier
from amscluster.topics.learner.graph import Examples
from amscluster.topics.learner.members import like_examples
from amscluster.topics.learner.sample_graph import SampleGraph
from amscluster.topics.summary import NO_CLUSTER
from amscluster.util.norms import unit_rows

FEWEST_MOVES = 3  # in a pattern
_SHARED_NEIGHBOURS = 2  # make two documents resemble each other, as being neighbours does
# If a fifth of all documents are misplaced, a group that is wholly so draws five times its share
# of the moves. A few moves reach that by chance, so twice as much is asked.
_CONCENTRATION = 10
_LARGE_SHARE, _CONCENTRATION_IF_LARGE = 0.25, 3  # less is asked of a large share of the moves
_LEANING = 0.25  # of a pattern's moves may lean less to the new topic than those that follow them
# A member's target is 1. Later documents that score less than this are mostly rightly placed.
_LOWEST_THRESHOLD = 0.35
_ENOUGH = 5  # answers for a topic
_NEARLY_ALL = 0.7  # of the moves; such a pattern is all that the user is after


def lessons(
    graph: SampleGraph,
    topics: np.ndarray,
    subtopics: np.ndarray,
    moves: dict[int, int],
    weights: np.ndarray,
) -> Iterator[TopicClassifier]:
    """A classifier for each pattern among the `moves`, which give some rows a new topic.

    `topics` and `subtopics` are the rows' places before the moves, and `weights` say how many of
    the run's documents each row stands for.
    """
    moved = np.array([row for row, topic in moves.items() if topics[row] != topic], np.int64)
    wanted = topics.copy()
    wanted[[*moves]] = [*moves.values()]
    for topic in np.unique(wanted[moved]).tolist():
        for pattern in _patterns(graph, moved[wanted[moved] == topic]):
            sources = np.unique(topics[pattern])
            in_sources = np.isin(topics, sources)
            members = like_examples(graph, pattern) & in_sources
            stands_alone = len(pattern) >= _NEARLY_ALL * len(moved)
            if (topics == topic).any() and topic >= 0:
                # Beside a misplaced document lie rightly placed ones, which lean less to its topic.
                leaning = _leaning(graph, topics, topic)
                members &= leaning >= np.quantile(leaning[pattern], 0 if stands_alone else _LEANING)
                members[pattern] = True
            members[[row for row in moves if moves[row] != topic]] = False
            subtopic = _nearest_subtopic(graph, pattern, subtopics, topics == topic, topic)
            classifier = graph.classifier(members, topic, subtopic)
            share = weights[graph.taken_by(classifier) & in_sources].sum() / weights.sum()
            # It takes two moves to mark a place, so only the others are evidence.
            is_large = len(pattern) >= _LARGE_SHARE * len(moved)
            needed = _CONCENTRATION_IF_LARGE if is_large else _CONCENTRATION
            if stands_alone or (len(pattern) - 2) / len(moved) >= needed * share:
                threshold = max(classifier.threshold, _LOWEST_THRESHOLD)
                yield replace(classifier, threshold=threshold, sources=sources.tolist())


def refiling(
    graph: SampleGraph, topics: np.ndarray, subtopics: np.ndarray, answers: Examples
) -> list[Step]:
    """The step that files all documents as the `answers` do, whose classes are topic ids.

    Unlike moves, answers to questions are a fair sample, so all of them teach. A topic with few
    answers also learns from its most central members, unless the answers are against it.
    """
    points, guessed = graph.rows.vectors, answers[:0]
    is_asked = np.isin(np.arange(len(graph)), answers.rows)
    for topic in np.unique(topics[topics >= 0]).tolist():
        given = np.count_nonzero(answers.classes == topic)
        if given or np.count_nonzero(topics[answers.rows] == topic) < FEWEST_MOVES:
            members = np.flatnonzero((topics == topic) & ~is_asked)
            central = np.argsort(points[members] @ -points[members].sum(axis=0), kind="stable")
            # The rows are in random order, so these are spread over the topic's central half.
            rows = np.sort(members[central[: (len(members) + 1) // 2]])[: max(_ENOUGH - given, 0)]
            guessed += Examples(rows, np.full(len(rows), topic))
    if len(np.unique((answers + guessed).classes)) < 2:
        return []
    return [graph.refiling(answers, guessed, topics, subtopics)]


def _leaning(graph: SampleGraph, topics: np.ndarray, topic: int) -> np.ndarray:
    """How much nearer each document is to this topic's centre than to its own topic's."""
    ids, groups = np.unique(topics, return_inverse=True)
    cosines = graph.rows.vectors @ unit_rows(means(graph.rows.vectors, groups)).T
    return cosines[:, ids.searchsorted(topic)] - cosines[np.arange(len(graph)), groups]


def _patterns(graph: SampleGraph, rows: np.ndarray) -> Iterator[np.ndarray]:
    neighbours = (graph.links[rows] > 0).astype(np.int32)
    alike = neighbours[:, rows] + (neighbours @ neighbours.T >= _SHARED_NEIGHBOURS)
    groups = connected_components(alike, directed=False)[1]
    return (rows[groups == each] for each in np.flatnonzero(np.bincount(groups) >= FEWEST_MOVES))


def _nearest_subtopic(
    graph: SampleGraph, rows: np.ndarray, subtopics: np.ndarray, among: np.ndarray, default: int
) -> int:
    """The subtopic of the document `among` some that is nearest to the rows' centre."""
    if not among.any():
        return min(default, NO_CLUSTER)
    points = graph.rows.vectors
    return int(subtopics[among][(points[among] @ points[rows].mean(axis=0)).argmax()])
