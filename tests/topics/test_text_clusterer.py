import json
import os

import numpy as np
import pandas as pd
import pytest
import samples
from sklearn.base import clone
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.pipeline import make_pipeline

from amscluster import InputError, TextClusterer
from amscluster.topics import counting, documents
from amscluster.topics import model as model_module

TEXTS, LABELS = samples.texts(), np.array(samples.labels())
ENGLISH = [
    "The striker scored twice as the team won the league match",
    "A late goal won the match and lifted the team in the league",
    "The coach praised the striker after the cup match",
    "The team lost the cup final despite an early goal",
    "Fans cheered the coach when the striker scored a goal",
    "Shares fell as the bank raised interest rates",
    "Investors sold shares after the bank cut its profit forecast",
    "Inflation pushed the central bank to raise rates",
    "Profit rose and investors bought the shares",
    "Markets expect inflation and rates to worry investors",
]


@pytest.fixture(scope="module")
def fitted():
    return TextClusterer().fit(TEXTS)


def test_finds_and_names_the_topics(fitted):
    assert fitted.n_clusters_ == 5
    assert fitted.k_curve_["clear"]
    assert nmi(LABELS, fitted.labels_) > 0.9
    health = np.bincount(fitted.labels_[LABELS == "health"]).argmax()
    assert "患者" in fitted.keywords_[health]
    assert fitted.names_[health].startswith(fitted.keywords_[health][0])
    assert set(LABELS[fitted.typical_[health]]) == {"health"}
    assert 0 <= fitted.confidence_.min() < fitted.confidence_.max() <= 1
    assert fitted.stability_.min() > 0.7


@pytest.mark.parametrize("sample_size", [120, 20_000])
def test_row_order_plays_no_part(sample_size):
    order = np.random.default_rng(0).permutation(len(TEXTS))
    first = TextClusterer(7, sample_size=sample_size).fit(TEXTS)
    second = clone(first).fit([TEXTS[n] for n in order], LABELS)
    assert first.model_.summary.fitted_on == min(sample_size, 200)
    np.testing.assert_array_equal(first.labels_[order], second.labels_)
    np.testing.assert_array_equal(first.confidence_[order], second.confidence_)
    assert first.names_ == second.names_


def test_the_way_that_text_is_saved_plays_no_part():
    dirty = [f"\u3000&nbsp;{text}\r\n".replace("，", ",") for text in TEXTS]
    expected = TextClusterer(7).fit_predict(TEXTS)
    np.testing.assert_array_equal(TextClusterer(7).fit_predict(dirty), expected)


def test_a_flood_of_reprints_is_no_topic():
    rng = np.random.default_rng(0)
    credits = ["".join(rng.choice(list("东南西北山河湖海日月星辰"), 4)) for _ in range(400)]
    flood = [f"{credit}网讯 {TEXTS[0]}" for credit in credits] + [TEXTS[50]] * 300
    model = TextClusterer().fit(TEXTS + flood)
    assert model.n_clusters_ == 5
    assert nmi(LABELS, model.labels_[:200]) > 0.9
    assert set(model.labels_[200:600]) == {model.labels_[0]}
    assert set(model.labels_[600:]) == {model.labels_[50]}


def test_documents_without_a_known_word_have_no_cluster():
    odd = ["", None, " &nbsp;\n", "！？…", "的了", "12345", "zyxxyz"]
    model = TextClusterer(5).fit(pd.Series(TEXTS + odd))
    assert (model.labels_ == -1).tolist() == [False] * 200 + [True] * 7
    assert not model.confidence_[200:].any()


