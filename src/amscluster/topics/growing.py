"""Growing the tree of topics and subtopics from a sample's rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from amscluster.cluster.agreement import ams_scores
from amscluster.cluster.borders import Borders, settle
from amscluster.cluster.consensus import consensus
from amscluster.cluster.groups import means, renumbered
from amscluster.cluster.scores import contingency
from amscluster.embed.noise import is_noise
from amscluster.embed.rows import Rows
from amscluster.topics.candidates import Candidate, candidates, choose_cut
from amscluster.topics.jury import Jury, Voter
from amscluster.topics.subtopics import SMALLEST, divisions
from amscluster.topics.summary import Topic
from amscluster.topics.tree import Tree
from amscluster.topics.views import joined
from amscluster.util.errors import InputError
from amscluster.util.parallel import map_threads

_EVIDENCE = 50, 4000  # documents, and words in them
_STABLE = 0.7


@dataclass(frozen=True)
class Growth:
    tree: Tree
    topics: list[Topic]  # unnamed: the topics from the largest down, then the subtopics of each
    jury: Jury  # its first voter is the run that AMS chose
    agreement: float  # that run's Sokal-Sneath score
    k_curve: dict[str, Any] | None


def grow(
    words: Rows,
    points: dict[str, np.ndarray],
    graph: sparse.csr_array,
    n_topics: int | None,
    seed: int,
) -> Growth:
    """`words` are the rows without their characters, which would pass for structure."""
    together, curve = joined(points), None
    if n_topics and n_topics > (different := len(np.unique(together.round(4), axis=0))):
        raise InputError(
            f"Cannot make {n_topics} clusters: the documents are only {different} different "
            "texts, by the words that they use. Ask for fewer (n_clusters), or for auto."
        )
    runs = candidates(points, graph, n_topics or 1, seed)
    if n_topics is None:
        noise = is_noise(words, np.random.default_rng(seed))
        # A little text may look like noise only for want of evidence.
        undivided = noise and len(words) >= _EVIDENCE[0] and words.terms.nnz >= _EVIDENCE[1]
        n_topics, curve = choose_cut(runs, 1 if undivided else None)
    cuts = np.array([run.labels(n_topics) for run in runs])
    scores = ams_scores(cuts)
    order = np.argsort(-scores, kind="stable").tolist()
    # The other runs outvote the winner where it misplaced a group, unless that loses a topic.
    agreed = renumbered(consensus(cuts, order[:1]))
    branches = settle(together, agreed if agreed.max() + 1 == n_topics else cuts[order[0]])
    labels = branches.clusters(together)
    topics = [Topic(n, "", [], [], each) for n, each in enumerate(_stability(labels, [*cuts]))]
    if curve:
        curve["clear"] &= bool(not noise and np.mean([t.stability for t in topics]) >= _STABLE)
    leaves, subtopics = _divided(words, together, graph, labels, seed)
    parents = np.array([subtopic.parent for subtopic in subtopics], np.int32)
    tree = Tree(branches, leaves, parents, np.arange(len(parents), dtype=np.int32))
    jury = Jury([_voter(runs[n], points, cuts[n], labels) for n in order])
    return Growth(tree, topics + subtopics, jury, float(scores.max()), curve)


def _divided(
    words: Rows, points: np.ndarray, graph: sparse.csr_array, labels: np.ndarray, seed: int
) -> tuple[Borders, list[Topic]]:
    roots = np.sqrt(np.bincount(labels))
    spare = max(0, 2 * np.sqrt(len(labels)) - len(roots))  # 2√N subtopics in all
    most = (1 + spare * roots / roots.sum()).astype(int).tolist()

    def divide(topic: int) -> tuple[Borders, list[float]]:
        own, rng = np.flatnonzero(labels == topic), np.random.default_rng([seed, topic])
        runs = divisions(words, points, graph, own, most[topic], rng)
        borders = settle(points[own], runs[0], SMALLEST)
        return borders, _stability(borders.clusters(points[own]), runs)

    parts = map_threads(divide, range(len(most)))
    found = [(topic, each) for topic, (_, stability) in enumerate(parts) for each in stability]
    leaves = Borders(
        np.hstack([borders.weights for borders, _ in parts]),
        np.hstack([borders.offsets for borders, _ in parts]),
    )
    return leaves, [
        Topic(n, "", [], [], stability, "subtopic", topic)
        for n, (topic, stability) in enumerate(found)
    ]


def _stability(labels: np.ndarray, runs: list[np.ndarray]) -> list[float]:
    """Each cluster's best Jaccard overlap with a cluster of a run, averaged over the runs."""
    overlaps = []
    for run in runs:
        table = contingency(run, labels)
        union = table.sum(axis=0) + table.sum(axis=1, keepdims=True) - table
        overlaps.append((table / union).max(axis=0))
    return np.mean(overlaps, axis=0).round(4).tolist()


def _voter(
    run: Candidate, points: dict[str, np.ndarray], cut: np.ndarray, labels: np.ndarray
) -> Voter:
    clusters = contingency(cut, labels).argmax(axis=1).astype(np.int32)
    return Voter(run.view, run.metric, means(points[run.view], cut), clusters)
