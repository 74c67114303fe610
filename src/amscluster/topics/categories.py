"""Building the tree of topics around the user's categories.

The learner files the documents that the examples and keywords cover. The others are clustered into
topics of their own, as in any fit. Then categories and topics alike are divided into subtopics.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.cluster.borders import Borders
from amscluster.cluster.groups import means
from amscluster.embed.linear import LinearClassifier, ridge
from amscluster.embed.rows import Rows
from amscluster.topics.build_tree import BuiltTree, build_tree, divided
from amscluster.topics.examples import CategoryExamples
from amscluster.topics.kept_topics import KeptTopics
from amscluster.topics.learner.classifier import cross_validate, fit_classifier
from amscluster.topics.learner.graph import DocumentGraph, Examples
from amscluster.topics.learner.keywords import keyword_examples, mentions
from amscluster.topics.learner.members import covered
from amscluster.topics.model import Categories, Ensemble, Member, Tree
from amscluster.topics.settings import FitSettings
from amscluster.topics.summary import CategorySummary, Topic
from amscluster.topics.views import MAP_VIEW, joined
from amscluster.util.errors import InputError

_ENOUGH_EXAMPLES = 20  # of a category, beside which its keywords would only add mistakes
_FEWEST_OTHERS = 5  # documents that suit no category, to make topics of
_GATE_POINT_WEIGHT, _GATE_PENALTY, _GATE_STEPS = 0.5, 4.0, 12
_GATE_SHARPNESS = 8  # turns the regression's scores, from 0 to 1, into logits
_CROSS_VALIDATED = 20  # examples, from which an accuracy says something
_NEVER = -1e30  # the offset of a branch that only the categories' classifier can choose
_NAME_PARTS = re.compile(r"\s*(?:[/|&,，、;；()（）]|\band\b)\s*")


@dataclass(frozen=True)
class CategoryTree:
    built: BuiltTree
    categories: Categories
    summary: CategorySummary
    labels: np.ndarray  # each row's branch


def build_category_tree(
    documents: pa.Table,
    examples: CategoryExamples,
    rows: Rows,
    words: Rows,
    points: dict[str, np.ndarray],
    links: sparse.csr_array,
    settings: FitSettings,
    kept: KeptTopics | None,
) -> CategoryTree:
    """`documents` are the sample's cleaned ones, row for row. The rest is as for `build_tree`."""
    together, hashes = joined(points), documents["hash"].to_numpy()
    seen = Categories.features(rows, together)
    graph = DocumentGraph(Rows(rows.terms, together), links, np.random.default_rng(settings.seed))
    names, numbers, given, guessed = _teaching(graph, documents, examples, settings)
    if (room := settings.n_clusters and settings.n_clusters - len(names)) and room < 0:
        raise InputError(
            f"n_clusters is {settings.n_clusters}, but it counts the {len(names)} categories too. "
            "Ask for more, or for auto."
        )
    is_known = numbers[examples.classes] >= 0
    categories = Categories(
        fit_classifier(seen, given + guessed, len(given)),
        None,
        examples.hashes[is_known],
        numbers[examples.classes[is_known]],
    )
    if not settings.only_categories and room != 0:
        categories = replace(categories, gate=_gate(seen, covered(graph, given + guessed)))
    categories, labels = _with_none_empty(categories, seen, hashes, guessed, room or _FEWEST_OTHERS)
    own = np.flatnonzero(labels < 0)
    others = None
    if len(own):
        own_points = {view: each[own] for view, each in points.items()}
        kept = kept and kept.of(documents["hash"].take(own))
        others = build_tree(words[own], own_points, links[own][:, own], room, settings.seed, kept)
        labels[own] = len(names) + others.tree.branches.clusters(together[own])
    everyone = np.ones(len(labels), bool)
    topics = [
        Topic(n, name, [], [], graph.stability(labels == n, everyone), by_user=True)
        for n, name in enumerate(names)
    ]
    leaves, subtopics = divided(words, together, links, labels, settings.seed)
    is_checked = len(given) >= _CROSS_VALIDATED and len(names) > 1
    summary = CategorySummary(
        names=names,
        examples=np.bincount(numbers[examples.classes[is_known]], minlength=len(names)).tolist(),
        left_out=[name for name in examples.names if name not in names],
        confusion=cross_validate(seen, given, guessed).tolist() if is_checked else None,
        settings=settings.remembered(),
    )
    built = _joined_tree(topics, subtopics, leaves, others, means(points[MAP_VIEW], labels))
    return CategoryTree(built, categories, summary, labels)


