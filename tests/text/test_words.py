from collections import Counter

import numpy as np
import opencc
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

from amscluster.text import reprints
from amscluster.text.count import merge_counts, tokenise
from amscluster.text.normalise import normalise
from amscluster.text.options import TextOptions
from amscluster.text.segment import segmenter
from amscluster.text.terms import term_of
from amscluster.text.weights import shared_terms, tfidf, words_of
from amscluster.text.word_lists import text_options
from amscluster.util.errors import InputError

PLAIN = TextOptions()


def terms(text, options=PLAIN):
    return set(tokenise([text], options).counts().terms.to_pylist())


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        ("ＮＢＡ　５Ｇ", "nba 5g"),
        ("甲&nbsp乙&amp;nbsp;丙&lt;", "甲 乙 丙<"),
        ("足\0球\x1b比\u200b赛", "足 球 比赛"),
        ("隨著經濟發展，為什麼醫院", "随着经济发展,为什么医院"),
        ("乾隆年间的成就非常显著，这是为什么呢？我们来看看历史学家的说法", None),
        ("Café ﬁnal", "cafe final"),
    ],
)
def test_normalise(dirty, clean):
    assert normalise(dirty) == (clean or dirty.replace("，", ",").replace("？", "?"))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text(st.characters(), max_size=30) | st.sampled_from(samples.texts(1))))
def test_counts_equal_a_plain_counter(texts):
    counts = merge_counts([tokenise(half, PLAIN).counts() for half in (texts[:2], texts[2:])])
    terms = counts.terms.to_pylist()
    assert terms == sorted(set(terms))
    for text, row in zip(texts, counts.matrix.toarray(), strict=True):
        expected = Counter(filter(None, map(term_of(PLAIN), segmenter(PLAIN)(text))))
        assert {terms[n]: row[n] for n in np.flatnonzero(row)} == expected