def test_tiny_and_uniform_corpora():
    assert nmi([0] * 5 + [1] * 5, TextClusterer().fit_predict(ENGLISH)) == 1
    assert TextClusterer().fit_predict([TEXTS[0]] * 1000).tolist() == [0] * 1000
    two = TextClusterer().fit_predict([TEXTS[0], TEXTS[100]] * 50)
    assert two.tolist() == [two[0], 1 - two[0]] * 50
    for count in range(1, 12):
        assert TextClusterer().fit_predict(TEXTS[::17][:count]).min() == 0
    assert len(set(TextClusterer(10).fit_predict(ENGLISH))) == 10


def test_many_topics():
    rng, topics = np.random.default_rng(0), np.arange(1000) % 25
    texts = [" ".join(f"t{t}w{n}" for n in rng.integers(30, size=40)) for t in topics]
    assert nmi(topics, TextClusterer().fit_predict(texts)) == pytest.approx(1)


def test_shuffled_words_have_no_clear_k():
    rng = np.random.default_rng(0)
    words = [f"word{n}x" for n in range(2000)]
    noise = [" ".join(rng.choice(words, 80)) for _ in range(500)]
    assert not TextClusterer().fit(noise).k_curve_["clear"]


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ([], {}, "no documents"),
        (["", "！"], {}, "No document has a word"),
        ("one string", {}, "sequence of texts"),
        ([1, 2], {}, "Text 0 is int"),
        ([TEXTS[0]] * 100, {"n_clusters": 3}, "only 1 different"),
        (ENGLISH, {"n_clusters": 11}, "Cannot make 11"),
        (ENGLISH, {"n_clusters": "many"}, "n_clusters"),
        (ENGLISH, {"n_clusters": 0}, "n_clusters"),
        (ENGLISH, {"segmenter": "ictclas"}, "ictclas"),
    ],
)
def test_mistakes_are_named(texts, settings, message):
    with pytest.raises(InputError, match=message):
        TextClusterer(**settings).fit(texts)


def test_predict_flags_what_fits_nowhere():
    known = np.flatnonzero(LABELS != "war")
    model = TextClusterer(4).fit([TEXTS[n] for n in known[::2]])
    inside = model.assign([TEXTS[n] for n in known[1::2]])
    assert nmi(LABELS[known[1::2]], inside["cluster"]) > 0.8
    assert inside["fits"].mean() > 0.8
    assert model.assign([TEXTS[n] for n in np.flatnonzero(LABELS == "war")])["fits"].mean() < 0.4
    assert not model.assign(ENGLISH)["fits"].any()
    assert model.predict([]).shape == (0,)


