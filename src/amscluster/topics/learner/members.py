"""Which documents belong with the examples at all, when no example shows what does not.

Each document gets a coverage. It is high if the document and its neighbours are like some
examples, and it falls if their communities hold fewer examples than their size leads one to expect.
An example is scored as if it were unlabelled, so the examples show what coverage a member has.
"""

import numpy as np
from scipy.special import ndtr

from amscluster.topics.learner.classifier import regression
from amscluster.topics.learner.graph import DocumentGraph, Examples
from amscluster.topics.learner.sample_graph import SampleGraph

_NEAREST = 3  # examples of a class, that a document is compared with
_MOST_COMPARED = 200  # examples of a class; more would only take longer
_POINT_WEIGHT = 0.3
_SMOOTHING = 0.8, 6
_PRIOR_EXAMPLES = 2  # added to those found and to those expected, since a few say little
_HIGHEST_RATIO = 2
_COVERED = 0.42
_NEARLY_ALL = 2 / 3
_THRESHOLDS, _BANDWIDTH = np.arange(0.3, 1.3, 0.02), 0.12
_PARTS = 0.45, 0.2, 0.35  # the weights of the coverage, the subtopics and the regression
_PRIOR_SIZE = 5  # documents without an example, that are counted with each subtopic
_WIDE_BANDWIDTH, _USUAL_THRESHOLD = 0.3, 0.5


def covered(graph: DocumentGraph, examples: Examples) -> np.ndarray:
    """A flag for each document that belongs to one of the examples' classes."""
    members = coverage(graph, examples) > _COVERED
    members[examples.rows] = True
    return members


def like_examples(graph: DocumentGraph, rows: np.ndarray) -> np.ndarray:
    """A flag for each document of the one subject, perhaps a small one, that these rows show."""
    scores = coverage(graph, Examples.of_one_class(rows))
    return _above(scores, _best_threshold(scores, rows, _BANDWIDTH), rows)


def whole_subject(graph: SampleGraph, rows: np.ndarray, subtopics: np.ndarray) -> np.ndarray:
    """As `like_examples`, for a topic of its own, which should not stop at the examples' corner.

    A regression on the first members and the fit's `subtopics` add to the coverage. A few examples
    set the threshold only roughly, so it is drawn halfway to a usual one.
    """
    flags, groups = (
        np.isin(np.arange(len(graph)), rows),
        np.unique(subtopics, return_inverse=True)[1],
    )
    shares = (np.bincount(groups, flags)[groups] - flags) / (
        np.bincount(groups)[groups] + _PRIOR_SIZE
    )
    parts = (
        coverage(graph, Examples.of_one_class(rows)),
        _scaled(shares, rows),
        graph.likeness(like_examples(graph, rows)),
    )
    scores = _scaled(np.average(parts, axis=0, weights=_PARTS), rows)
    threshold = (_best_threshold(scores, rows, _WIDE_BANDWIDTH) + _USUAL_THRESHOLD) / 2
    return _above(scores, threshold, rows)


def _best_threshold(scores: np.ndarray, rows: np.ndarray, bandwidth: float) -> float:
    """The threshold with the highest precision times recall.

    That product is proportional to the examples' recall squared over the number of documents
    taken, so it needs no counterexample.
    """
    taken = ndtr((scores[:, None] - _THRESHOLDS) / bandwidth)
    return _THRESHOLDS[(taken[rows].mean(axis=0) ** 2 / (taken.sum(axis=0) + 1e-9)).argmax()]


def _scaled(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The scores with 1 for a usual example, unless the examples do not stand out."""
    return scores / max(scores[rows].mean(), scores.std(), 1e-6)


def _above(scores: np.ndarray, threshold: float, rows: np.ndarray) -> np.ndarray:
    members = scores > threshold
    members &= members.mean() < _NEARLY_ALL  # unrelated examples would take everything
    members[rows] = True
    return members


def coverage(graph: DocumentGraph, examples: Examples) -> np.ndarray:
    """Near 1 for a usual member of any class, and near 0 for an unrelated document."""
    classes = [examples.rows[examples.classes == each] for each in np.unique(examples.classes)]
    likeness = np.max([_likeness(graph, rows[:_MOST_COMPARED]) for rows in classes], axis=0)
    scores = graph.smoothed(likeness, *_SMOOTHING) * _found_by_expected(graph, examples)
    return _scaled(scores, examples.rows)


def _likeness(graph: DocumentGraph, examples: np.ndarray) -> np.ndarray:
    """How much nearer than most each document is to the nearest examples; 1 for an example."""
    rows, known = graph.rows, graph.rows[examples]
    similar = (rows.terms @ known.terms.T).toarray()
    similar += _POINT_WEIGHT * (rows.vectors @ known.vectors.T)
    similar -= np.median(similar, axis=0)
    if len(examples) == 1:  # its nearest neighbours have to stand for the class
        return similar[:, 0] / max(np.sort(similar[:, 0])[-_NEAREST - 1 :][0], 1e-3)
    similar[examples, np.arange(len(examples))] = -np.inf
    count = min(_NEAREST, len(examples) - 1)
    nearest = np.partition(similar, -count, axis=1)[:, -count:].mean(axis=1)
    # Examples that have nothing in common must not make every document look like them.
    return nearest / max(nearest[examples].mean(), nearest.std(), 1e-3)


def _found_by_expected(graph: DocumentGraph, examples: Examples) -> np.ndarray:
    """The other examples in each document's communities, over as many as its class usually has."""
    flags = np.zeros(len(graph))
    flags[examples.rows] = 1
    found = np.array([np.bincount(groups, flags)[groups] - flags for groups in graph.groupings])
    sizes = np.array([np.bincount(groups)[groups] for groups in graph.groupings])
    shares = (found / (sizes + _NEAREST)).mean(axis=0)[examples.rows]
    usual = np.bincount(examples.classes, shares) / np.bincount(examples.classes)
    classes = regression(graph.rows, examples, _POINT_WEIGHT).scores(graph.rows).argmax(axis=1)
    expected = np.array([np.bincount(groups, usual[classes])[groups] for groups in graph.groupings])
    ratios = (found + _PRIOR_EXAMPLES) / (expected + _PRIOR_EXAMPLES)
    return np.minimum(ratios, _HIGHEST_RATIO).mean(axis=0)