def _teaching(
    graph: DocumentGraph, documents: pa.Table, examples: CategoryExamples, settings: FitSettings
) -> tuple[list[str], np.ndarray, Examples, Examples]:
    """The categories that can be learnt, each one's new number or -1, and the rows that teach them:
    the user's examples, and those guessed from keywords."""
    hashes = documents["hash"].to_numpy()
    rows = np.flatnonzero(np.isin(hashes, examples.hashes))
    given = Examples(rows, examples.classes[examples.hashes.searchsorted(hashes[rows])])
    counts, keywords = np.bincount(given.classes, minlength=len(examples.names)), {}
    for number, (name, listed) in enumerate(settings.categories.items()):
        if counts[number] < (_ENOUGH_EXAMPLES if listed else 1):
            keywords[number] = [*dict.fromkeys([*filter(None, _NAME_PARTS.split(name)), *listed])]
    guessed = given[:0]
    if keywords:
        every = [word for each in keywords.values() for word in each]
        uses = mentions([documents], documents["terms"], every, settings.options)
        ends = np.cumsum([len(each) for each in keywords.values()])[:-1]
        guessed = keyword_examples(graph, np.split(uses, ends, axis=1), given.rows)
        guessed = replace(guessed, classes=np.array([*keywords])[guessed.classes])
    is_taught = np.isin(np.arange(len(counts)), (given + guessed).classes)
    if not is_taught.any():
        raise InputError(
            "No category can be learnt: no document has their names or keywords, and no example "
            "shares a word with another document."
        )
    numbers = np.where(is_taught, is_taught.cumsum() - 1, -1).astype(np.int32)
    given, guessed = (replace(each, classes=numbers[each.classes]) for each in (given, guessed))
    return [examples.names[n] for n in np.flatnonzero(is_taught)], numbers, given, guessed


def _gate(seen: Rows, members: np.ndarray) -> LinearClassifier:
    """A linear rule for which documents suit a category, since `predict` has no graph."""
    ones = np.ones((len(seen), 1), np.float32)
    rows = Rows(seen.terms, np.hstack([_GATE_POINT_WEIGHT * seen.vectors, ones]))
    weights = ridge(rows, ones * members[:, None], _GATE_PENALTY, _GATE_STEPS, rows.vectors)
    weights[seen.terms.shape[1] : -1] *= _GATE_POINT_WEIGHT
    return LinearClassifier(_GATE_SHARPNESS * weights[:-1], _GATE_SHARPNESS * (weights[-1] - 0.5))


def _with_none_empty(
    categories: Categories, seen: Rows, hashes: np.ndarray, guessed: Examples, fewest_others: int
) -> tuple[Categories, np.ndarray]:
    """The categories, mended so that each has a document, and each row's category or -1."""
    while True:
        labels = categories.place(seen, hashes)[0]
        is_lost = ~np.isin(guessed.classes, labels)
        if is_lost.any():  # its surest document then counts as an example
            surest = guessed[is_lost][:1]
            categories = categories.with_examples(hashes[surest.rows], surest.classes)
        elif categories.gate and np.count_nonzero(labels < 0) < fewest_others:
            categories = replace(categories, gate=None)
        else:
            return categories, labels


def _joined_tree(
    topics: list[Topic],
    subtopics: list[Topic],
    leaves: Borders,
    others: BuiltTree | None,
    centres: np.ndarray,
) -> BuiltTree:
    """The categories' `topics` and then the `others`, as one tree."""
    count = len(topics)
    branches = Borders(np.zeros((len(leaves.weights), count)), np.full(count, _NEVER))
    ensemble = Ensemble([Member(MAP_VIEW, "cosine", centres, np.arange(len(centres), dtype="i4"))])
    if others:
        found = others.tree.branches
        branches = Borders(
            np.hstack([branches.weights, found.weights]), np.r_[branches.offsets, found.offsets]
        )
        members = others.ensemble.members
        ensemble = Ensemble([replace(each, clusters=each.clusters + count) for each in members])
        topics = topics + [replace(t, id=t.id + count) for t in others.topics if t.parent is None]
    parents = np.array([subtopic.parent for subtopic in subtopics], np.int32)
    tree = Tree(branches, leaves, parents, np.arange(len(parents), dtype=np.int32))
    return BuiltTree(tree, topics + subtopics, ensemble, others.agreement if others else 1, None)
