"""What an update makes a topic of, what keywords gather, and what counts as rising."""

from copy import deepcopy
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest
from subjects import texts

from amscluster import TextClusterer
from amscluster.run.archive import Archive
from amscluster.run.edits.apply import Corrected
from amscluster.run.estimator_input import as_table
from amscluster.run.fitting import fit_run
from amscluster.run.index import Index
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.trends import find_trends
from amscluster.run.storage import MemoryStorage
from amscluster.topics.learner import user_topics
from amscluster.topics.settings import FitSettings


def added(model):
    return model.topics_.to_pandas().query("level != 'story' and added > 0").level.tolist()


@pytest.fixture(scope="module")
def first():
    return TextClusterer(3).fit(texts(np.random.default_rng(0), a=200, b=200, c=200))


@pytest.fixture
def model(first):
    return deepcopy(first)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_a_flood_of_a_known_topic_is_nothing_new(model, rng):
    assert not added(model.update(texts(rng, a=700)))


def test_a_batch_of_one_new_subject_is_one_topic_that_takes_no_others(model, rng):
    model.update(texts(rng, d=300))
    assert added(model) == ["topic", "subtopic"]
    assert (model.labels_[600:] == 3).mean() > 0.95
    assert 3 not in model.predict(texts(rng, a=100, b=100, c=100))


def test_a_subject_that_goes_on_is_found_once(model, rng):
    for _ in range(12):
        model.update(texts(rng, a=10, b=10, c=10, d=6))
    assert added(model) == ["topic", "subtopic"]
    assert (model.predict(texts(rng, d=100)) == 3).mean() > 0.9


@pytest.mark.parametrize("edit", ["new", "hide"])
def test_a_subject_that_the_user_has_dealt_with_is_not_found_again(model, rng, edit):
    model.update(texts(rng, a=20, b=20, c=20) + texts(rng, 40, d=10))
    assert not added(model)
    rows = range(660, 670)
    model.new_topic("D", rows) if edit == "new" else model.hide(positions=rows)
    model.update(texts(rng, a=20, b=20, c=20) + texts(rng, 40, d=80))
    assert not added(model)
    assert np.mean(model.labels_[-80:] == (3 if edit == "new" else -1)) > 0.7


def test_no_topic_starts_with_a_handful_of_a_large_batch(model, rng):
    for _ in range(10):
        model.update(texts(rng, a=20, b=20, c=20, d=4))
    assert not added(model)
    assert added(model.update(texts(rng, a=20, b=20, c=20, d=10))) == ["topic", "subtopic"]
    assert np.count_nonzero(model.labels_ == 3) >= 8


def test_an_event_is_a_story_until_it_is_large(model, rng):
    model.update(texts(rng, a=20, b=20, c=20) + texts(rng, 12, e=16))
    assert not added(model)
    assert len(set(model.stories_[-16:])) == 1
    assert added(model.update(texts(rng, 12, e=30))) == ["topic", "subtopic"]


def test_a_new_side_of_a_topic_is_a_subtopic_that_takes_from_no_other(model, rng):
    def about(kind, count):
        sides = texts(rng, 10, e=count)
        return [f"{a} {b[:70]}" for a, b in zip(texts(rng, **{kind: count}), sides, strict=True)]

    model.update(texts(rng, a=30, b=30, c=30) + about("a", 60))
    assert added(model) == ["subtopic"]
    assert (model.subtopics_[-60:] == len(model.subtopic_names_) - 1).mean() > 0.9
    assert set(model.labels_[-60:]) == {model.labels_[0]}
    assert set(model.predict(about("b", 20))) == {model.labels_[200]}


def test_the_order_of_a_batch_changes_nothing(model, rng):
    batch = np.array(texts(rng, a=30, b=30, c=30, d=40), object)
    order = rng.permutation(len(batch))
    other = deepcopy(model).update(batch[order])
    assert model.update(batch).names_ == other.names_
    assert model.n_clusters_ == 4
    np.testing.assert_array_equal(model.confidence_[600:][order], other.confidence_[600:])
    np.testing.assert_array_equal(model.predict(batch), model.labels_[600:])


