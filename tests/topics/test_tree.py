"""The tree of topics and subtopics, on corpora whose true tree is known."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import samples
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics.cluster import contingency_matrix

from amscluster import InputError, TextClusterer
from amscluster.embed.noise import lacks_structure
from amscluster.embed.rows import Rows
from amscluster.topics import embeddings


def written(sizes, seed=0, spell="{}x{}".format):
    """Texts of common words, a desk's and a beat's. `sizes` are by beat: "a1" is one of desk a."""
    rng, beats = np.random.default_rng(seed), np.repeat([*sizes], [*sizes.values()])

    def words(kind, count, among):
        return [spell(kind, n) for n in rng.integers(among, size=count)]

    texts = [words("all", 25, 400) + words(b[0], 20, 120) + words(b, 8, 40) for b in beats]
    return [" ".join(rng.permutation(text)) for text in texts], beats


def best_f1(classes, *levels):
    tables = (contingency_matrix(classes, level) for level in levels)
    return np.hstack([2 * t / (t.sum(0) + t.sum(1, keepdims=True)) for t in tables]).max(axis=1)


def desks(beats):
    return [beat[0] for beat in beats]


EVEN = {desk + beat: 60 for desk in "abcd" for beat in "12"}


@pytest.fixture(scope="module")
def even():
    texts, beats = written(EVEN)
    return TextClusterer().fit(texts), texts, beats


def test_desks_are_topics_and_beats_are_subtopics(even):
    model, texts, beats = even
    assert ami(desks(beats), model.labels_) == 1
    assert model.k_curve_["clear"]
    assert best_f1(beats, model.subtopics_).min() > 0.95
    assert len(model.subtopic_names_) == model.subtopics_.max() + 1 <= 2 * len(texts) ** 0.5
    parents = {t.id: t.parent for t in model.model_.topics if t.level == "subtopic"}
    assert [parents[id] for id in model.subtopics_] == model.labels_.tolist()


def test_a_saved_tree_places_old_and_new_texts(even, tmp_path):
    model, texts, _ = even
    model.save(tmp_path)
    loaded = TextClusterer.load(tmp_path)
    np.testing.assert_array_equal(loaded.assign(texts)["subtopic"], model.subtopics_)
    new, beats = written(EVEN, seed=1)
    assigned = loaded.assign([*new, ""])
    assert (assigned["cluster"][:-1] == model.labels_).all()
    assert best_f1(beats, assigned["subtopic"][:-1]).min() > 0.95
    assert assigned["subtopic"][-1] == -1

    listed = json.loads((tmp_path / "topics.json").read_bytes())
    (tmp_path / "topics.json").write_text(json.dumps(listed | {"topics": listed["topics"][:-1]}))
    with pytest.raises(InputError, match="damaged"):
        TextClusterer.load(tmp_path)


def test_order_and_threads_change_no_subtopic(even, monkeypatch):
    model, texts, _ = even
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        again = TextClusterer().fit(texts[::-1])
        np.testing.assert_array_equal(again.subtopics_[::-1], model.subtopics_)
        np.testing.assert_array_equal(again.confidence_[::-1], model.confidence_)


@pytest.mark.parametrize("n_clusters", [1, 2, 7, 30])
def test_a_given_number_of_topics(even, n_clusters):
    model = TextClusterer(n_clusters).fit(even[1])
    sizes = np.bincount(model.labels_)
    assert len(sizes) == n_clusters
    assert sizes.tolist() == sorted(sizes, reverse=True)
    assert model.subtopics_.max() < 2 * len(even[1]) ** 0.5
    assert (np.count_nonzero(contingency_matrix(model.subtopics_, model.labels_), 1) == 1).all()


def test_sizes_may_differ_a_hundredfold():
    texts, beats = written({"a1": 2000, "b1": 300, "c1": 60, "d1": 20, "e1": 20})
    model = TextClusterer().fit(texts)
    assert best_f1(beats, model.labels_, model.subtopics_).min() > 0.95


def test_a_far_off_crowd_does_not_hide_the_rest(even):
    _, texts, beats = even
    rng = np.random.default_rng(0)
    forecasts = [" ".join(f"rain{n}x" for n in rng.integers(60, size=30)) for _ in range(1200)]
    model = TextClusterer().fit(texts + forecasts)
    assert ami(desks(beats) + ["rain"] * 1200, model.labels_) == pytest.approx(1)


def test_each_language_has_its_own_topics(even):
    _, english, beats = even
    model = TextClusterer().fit(english + samples.texts())
    assert best_f1(desks(beats) + samples.labels(), model.labels_).min() > 0.85


def test_one_domain_has_its_own_divisions():
    texts, beats = written({f"a{n}": 100 for n in range(4)})
    assert ami(beats, TextClusterer().fit_predict(texts)) > 0.95


@pytest.mark.parametrize(("count", "length"), [(500, 80), (2000, 8)])
def test_noise_is_one_topic(count, length):
    rng = np.random.default_rng(0)
    noise = [" ".join(f"w{n}x" for n in rng.zipf(1.2, length) % 3000) for _ in range(count)]
    model = TextClusterer().fit(noise)
    assert (model.n_clusters_, len(model.subtopic_names_)) == (1, 1)
    assert not model.k_curve_["clear"]
    assert TextClusterer(5).fit(noise).stability_.mean() < 0.7


def test_the_prompt_reaches_the_model_and_its_cache(tmp_path, monkeypatch):
    prompts = []

    def encode(texts, prompt, show_progress_bar):
        prompts.append(prompt)
        return np.array([[len(text), len(prompt or "")] for text in texts])

    library = SimpleNamespace(SentenceTransformer=lambda name: SimpleNamespace(encode=encode))
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setattr(embeddings, "_load", embeddings._load.__wrapped__)
    monkeypatch.setenv("AMSCLUSTER_CACHE", str(tmp_path / "cache"))
    for prompt in (None, "query: ", "query: "):
        model = TextClusterer(2, embedding_model="e5", embedding_prompt=prompt)
        model.fit(samples.texts(4))
    assert prompts == [None, "query: "]
    model.save(tmp_path / "model")
    TextClusterer.load(tmp_path / "model").predict(["a new text"])
    assert prompts == [None, "query: ", "query: "]
    with pytest.raises(InputError, match="needs an embedding_model"):
        TextClusterer(embedding_prompt="query: ").fit(samples.texts(4))


@pytest.mark.parametrize("seed", range(8))
def test_a_few_very_long_documents_do_not_make_the_rest_noise(seed):
    rng = np.random.default_rng(seed)
    counts = np.zeros((400, 12_000), np.float32)
    for row, length in enumerate(rng.lognormal(4.5, 1.2, 400).astype(int) + 20):
        counts[row, rng.zipf(1.15, length) % 11_000] = 1
        counts[row, 11_000 + row % 9 * 100 + rng.integers(100, size=12)] = 1
    assert not lacks_structure(Rows.of(sparse.csr_array(counts)), rng)
