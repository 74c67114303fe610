"""The learner on a finished run: topics from examples or keywords, and what moves teach."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from amscluster.run.store import Run
from amscluster.text.options import TextOptions
from amscluster.topics.changes import FEATURE_COLUMNS, Step, TopicChanges, TopicClassifier
from amscluster.topics.documents import as_matrix
from amscluster.topics.learner import corrections
from amscluster.topics.learner.classifier import expected_accuracy
from amscluster.topics.learner.graph import Examples
from amscluster.topics.learner.keywords import mentions
from amscluster.topics.learner.names import Openings
from amscluster.topics.learner.questions import rows_to_label
from amscluster.topics.learner.sample_graph import SampleGraph
from amscluster.topics.learner.user_topics import AT_RANDOM, distinct_rows, sample_with, user_topic
from amscluster.topics.summary import NO_CLUSTER, Topic
from amscluster.util.parallel import single_threaded_blas

_ASKED_AMONG = 10_000


def learn_topic(
    run: Run, topic: Topic, subtopic: int, options: TextOptions, examples: Sequence[int] = ()
) -> TopicChanges | None:
    """The topic of the documents like the `examples` (rows), and of those with its `keywords`.

    It is None if there is no example, and no document has a keyword. Its classifier may miss an
    example that is unlike the others, so the caller places the examples themselves.
    """
    assigned = run.columns("assigned", ["hash", "subtopic", *FEATURE_COLUMNS])
    uses = np.zeros((len(run), 0), np.float32)
    if topic.keywords:
        uses = mentions(run.tables(["title", "text"]), assigned["terms"], topic.keywords, options)
    rows = np.array(examples, np.int64)
    with single_threaded_blas():
        return user_topic(topic, subtopic, assigned, rows, uses, openings_of(run), options)


def lessons(run: Run, placed: pa.Table, moves: dict[int, int]) -> list[TopicClassifier]:
    """Steps that treat like documents as the `moves` treat some rows; none for scattered moves.

    `moves` give each row's new topic, and `placed` every row's `cluster` and `subtopic` before.
    """
    if len(moves) < corrections.FEWEST_MOVES:
        return []
    with single_threaded_blas():
        graph, rows, moved = _sample(run, moves)
        weights = np.where(np.arange(len(rows)) < AT_RANDOM, max(len(run) / AT_RANDOM, 1), 1)
        sampled = dict(zip(moved.rows.tolist(), moved.classes.tolist(), strict=True))
        return [*corrections.lessons(graph, *_places(placed, rows), sampled, weights)]


def refiled(run: Run, placed: pa.Table, answers: dict[int, int]) -> list[Step]:
    """Steps that file every document among today's topics, as `answers` file a fair sample of rows.

    `placed` has every row's `cluster` and `subtopic` before.
    """
    if not (answers := {row: topic for row, topic in answers.items() if topic >= 0}):
        return []
    with single_threaded_blas():
        graph, rows, examples = _sample(run, answers)
        return corrections.refiling(graph, *_places(placed, rows), examples)


def rows_worth_labelling(
    run: Run, confidence: np.ndarray | None, labelled: np.ndarray, count: int
) -> np.ndarray:
    """At most `count` rows whose labels would teach the most, none of which is `labelled` (flags).

    `confidence` is each row's, once the topics are the user's. Before that, give None.
    """
    distinct = distinct_rows(run.columns("assigned", ["hash"]))[0][:_ASKED_AMONG]
    distinct = distinct[~labelled[distinct]]
    assigned = run.take("assigned", distinct, ["cluster", "point"])
    usable = assigned["cluster"].to_numpy() != NO_CLUSTER
    rows, points = distinct[usable], as_matrix(assigned, "point")[usable]
    with single_threaded_blas():
        return rows[rows_to_label(points, None if confidence is None else confidence[rows], count)]


def estimated_accuracy(run: Run, labels: dict[int, int]) -> float | None:
    """The share of all documents that some rows' `labels` file rightly, if those can tell."""
    with single_threaded_blas():
        graph, _, examples = _sample(run, labels)
        classes = np.unique(examples.classes, return_inverse=True)[1]
        return expected_accuracy(graph.rows, Examples(examples.rows, classes))


def openings_of(run: Run) -> Openings:
    return lambda rows: run.take("assigned", rows, ["title", "opening"])


def _sample(run: Run, labels: dict[int, int]) -> tuple[SampleGraph, np.ndarray, Examples]:
    """The graph of a sample that has the labelled rows, its rows in the run, and those labels."""
    assigned = run.columns("assigned", ["hash", *FEATURE_COLUMNS])
    distinct, places = distinct_rows(assigned)
    labelled = places[[*labels]]
    distinct[labelled] = [*labels]  # of the copies of a text, one that has a label
    rows, graph = sample_with(assigned.take(distinct), labelled)
    topics = np.array([labels[row] for row in distinct[np.unique(labelled)].tolist()], np.int64)
    return graph, distinct[rows], Examples(rows.searchsorted(np.unique(labelled)), topics)


def _places(placed: pa.Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return placed["cluster"].to_numpy()[rows], placed["subtopic"].to_numpy()[rows]