def test_worker_processes_give_the_same_answers(fitted, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(model_module, "WORTH_PROCESSES", 1)
    assigned = fitted.assign(TEXTS * 30)
    np.testing.assert_array_equal(assigned["cluster"], np.tile(fitted.labels_, 30))
    np.testing.assert_allclose(assigned["confidence"], np.tile(fitted.confidence_, 30), atol=1e-6)


def test_a_fit_that_processes_help_is_the_same(fitted, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(counting, "WORTH_PROCESSES", 1)
    monkeypatch.setattr(documents, "_PIECE_BYTES", 30_000)
    helped = TextClusterer().fit(TEXTS)
    np.testing.assert_array_equal(helped.subtopics_, fitted.subtopics_)
    np.testing.assert_array_equal(helped.confidence_, fitted.confidence_)
    assert helped.subtopic_names_ == fitted.subtopic_names_


def test_save_and_load(fitted, tmp_path):
    fitted.save(tmp_path)
    loaded = TextClusterer.load(tmp_path)
    np.testing.assert_array_equal(loaded.predict(TEXTS), fitted.labels_)
    assert loaded.keywords_ == fitted.keywords_

    description = json.loads((tmp_path / "model.json").read_text("utf-8"))
    for change, message in [({"format": 99}, "format 99"), ({"views": {"isomap": 1}}, "damaged")]:
        (tmp_path / "model.json").write_text(json.dumps(description | change))
        with pytest.raises(InputError, match=message):
            TextClusterer.load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps(description))
    np.savez(tmp_path / "arrays.npz", terms=np.array([{}], object))
    with pytest.raises(InputError, match="damaged"):
        TextClusterer.load(tmp_path)

    (tmp_path / "model.json").write_text("someone else's")
    with pytest.raises(InputError):
        fitted.save(tmp_path)
    assert (tmp_path / "model.json").read_text() == "someone else's"


@pytest.mark.parametrize("name", ["arrays.npz", "topics.json"])
def test_a_mixture_of_two_models_is_refused(tmp_path, name):
    for seed in (0, 1):
        TextClusterer(2, seed).fit(ENGLISH).save(tmp_path / str(seed))
    (tmp_path / "1" / name).replace(tmp_path / "0" / name)
    with pytest.raises(InputError, match=f"{name} is another model's"):
        TextClusterer.load(tmp_path / "0")


def test_a_mapping_gives_its_texts(fitted):
    by_id = {f"id{n}": text for n, text in enumerate(TEXTS)}
    np.testing.assert_array_equal(TextClusterer().fit_predict(by_id), fitted.labels_)


def test_word_lists_may_be_lists_and_outlive_saving(tmp_path):
    model = TextClusterer(2, stop_words=["striker", "bank"], dictionary=["interest rates 5"])
    model.fit(ENGLISH).save(tmp_path)
    again = TextClusterer.load(tmp_path).fit(ENGLISH)
    assert again.model_.options == model.model_.options
    assert not {"striker", "bank"} & {word for words in again.keywords_ for word in words}
    assert "shares" in {word.lower() for words in again.keywords_ for word in words}
    with pytest.raises(InputError, match="a file or a list"):
        TextClusterer(stop_words=3).fit(ENGLISH)


def test_in_a_pipeline(fitted):
    np.testing.assert_array_equal(make_pipeline(TextClusterer()).fit_predict(TEXTS), fitted.labels_)


def test_own_vectors_shape_the_clusters():
    rng = np.random.default_rng(0)
    groups = np.arange(300) % 3
    noise = [" ".join(f"word{n}x" for n in rng.integers(900, size=40)) for _ in groups]
    vectors = np.eye(8)[groups] + rng.normal(0, 0.1, (300, 8))
    model = TextClusterer(3).fit(noise, vectors=vectors)
    assert nmi(groups, model.labels_) > 0.95
    np.testing.assert_array_equal(TextClusterer(3).fit_predict(noise, vectors), model.labels_)
    np.testing.assert_array_equal(model.predict(noise, vectors), model.labels_)
    with pytest.raises(InputError, match="may be labels"):
        model.fit(noise, np.eye(3)[groups])
    with pytest.raises(InputError, match="vectors of 8"):
        model.predict(noise)
    with pytest.raises(InputError, match="299 vectors"):
        model.predict(noise, vectors=vectors[1:])


@pytest.mark.skipif(not os.environ.get("AMSCLUSTER_TEST_MODEL"), reason="downloads a model")
def test_embedding_model_is_cached(tmp_path, monkeypatch):
    from amscluster.topics import embeddings

    monkeypatch.setenv("AMSCLUSTER_CACHE", str(tmp_path / "cache"))
    texts = samples.texts(16)
    first = TextClusterer(5, embedding_model=os.environ["AMSCLUSTER_TEST_MODEL"]).fit(texts)
    assert nmi(samples.labels(16), first.labels_) > 0.8
    # No word is shared, so only the multilingual model can tell where this belongs.
    war = np.bincount(first.labels_[np.array(samples.labels(16)) == "war"]).argmax()
    assert first.predict(["The navy and the air force held missile drills"]).tolist() == [war]
    first.save(tmp_path / "model")
    monkeypatch.delattr(embeddings, "_load")
    np.testing.assert_array_equal(clone(first).fit_predict(texts), first.labels_)
    np.testing.assert_array_equal(TextClusterer.load(tmp_path).predict(texts), first.labels_)
