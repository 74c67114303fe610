from collections import Counter

import numpy as np
import opencc
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

from amscluster.errors import InputError
from amscluster.text import reprints
from amscluster.text.count import can_be_term, merge_counts, stop_words, tokenise
from amscluster.text.normalise import normalise
from amscluster.text.options import TextOptions
from amscluster.text.segment import segmenter
from amscluster.text.weights import shared_terms, tfidf, words_of
from amscluster.text.word_lists import text_options

PLAIN = TextOptions()


def terms(text, options=PLAIN):
    return set(tokenise([text], options).counts().terms)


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
    assert counts.terms == sorted(set(counts.terms))
    for text, row in zip(texts, counts.matrix.toarray(), strict=True):
        tokens = map(str.lower, segmenter(PLAIN)(text))
        expected = Counter(t for t in tokens if can_be_term(t) and t not in stop_words(PLAIN))
        assert {counts.terms[n]: row[n] for n in np.flatnonzero(row)} == expected


def test_mixed_text_keeps_its_terms():
    found = terms("ＮＢＡ球星代言5G手机，A股上涨3.5%，F-16战机，见 http://example.org/abc 的2026")
    assert {"nba", "5g", "a股", "f16", "球星"} <= found
    assert not found & {"的", "2026", "http", "example", "abc"}
    assert terms("The bank's shares weren't rising") == {"bank", "shares", "rising"}


def test_traditional_and_simplified_are_one():
    convert = opencc.OpenCC("s2tw").convert
    same = [terms(convert(text)) == terms(text) for text in samples.texts()]
    assert np.mean(same) > 0.97


def test_segmenters_agree():
    dictionary = (("云栖量子", None), ("Wi-Fi", 50))
    rust, python = (TextOptions(name, dictionary) for name in ("rjieba", "jieba"))
    for text in [*samples.texts(), "云栖量子的Wi-Fi比NBA和5G快3.5%，COVID-19与iPhone15"]:
        assert terms(text, rust) == terms(text, python)
    assert {"云栖量子", "wifi"} <= terms(text, rust)


def test_users_word_lists(tmp_path):
    (tmp_path / "words").write_bytes("\ufeff雲棲量子 5 nz\r\n\r\nNew York\r\n".encode())
    (tmp_path / "stop").write_bytes("发布会\n记者，今天上午举行\n".encode("gb18030"))
    options = text_options("rjieba", tmp_path / "words", tmp_path / "stop")
    text = "记者：云栖量子在New York的发布会"
    assert terms(text, options) == {"云栖量子", "newyork"}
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
    found = reprints.is_reprint(reprints.sketches(tokenise(originals + copies, PLAIN)))
    assert not found[:200].any()
    assert found[200:].mean() > 0.95
