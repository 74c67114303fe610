"""The user's own categories, through Python, the command and a saved model."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from commands import amscluster
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from subjects import texts

from amscluster import TextClusterer
from amscluster.topics.category_file import read_categories
from amscluster.util.errors import InputError

COUNTS = {"a": 150, "b": 100, "c": 60, "d": 90}
KINDS = np.repeat([*COUNTS], [*COUNTS.values()])
TEXTS = texts(np.random.default_rng(0), **COUNTS)
LATER = texts(np.random.default_rng(1), a=20, b=20, c=20, d=20)
LATER_KINDS = np.repeat([*"abcd"], 20)


def examples(count=8, **names):
    """`count` labels for each kind that is named."""
    is_early = pd.Series(KINDS).groupby(KINDS).cumcount() < count
    return pd.Series(KINDS).map(names).where(is_early)


def named(model, labels=None):
    return np.array([*model.names_, ""])[model.labels_ if labels is None else labels]


@pytest.fixture(scope="module")
def model():
    """One category joins two subjects, and the subject d has none."""
    return TextClusterer().fit(TEXTS, learn_from=examples(a="Joined", b="B", c="Joined"))


def test_categories_come_first_and_the_rest_form_a_topic(model):
    assert model.names_[:2] == ["Joined", "B"]
    expected = np.repeat([0, 1, 0, 2], [*COUNTS.values()])
    np.testing.assert_array_equal(model.labels_, expected)
    np.testing.assert_array_equal(model.predict(LATER), np.repeat([0, 1, 0, 2], 20))
    assert len({*model.subtopics_[KINDS == "a"]} & {*model.subtopics_[KINDS == "c"]}) == 0
    assert model.accuracy_ == 1
    assert model.confidence_.max() == 1


def test_a_saved_model_files_as_the_fitted_one(model, tmp_path):
    model.save(tmp_path / "model")
    for loaded in (TextClusterer.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        for name, values in model.assign(LATER + TEXTS).items():
            np.testing.assert_array_equal(loaded.assign(LATER + TEXTS)[name], values)
    np.testing.assert_array_equal(model.predict(TEXTS), model.labels_)


def test_only_categories_leaves_no_other_topic_even_after_an_update():
    model = TextClusterer(only_categories=True).fit(TEXTS, learn_from=examples(a="A", b="B"))
    model.update(texts(np.random.default_rng(2), a=20, e=80))
    assert model.names_ == ["A", "B"]
    assert set(model.labels_) == {0, 1}


def test_an_update_finds_a_new_subject_beside_the_categories(model):
    model = pickle.loads(pickle.dumps(model)).update(LATER + texts(np.random.default_rng(2), e=60))
    assert np.mean(model.labels_[-60:] == 3) > 0.9


def test_keywords_and_names_make_categories_and_an_absent_one_is_left_out():
    categories = {"A": ["aw1x", "aw2x", "aw3x"], "bw1x/bw2x": None, "Absent": ["nowhere"]}
    model = TextClusterer(categories=categories).fit(TEXTS, learn_from=examples(c="C"))
    assert model.names_[:3] == ["A", "bw1x/bw2x", "C"]
    assert np.mean(model.labels_ == np.repeat([0, 1, 2, 3], [*COUNTS.values()])) > 0.97
    assert model.model_.summary.categories["left_out"] == ["Absent"]


def test_an_example_keeps_its_label_against_the_learner_the_sample_and_later_topics():
    labels = examples(a="A", b="B", c="C", d="D")
    labels[100] = "B"
    model = TextClusterer(sample_size=150).fit(TEXTS, learn_from=labels)
    assert np.mean(named(model) == np.char.upper(KINDS)) > 0.95
    model.add_topic("Taker", ["aw1x", "aw2x", "aw3x"])
    assert np.mean(named(model)[KINDS == "a"] == "Taker") > 0.5
    assert named(model)[labels.notna()].tolist() == labels.dropna().tolist()


def test_labels_in_y_still_reach_nothing():
    with_y, without = (TextClusterer(2).fit(TEXTS, y) for y in (KINDS, None))
    assert with_y.names_ == without.names_


@pytest.mark.parametrize(
    "labels",
    [
        [1, 2, -1, -1],
        [1.0, 2.0, np.nan, None],
        ["1", " 2 ", "", "NA"],
        pd.Series([1, 2, None, None], dtype="Int64"),
    ],
)
def test_the_ways_to_leave_a_label_empty(labels):
    few = ["apple pear plum", "steel iron zinc", "apple plum fig", "iron zinc lead"]
    model = TextClusterer(only_categories=True).fit(few, learn_from=labels)
    assert named(model).tolist() == ["1", "2", "1", "2"]


@pytest.mark.parametrize("seed", range(12))
def test_any_small_draw_of_examples_gives_a_sound_tree(seed):
    rng = np.random.default_rng(seed)
    chosen = [*rng.choice(TEXTS, rng.integers(4, 60)), "", "unique words only"]
    labels = np.where(rng.random(len(chosen)) < rng.random(), rng.integers(3, size=len(chosen)), -1)
    labels[:1] = 0
    model = TextClusterer(categories={"K": ["aw1x", "any1x"]} if seed % 2 else None)
    model.fit(chosen, learn_from=labels)
    tree = model.topics_.to_pandas().query("level == 'subtopic'").set_index("id")
    placed = model.labels_ >= 0
    assert tree.parent[model.subtopics_[placed]].tolist() == model.labels_[placed].tolist()
    assert model.labels_[-2] == -1
    np.testing.assert_array_equal(model.predict(chosen), model.labels_)


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({"only_categories": True}, None, "needs categories"),
        ({}, [None] * len(TEXTS), "is empty"),
        ({}, ["A"], "1 values for 400"),
        ({}, "column", "not a column's name"),
        ({}, TEXTS, "holds no categories"),
        ({"categories": ["nowhere"]}, None, "No category can be learnt"),
        ({"n_clusters": 1}, examples(a="A", b="B"), "counts the 2 categories"),
    ],
)
def test_mistakes_name_their_cause(settings, labels, message):
    with pytest.raises(InputError, match=message):
        TextClusterer(**settings).fit(TEXTS, learn_from=labels)


@pytest.mark.parametrize(
    "text",
    [
        "体育: [比赛, 球队]\n007:\n",
        "体育：比赛，球队\n007：\n",
        "体育:比赛、球队\r\n'007': null\r\n",
        "体育：【比赛，球队】\n007: []",
        "体育: 比赛 球队\n007: ~",
        "体育:\n\t- 比赛\n\t- 球队\n007:",
        "- 体育: [比赛, 球队]\n- 007\n",
        "categories:\n  - name: 体育\n    keywords: [比赛, 球队]\n  - name: 007\n",
        "体育:\n  keywords: [比赛, 球队]\n007:  # none\n",
        '{"体育": ["比赛", "球队"], "007": []}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_a_file_of_categories_as_people_type_it(tmp_path, text, encoding):
    (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
    assert read_categories(tmp_path / "c.yaml") == {"体育": ["比赛", "球队"], "007": []}


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no category"), ("A: [x\n", "line"), ("A: x\nA: y", "twice"), ("A: [[x]]", "plain text")],
)
def test_a_faulty_file_of_categories_is_refused(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_categories(tmp_path / "c.yaml")


def test_the_command_learns_remembers_and_predicts(tmp_path):
    labels = examples(a="体育", b="Money ", c="C")
    labels[151] = "money"
    pd.DataFrame({"text": TEXTS, "类别": labels}).to_csv(tmp_path / "in.csv", index=False)
    pd.DataFrame({"text": LATER, "类别": "C"}).to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "c.yaml").write_text("D: [dw1x, dw2x, dw3x]\n")
    run, names = tmp_path / "run", dict(zip("abcd", ["体育", "Money", "C", "D"], strict=True))
    options = "--learn-from", "类别", "--categories", tmp_path / "c.yaml", "--only-categories"
    printed = amscluster("cluster", tmp_path / "in.csv", "--out", run, *options)
    assert "Cross-validated accuracy: 100%" in printed
    assert "NMI" not in printed
    assert "Cross-validated accuracy: 100%" in (run / "report.html").read_text("utf-8")
    first = pd.read_parquet(run / "assignments.parquet")
    assert first.cluster_name.tolist() == [names[kind] for kind in KINDS]
    asked = pd.read_csv(run / "to-label.csv", dtype={"id": str})
    assert len(asked) == 20
    assert asked.topic.isna().all()
    assert not asked.id.isin(first.id[labels.notna()]).any()

    amscluster("predict", run / "model", tmp_path / "new.csv", "--out", tmp_path / "predicted")
    predicted = pd.read_parquet(tmp_path / "predicted/assignments.parquet")
    assert predicted.cluster_name.tolist() == [names[kind] for kind in LATER_KINDS]

    (tmp_path / "c.yaml").unlink()
    amscluster("cluster", run, "--out", run, "--seed", 1)
    assert pd.read_parquet(run / "assignments.parquet").cluster_name.equals(first.cluster_name)
    amscluster(
        "cluster", run, "--out", run, "--learn-from=", "--categories=", "--no-only-categories"
    )
    assert json.loads((run / "overview.json").read_bytes())["categories"] is None
    assert not (run / "to-label.csv").exists()
    wrong = "cluster", tmp_path / "in.csv", "--out", tmp_path / "x", "--learn-from", "kind"
    assert "no column 'kind'" in amscluster(*wrong, fails=True)

    amscluster("to-label", run, "--out", tmp_path / "ask.csv", "--count", 7)
    assert len(pd.read_csv(tmp_path / "ask.csv")) == 7
    assert "new file" in amscluster("to-label", run, "--out", tmp_path / "ask.csv", fails=True)


def test_transform_agrees_with_predict_and_serves_in_a_pipeline(model):
    edited = TextClusterer(3).fit(TEXTS).add_topic("C", ["cw1x", "cw2x"]).merge(1, 2)
    for each in (model, edited):
        scores = each.transform([*LATER, ""])
        assert scores.shape == (81, len(each.names_))
        np.testing.assert_array_equal(scores[:80].argmax(axis=1), each.predict(LATER))
        np.testing.assert_allclose(scores.sum(axis=1), [1] * 80 + [0], atol=1e-6)
    pipeline = make_pipeline(TextClusterer(4), LogisticRegression()).fit(iter(TEXTS), KINDS)
    assert pipeline.score(LATER, LATER_KINDS) == 1


def test_a_text_on_two_subjects_has_both_topics():
    mixed = [f"{a} {b}" for a, b in zip(LATER[60:], LATER[20:40], strict=True)]
    table = TextClusterer(4).fit(TEXTS).update(mixed[:10]).documents_.to_pandas()
    plain, both = table[:400], table[400:].query("second_cluster >= 0")
    assert (plain.second_cluster == -1).all()
    assert len(both) >= 8
    pairs = {frozenset(pair) for pair in zip(both.cluster, both.second_cluster, strict=True)}
    assert pairs == {frozenset(plain.cluster[[399, 150]])}
