"""Building the tree of topics and subtopics from a sample of documents.

Each pair of a view and a metric gives one candidate: communities of the neighbour graph, merged
two at a time. All candidates are cut at the same number of topics, and AMS picks the cut that
agrees best with the others. Each of its topics is then divided into subtopics.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from amscluster.cluster.agreement import ams_scores
from amscluster.cluster.borders import Borders, fit_lda
from amscluster.cluster.communities import communities
from amscluster.cluster.groups import means, renumbered, without_strays
from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.merging import MAX_GROUPS, Merges, merge
from amscluster.cluster.metrics import METRICS
from amscluster.cluster.scores import contingency
from amscluster.embed.noise import lacks_structure
from amscluster.embed.rows import Rows
from amscluster.topics.kept_topics import KeptTopics
from amscluster.topics.model import Ensemble, Member, Tree
from amscluster.topics.subtopics import SMALLEST, divisions
from amscluster.topics.summary import Topic
from amscluster.topics.views import joined
from amscluster.util.errors import InputError
from amscluster.util.parallel import map_threads

_EVIDENCE = 50, 4000  # documents, and words in them
_STABLE = 0.7

_RESOLUTIONS = 3.0, 7.0  # from the first run to the last; lower below _FULL_SIZE documents
_FULL_SIZE = 1000
_KMEANS_STEPS = 3
_SIZE_POWER = 0.25
# Two clusters stay apart if merging them would cost more than this: two of 200 documents merge
# above a cosine of 0.29, and two of 1,000 above 0.53. A small corpus has a lower price.
_PRICE, _PRICE_SIZE, _PRICE_POWER = 2.24, 1500, 0.2
_MAX_AUTO_TOPICS = 60
_RUNNERS_UP = 3
_CLEAR_SHARE = 2 / 3  # of the runs, that would choose the same number alone


@dataclass(frozen=True)
class Candidate:
    """One way to group the documents, in one view and metric, and the merges of its groups."""

    view: str
    metric: str
    groups: np.ndarray  # each document's
    merges: Merges

    def labels(self, n_topics: int) -> np.ndarray:
        return self.merges.cut(n_topics)[self.groups]


@dataclass(frozen=True)
class BuiltTree:
    """A fitted tree with its topics, and the ensemble of candidates that it was chosen from."""

    tree: Tree
    topics: list[Topic]  # unnamed: the topics from the largest down, then the subtopics of each
    ensemble: Ensemble  # its first member is the run that AMS chose
    agreement: float  # that run's Sokal-Sneath score
    k_curve: dict[str, Any] | None


def build_tree(
    words: Rows,
    points: dict[str, np.ndarray],
    graph: sparse.csr_array,
    n_topics: int | None,
    seed: int,
    kept: KeptTopics | None = None,
) -> BuiltTree:
    """The tree of topics and subtopics for documents with these points in each view.

    `words` are the rows without their characters, which would pass for structure.
    """
    together, curve = joined(points), None
    if n_topics and n_topics > (different := len(np.unique(together.round(4), axis=0))):
        raise InputError(
            f"Cannot make {n_topics} clusters: the documents are only {different} different "
            "texts, by the words that they use. Ask for fewer (n_clusters), or for auto."
        )
    runs = candidates(points, graph, n_topics or 1, seed)
    if n_topics is None:
        noise = lacks_structure(words, np.random.default_rng(seed))
        # A little text may look like noise only for want of evidence.
        undivided = noise and len(words) >= _EVIDENCE[0] and words.terms.nnz >= _EVIDENCE[1]
        n_topics, curve = choose_cut(runs, 1 if undivided else None)
    cuts = np.array([run.labels(n_topics) for run in runs])
    scores = ams_scores(cuts)
    order = np.argsort(-scores, kind="stable").tolist()
    branches = fit_lda(together, cuts[order[0]])
    if kept:
        branches = kept.borders(together, branches, None if curve else n_topics)
    labels = branches.clusters(together)
    topics = [Topic(n, "", [], [], each) for n, each in enumerate(_stability(labels, [*cuts]))]
    if curve:
        is_stable = np.mean([topic.stability for topic in topics]) >= _STABLE
        checks = {"agreement": curve["clear"], "structure": not noise, "stability": is_stable}
        curve["doubts"] = [check for check, has_passed in checks.items() if not has_passed]
        curve["clear"] = not curve["doubts"]
    leaves, subtopics = divided(words, together, graph, labels, seed)
    parents = np.array([subtopic.parent for subtopic in subtopics], np.int32)
    tree = Tree(branches, leaves, parents, np.arange(len(parents), dtype=np.int32))
    ensemble = Ensemble([_member(runs[n], points, cuts[n], labels) for n in order])
    return BuiltTree(tree, topics + subtopics, ensemble, float(scores.max()), curve)


def divided(
    words: Rows, points: np.ndarray, graph: sparse.csr_array, labels: np.ndarray, seed: int
) -> tuple[Borders, list[Topic]]:
    """The subtopics of the topics in `labels`, and the borders between those of each."""
    roots = np.sqrt(np.bincount(labels))
    spare = max(0, 2 * np.sqrt(len(labels)) - len(roots))  # 2√N subtopics in all
    most = (1 + spare * roots / roots.sum()).astype(int).tolist()

    def divide(topic: int) -> tuple[Borders, list[float]]:
        own, rng = np.flatnonzero(labels == topic), np.random.default_rng([seed, topic])
        runs = divisions(words, points, graph, own, most[topic], rng)
        borders = fit_lda(points[own], runs[0], SMALLEST)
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


def _member(
    run: Candidate, points: dict[str, np.ndarray], cut: np.ndarray, labels: np.ndarray
) -> Member:
    clusters = contingency(cut, labels).argmax(axis=1).astype(np.int32)
    return Member(run.view, run.metric, means(points[run.view], cut), clusters)


def candidates(
    points: dict[str, np.ndarray], graph: sparse.csr_array, n_groups: int, seed: int
) -> list[Candidate]:
    """One candidate tree for each pair of a metric and a view.

    `n_groups` is the fewest that a tree may start from.
    """
    kinds, together = list(product(METRICS, points)), joined(points)
    scale = min(1, np.sqrt(len(together) / _FULL_SIZE))
    resolutions = np.maximum(scale * np.geomspace(*_RESOLUTIONS, len(kinds)), 1)

    def run(number: int) -> Candidate:
        metric, view = kinds[number]
        groups = communities(graph, resolutions[number], np.random.default_rng([seed, number]))
        groups = without_strays(together, groups, 1, MAX_GROUPS)
        count = max(groups.max() + 1, n_groups)
        start = means(points[view], groups) if count == groups.max() + 1 else "k-means++"
        tidied = kmeans_runs(
            points[view], count, metric, [(seed, number)], init=start, max_iter=_KMEANS_STEPS
        )
        groups = renumbered(tidied[0].labels)
        centres = means(together, groups)
        merges = merge(centres @ centres.T, np.bincount(groups), _SIZE_POWER)
        return Candidate(view, metric, groups, merges)

    return map_threads(run, range(len(kinds)))


def choose_cut(runs: list[Candidate], count: int | None) -> tuple[int, dict[str, Any]]:
    """The best number of topics, or `count`, and the curve: merges' costs saved, less prices."""
    most = min(_MAX_AUTO_TOPICS, *(len(run.merges.costs) + 1 for run in runs))
    price = _PRICE * np.clip((len(runs[0].groups) / _PRICE_SIZE) ** _PRICE_POWER, 0.5, 1)
    gains = np.array([run.merges.costs[::-1][: most - 1] / price - 1 for run in runs])
    curves = np.cumsum(np.pad(gains, ((0, 0), (1, 0))), axis=1)
    scores = curves.mean(axis=0)
    ranked = (np.argsort(-scores, kind="stable") + 1).tolist()
    count = count or ranked[0]
    agreed = np.mean(curves.argmax(axis=1) + 1 == count) >= _CLEAR_SHARE
    shown = min(most, max(12, 2 * ranked[0]))
    return count, {
        "candidates": list(range(1, shown + 1)),
        "scores": scores[:shown].round(4).tolist(),
        "runners_up": [k for k in ranked if k != count][:_RUNNERS_UP],
        "clear": bool(agreed),
    }