def test_keywords_gather_a_rare_subject_from_more_than_one_pool_holds(rng, monkeypatch):
    monkeypatch.setattr(user_topics, "AT_RANDOM", 200)
    model = TextClusterer(2).fit(texts(rng, a=500, b=500) + texts(rng, 100, d=40))
    taken = model.add_topic("D", ["dw1x", "dw2x", "dw3x"]).labels_ == 2
    assert taken[1000:].sum() >= 36
    assert taken[:1000].sum() <= 2


@pytest.mark.parametrize(
    ("keyword", "written"),
    [("Crypto", "cryptocurrency"), ("nba", "ＮＢＡ"), ("C++", "c++"), ("光伏", "分布式光伏发电")],
)
def test_a_keyword_is_found_at_the_end_of_one_long_text(rng, keyword, written):
    long = " ".join([*texts(rng, a=10), written])
    model = TextClusterer(2).fit([long, *texts(rng, a=20, b=20)])
    assert model.add_topic("It", [keyword]).labels_[0] == 2


def test_keywords_work_on_two_texts():
    model = TextClusterer(1).fit(["apple pear plum", "apple steel iron"])
    assert model.add_topic("Metal", ["steel"]).labels_.tolist() == [0, 1]


def dated_run(days, slip=None):
    rng, archive = np.random.default_rng(0), Archive(MemoryStorage())
    rows = [(text, day) for day, counts in enumerate(days) for text in texts(rng, **counts)]
    if slip:
        rows[0] = rows[0][0], len(days) - 1 + slip
    dates = [date(2024, 3, 1) + timedelta(day) for _, day in rows]
    documents = as_table([text for text, _ in rows], None, None, dates)
    archive.start([documents], False, Index())
    run, _ = fit_run(archive, FitSettings(len(days[0])))
    return EditedRun.of(run, Corrected(run.found.topics, [], {}, []))


def trends(days, slip=None):
    return find_trends(dated_run(days, slip))


@pytest.mark.parametrize("slip", [1, 9, 45, 400, -9000])
def test_one_slip_of_a_date_does_not_matter(slip):
    found = trends([{"a": 20, "b": 20}] * 8 + [{"a": 20, "b": 90}], slip)
    assert (found.first, found.last) == ("2024-03-09", "2024-03-09")
    assert found.table.to_pandas().query("level == 'topic' and rising").recent.tolist() == [90]


def test_three_documents_against_one_is_no_headline():
    found = trends([{"a": 100, "b": 1}] * 8 + [{"a": 100, "b": 3}])
    assert not found.table.to_pandas().rising.any()


@pytest.mark.parametrize("days", [1, 4])
def test_nothing_rises_against_a_few_stale_items(days):
    found = trends(
        [{"a": 1, "b": 0}] * 20 + [{"a": 0}] * 6 + [{"a": 40 // days, "b": 40 // days}] * days
    )
    assert not found.table.to_pandas().rising.any()


@pytest.mark.parametrize(("earlier", "rises"), [(0, True), (16, False)])
def test_an_updates_topic_rises_only_if_its_subject_does(earlier, rises):
    usual = {"a": 60, "b": 60, "vocabulary": 60}
    edited = dated_run([usual | {"c": earlier}, usual | {"c": 12}])
    # As an update would, make a topic of the second day's c, and leave the first day's.
    clusters, new = edited.placed["cluster"].to_numpy().copy(), 99
    clusters[240 + earlier :] = new
    node = {"level": "topic", "id": new, "name": "c", "added": 1}
    edited = replace(
        edited,
        placed=edited.placed.drop_columns("cluster").append_column("cluster", [clusters]),
        tree=pa.concat_tables([edited.tree, pa.Table.from_pylist([node], edited.tree.schema)]),
    )
    (found,) = find_trends(edited).table.to_pandas().query("name == 'c'").itertuples()
    assert (found.rising, found.expected) == (rises, pytest.approx(earlier, abs=1))