def test_mixed_text_keeps_its_terms():
    found = terms("ＮＢＡ球星代言5G手机，A股上涨3.5%，F-16战机，见 http://example.org/abc 的2026")
    assert {"nba", "5g", "a股", "f16", "球星"} <= found
    assert not found & {"的", "2026", "http", "example", "abc"}
    assert terms("The bank's shares weren't rising") == {"bank", "shares", "not rising"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ＷＨＯ和UN在HK开会，GM与ST股", {"WHO", "UN", "HK", "GM", "ST", "股", "开会"}),
        ("The U.S. doctor who told us", {"US", "doctor", "told"}),
        ("THE MAN WHO SOLD IT", {"sold"}),
        ("乾宁，乾元", {"乾宁", "乾元"}),
        ("NBA股份", {"nba", "股份"}),
        ("不好吃，不太新鲜，不是很干净，没有效果", {"不好吃", "不新鲜", "不干净", "没效果"}),
        ("不，好吃", {"好吃"}),
        ("It isn't fresh and not very tasty. Or not, cheap", {"not fresh", "not tasty", "cheap"}),
        ("東京のホテルでラーメンとうどんを注文", {"東京", "ホテル", "ラーメン", "うどん", "注文"}),
        ("俄语Москва，서울 भारत सरकार", {"俄语", "москва", "서울", "भारत", "सरकार"}),
        ("邮箱wang.wu@example.org，电话tel13900001111", {"邮箱", "电话"}),
        ("证件32010219800101123X，型号RTX4090", {"证件", "型号", "rtx4090"}),
    ],
)
def test_real_words_are_kept_and_private_ones_are_not(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize("name", ["rjieba", "jieba"])
def test_a_dictionary_does_not_cut_latin_words(name):
    options = TextOptions(name, (("book", None), ("AI芯片", None), ("ST板块", None)))
    found = terms("Facebook，OpenAI芯片，AI芯片，ST板块", options)
    assert found == {"facebook", "openai", "芯片", "ai芯片", "st板块"}


def test_every_kind_of_dictionary_line(tmp_path):
    lines = {
        "云栖雅集 3 nrfg": ("云栖雅集", 3),
        "云栖小镇 nrfg": ("云栖小镇", None),
        "云栖大会\t20\tORG": ("云栖大会", 20),
        "cold war": ("cold war", None),
        "Real Madrid 5 nt": ("Real Madrid", 5),
        "Edu Trust nz": ("Edu Trust", None),
    }
    (tmp_path / "words").write_text("\n".join(lines), "utf-8")
    assert text_options("rjieba", tmp_path / "words", None).dictionary == tuple(lines.values())


def test_a_dictionarys_number_may_be_part_of_the_name():
    options = text_options("rjieba", ["iPhone 15", "vitamin d"], None)
    assert terms("iPhone 15, iPhone, Vitamin D", options) == {"iphone 15", "iphone", "vitamin d"}


def test_a_stop_phrase_leaves_its_words_elsewhere(tmp_path):
    (tmp_path / "stop").write_text("Daily Planet\nWHO\n", "utf-8")
    options = text_options("rjieba", None, tmp_path / "stop")
    assert terms("The Daily Planet and WHO", options) == set()
    assert terms("A planet", options) == {"planet"}


def test_a_titles_terms_are_told_from_the_bodys():
    tokens = tokenise(["球队 夺冠", "", "央行"], PLAIN, ["夺冠", "降息", ""])
    assert tokens.terms.to_pylist() == ["夺冠", "球队", "降息", "央行"]
    assert tokens.counts(3).matrix.toarray().tolist() == [[4, 1, 0, 0], [0, 0, 3, 0], [0, 0, 0, 1]]


def test_traditional_and_simplified_are_one():
    convert = opencc.OpenCC("s2tw").convert
    same = [terms(convert(text)) == terms(text) for text in samples.texts()]
    assert np.mean(same) > 0.97


def test_segmenters_agree():
    dictionary = (("云栖量子", None), ("Wi-Fi", 50))
    rust, python = (TextOptions(name, dictionary) for name in ("rjieba", "jieba"))
    for text in [*samples.texts(), "云栖量子的Wi-Fi比NBA和5G快3.5%，COVID-19与iPhone15"]:
        assert terms(text, rust) == terms(text, python)
    assert {"云栖量子", "wi-fi"} <= terms(text, rust)


def test_users_word_lists(tmp_path):
    (tmp_path / "words").write_bytes("\ufeff雲棲量子 5 nz\r\n\r\nNew York\r\n".encode())
    (tmp_path / "stop").write_bytes("发布会\n记者，今天上午举行\n".encode("gb18030"))
    options = text_options("rjieba", tmp_path / "words", tmp_path / "stop")
    text = "记者：云栖量子在New York的发布会"
    assert terms(text, options) == {"云栖量子", "new york"}
    assert {"记者", "发布会"} <= terms(text), "the defaults are untouched"
    with pytest.raises(InputError, match="missing"):
        text_options("rjieba", tmp_path / "missing", None)


def test_whitespace_segmenter_keeps_given_words():
    assert terms("云栖量子 Москва", TextOptions("whitespace")) == {"云栖量子", "москва"}


def test_tfidf_matches_scikit_learn():
    counts = shared_terms(words_of(tokenise(samples.texts(), PLAIN).counts()))
    assert (counts.matrix > 0).sum(axis=0).min() == 2
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts.matrix).toarray()
    np.testing.assert_allclose(tfidf(counts.matrix).toarray(), expected, atol=1e-6)


def test_reprints_are_found_and_originals_are_not():
    originals = samples.texts()
    copies = [f"某某日报转载 {text[:-8]} 责任编辑某某" for text in originals[:50]]
    sketches = reprints.sketches(tokenise(originals + copies, PLAIN))
    found = np.zeros(250, bool)
    for _, later in reprints.similar_pairs(sketches, np.arange(250)):
        found[later] = True
    assert not found[:200].any()
    assert found[200:].mean() > 0.95
