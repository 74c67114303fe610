"""Names for a group that the first fit did not know."""

from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa

from amscluster.text.count import tokenise
from amscluster.text.options import TextOptions
from amscluster.text.weights import shared_terms, tfidf, words_of
from amscluster.topics.documents import strings
from amscluster.topics.naming import Namer
from amscluster.topics.summary import Topic

_MEMBERS, _OTHERS = 300, 700

Openings = Callable[[np.ndarray], pa.Table]  # gives the `title` and `opening` of some rows of a run


def described(
    topic: Topic,
    openings: Openings,
    rows: np.ndarray,
    members: np.ndarray,
    options: TextOptions,
    taken: Collection[str] = (),
    parent: np.ndarray | None = None,
) -> Topic:
    """By the openings of the members among these rows, which are at hand however large the run.

    `taken` are its siblings' names, and `parent` flags the rows of the topic that it divides.
    """
    inside = np.flatnonzero(members)[:_MEMBERS]
    chosen = np.concatenate([inside, np.flatnonzero(~members)[:_OTHERS]])
    texts = openings(rows[chosen]).rename_columns(["title", "text"])
    counts = tokenise(strings(texts, "text"), options, strings(texts, "title")).counts()
    words = shared_terms(words_of(counts))
    namer = Namer(tfidf(words.matrix), words.terms.to_pylist(), texts, options)
    kin = None if parent is None else namer.group(np.flatnonzero((parent | members)[chosen]))
    return namer.describe(topic, np.arange(len(inside)), taken, kin)
