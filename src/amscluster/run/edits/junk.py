"""Which other documents are hidden with the junk that the user has hidden.

News that is hidden by mistake goes unread, and what moves teach is a whole subject. So junk has a
stricter rule: a document must be nearly as like some hidden documents as they are like each other.
That holds for adverts and routine notices, which follow a template. It seldom holds for other news
beside a hidden story, whose reports share the words of their event. Where the strict rule takes
most of the subject anyway, the subject is junk, and the rest of it is hidden too.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from amscluster.run.edits.places import first_by_hash
from amscluster.run.store import Run
from amscluster.text.weights import inverse_frequencies
from amscluster.topics.changes import FEATURE_COLUMNS, TopicClassifier, stored_features
from amscluster.topics.summary import HIDDEN
from amscluster.util.norms import row_squares, unit_rows

_SAMPLE, _EXAMPLES, _KINDS = 3000, 1000, 20
_ALIKE = 0.2  # the cosine from which two hidden documents are of one kind
# Of the mean likeness within a kind. A story may be real news, with more of its affair around it.
_NEARLY, _NEARLY_A_STORY = 0.7, 0.9


def junk_classifiers(
    run: Run, rows: Sequence[int], subjects: Sequence[TopicClassifier]
) -> list[TopicClassifier]:
    """The classifiers for junk like these rows. `subjects` are what they would teach as moves."""
    strict = [*_strict_classifiers(run, rows, _NEARLY)]
    if not (strict and subjects):
        return strict
    features = stored_features(run.columns("assigned", FEATURE_COLUMNS))

    def others_taken(classifier: TopicClassifier) -> np.ndarray:
        return np.setdiff1d(
            np.flatnonzero(classifier.scores(*features) > classifier.threshold), rows
        )

    sure = np.concatenate([others_taken(each) for each in strict])
    shares = (np.isin(others_taken(each), sure) for each in subjects)
    return strict + [
        s for s, share in zip(subjects, shares, strict=True) if 2 * share.sum() > len(share)
    ]


def story_classifiers(run: Run, rows: Sequence[int]) -> list[TopicClassifier]:
    """The classifiers for what repeats a hidden story, as a daily notice does."""
    return [*_strict_classifiers(run, rows, _NEARLY_A_STORY)]


def _strict_classifiers(run: Run, rows: Sequence[int], nearly: float) -> Iterator[TopicClassifier]:
    """A classifier for each kind of which these rows have two texts or more."""
    examples = first_by_hash(run, np.array(rows), _EXAMPLES)
    sample = np.concatenate([examples, first_by_hash(run, np.arange(len(run)), _SAMPLE)])
    plain, points = stored_features(run.take("assigned", sample, FEATURE_COLUMNS))
    terms, columns, counts = np.unique(plain.indices, return_inverse=True, return_counts=True)
    rarity = inverse_frequencies(counts, len(sample))
    weights = sparse.csr_array((plain.data * rarity[columns], columns, plain.indptr))
    # One scale for all rows, so that a classifier needs no rarities to score a document.
    scale = np.sqrt(row_squares(weights).mean()) or 1
    known = weights[: len(examples)] / scale
    unit = unit_rows(known)
    kinds = connected_components(unit @ unit.T >= _ALIKE, directed=False)[1]
    sizes = np.bincount(kinds)
    for kind in np.argsort(-sizes, kind="stable")[: min(_KINDS, np.count_nonzero(sizes > 1))]:
        own, size = known[kinds == kind], sizes[kind]
        centre = own.mean(axis=0)
        within = (size * centre @ centre - row_squares(own).mean()) / (size - 1)
        used, threshold = np.flatnonzero(centre), float(nearly * max(within, _ALIKE))
        words = terms[used], (centre * rarity / scale)[used].astype(np.float32)
        yield TopicClassifier(HIDDEN, HIDDEN, *words, np.zeros_like(points[0]), threshold)
