"""What a few examples, keywords and moves teach."""

import json

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from subjects import texts

from amscluster.embed.rows import Rows
from amscluster.run import learning
from amscluster.run.archive import Archive
from amscluster.run.estimator_input import as_table
from amscluster.run.fitting import fit_run
from amscluster.run.index import Index
from amscluster.run.storage import MemoryStorage
from amscluster.topics.changes import FEATURE_COLUMNS, PLACE_COLUMNS, TopicChanges, apply_steps
from amscluster.topics.learner.classifier import regression
from amscluster.topics.learner.graph import Examples
from amscluster.topics.settings import FitSettings
from amscluster.topics.summary import Topic

COUNTS = {"a": 250, "b": 250, "c": 60, "d": 40}
KINDS = np.repeat([*COUNTS], [*COUNTS.values()])


@pytest.fixture(scope="module")
def fitted():
    """Two topics for four subjects."""
    archive = Archive(MemoryStorage())
    archive.start(
        [as_table(texts(np.random.default_rng(0), **COUNTS), None, None, None)], False, Index()
    )
    run, model = fit_run(archive, FitSettings(2))
    return run, model.options, run.columns("assigned", PLACE_COLUMNS + FEATURE_COLUMNS)


def test_the_regression_is_a_ridge_with_balanced_classes():
    rng = np.random.default_rng(0)
    terms = sparse.random_array((40, 200), density=0.05, rng=rng, dtype=np.float32).tocsr()
    rows = Rows(terms, rng.normal(size=(40, 4)).astype(np.float32))
    classes = np.repeat([0, 1, 2], [20, 7, 3])
    columns = np.hstack([terms.toarray(), 0.5 * rows.vectors, np.ones((40, 1))])
    weights = 10 / np.bincount(classes)[classes]
    oracle = Ridge(1, fit_intercept=False).fit(columns[:30], np.eye(3)[classes], weights)
    scores = regression(rows, Examples(np.arange(30), classes), 0.5).scores(rows)
    np.testing.assert_allclose(scores, oracle.predict(columns), atol=2e-3)


def test_a_few_examples_gather_their_subject(fitted):
    run, options, assigned = fitted
    examples = np.flatnonzero(KINDS == "d")[:6].tolist()
    added = learning.learn_topic(run, Topic(2, "D", [], [], 0), 9, options, examples)
    stored = TopicChanges.from_json(added.to_json())
    taken = apply_steps(assigned, stored.steps)["cluster"].to_numpy() == 2
    assert set(KINDS[taken]) == {"d"}
    assert taken.sum() >= 32
    assert [topic.name for topic in added.topics] == ["D", "D"]


@pytest.mark.parametrize("examples", [[0], [0, 0], [0, 300, 510, 599]])
def test_one_example_or_unrelated_ones_do_not_take_everything(fitted, examples):
    run, options, assigned = fitted
    added = learning.learn_topic(run, Topic(2, "X", [], [], 0), 9, options, examples)
    assert np.mean(apply_steps(assigned, added.steps)["cluster"].to_numpy() == 2) < 0.45


def test_like_moves_take_their_subject_along(fitted):
    run, _, assigned = fitted
    before = assigned["cluster"].to_numpy()
    rows = np.flatnonzero(KINDS == "c")
    other = 1 - int(np.median(before[rows]))
    steps = learning.lessons(run, assigned, dict.fromkeys(rows[:6].tolist(), other))
    after = apply_steps(assigned, steps)
    assert np.mean(after["cluster"].to_numpy()[rows] == other) > 0.8
    assert set(KINDS[after["cluster"].to_numpy() != before]) == {"c"}
    parents = {topic.id: topic.parent for topic in run.found.at("subtopic")}
    assert [*map(parents.get, after["subtopic"].to_pylist())] == after["cluster"].to_pylist()


def test_scattered_moves_teach_nothing(fitted):
    run, _, assigned = fitted
    before = assigned["cluster"].to_numpy()
    rows = np.random.default_rng(0).permutation(len(run))[:50].tolist()
    assert learning.lessons(run, assigned, {row: 1 - before[row] for row in rows}) == []


def test_the_questions_cover_every_subject_and_skip_what_is_labelled(fitted):
    run, labelled = fitted[0], np.arange(len(KINDS)) % 2 == 0
    rows = learning.rows_worth_labelling(run, None, labelled, 12)
    assert len(set(rows)) == 12
    assert set(KINDS[rows]) == set(COUNTS)
    assert not labelled[rows].any()


def test_the_estimated_accuracy_tells_real_classes_from_random_ones(fitted):
    rows = range(0, 500, 5)
    assert learning.estimated_accuracy(fitted[0], {row: 3 + row // 250 for row in rows}) > 0.9
    random = np.random.default_rng(0).integers(2, size=100).tolist()
    assert learning.estimated_accuracy(fitted[0], dict(zip(rows, random, strict=True))) < 0.65
    assert learning.estimated_accuracy(fitted[0], dict.fromkeys(rows, 3)) is None


def test_answers_refile_every_document(fitted):
    run, _, assigned = fitted
    wanted = np.isin(KINDS, ["a", "d"]).astype(int)
    rows = [row for kind in COUNTS for row in np.flatnonzero(kind == KINDS)[:4].tolist()]
    steps = learning.refiled(run, assigned, {row: wanted[row] for row in rows})
    stored = TopicChanges.from_json(json.loads(json.dumps(TopicChanges([], steps).to_json())))
    after = apply_steps(assigned, stored.steps)
    assert np.mean(after["cluster"].to_numpy() == wanted) > 0.97
    parents = {topic.id: topic.parent for topic in run.found.at("subtopic")}
    assert [*map(parents.get, after["subtopic"].to_pylist())] == after["cluster"].to_pylist()


def test_one_answer_that_agrees_leaves_the_large_subjects_alone(fitted):
    run, _, assigned = fitted
    before = assigned["cluster"].to_numpy()
    after = apply_steps(assigned, learning.refiled(run, assigned, {0: int(before[0])}))
    np.testing.assert_array_equal(after["cluster"].to_numpy()[:500], before[:500])
