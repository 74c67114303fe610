"""Whole runs on inputs whose wrapping or words are easy to get wrong."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samples
from commands import amscluster
from sklearn.metrics import adjusted_mutual_info_score as ami

from amscluster import TextClusterer
from amscluster.study.matrices import read_counts

FOOTERS = [
    "本稿由临江都市报全媒体编辑部制作，未经书面许可不得转载，线索热线全年无休。",
    "扫描二维码下载紫鸢客户端，每日签到领取积分，好礼换不停！",
]
MARKUP = [
    '<p style="text-indent:2em;line-height:28px"><span>{}</span></p>',
    '<div align="justify"><font color="black" face="Arial">{}</font></div>',
]
TEXTS, LABELS = [text[:120] for text in samples.texts()], samples.labels()
PLACEHOLDERS = ["N/A", "null", "#N/A", "404", "zyxxy qwopt"]


def terms(model):
    return set(model.model_.features.terms)


@pytest.fixture(scope="module")
def plain():
    return TextClusterer(5).fit(TEXTS)


@pytest.mark.parametrize(
    "forms",
    [MARKUP, ["{}" + footer for footer in FOOTERS], ["{}" + "".join(FOOTERS) * 3]],
    ids=["markup", "footers", "long notice"],
)
def test_wrapping_does_not_decide_the_clusters(plain, forms, tmp_path):
    wrapped = [forms[n % len(forms)].format(text) for n, text in enumerate(TEXTS)]
    fit = TextClusterer(5).fit(wrapped)
    assert ami(LABELS, fit.labels_) > ami(LABELS, plain.labels_) - 0.05
    assert fit.model_.summary.reprints == 0
    assert not terms(fit) & {"span", "arial", "临江", "二维码", "签到"}
    fit.save(tmp_path)
    loaded = TextClusterer.load(tmp_path)
    assert [loaded.predict([text])[0] for text in wrapped[::10]] == fit.labels_[::10].tolist()
    assert loaded.predict([forms[0].format("")]).tolist() == [-1]
    assert not any("书面许可".encode() in file.read_bytes() for file in tmp_path.iterdir())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    titles = [each["title"] for each in samples.articles()]
    texts = [MARKUP[0].format(text) + FOOTERS[n % 2] for n, text in enumerate(TEXTS)]
    texts[::10] = [""] * 20
    urls = [f"https://reader:hunter2@news.example/{n}" for n in range(205)]
    columns = {"url": urls, "title": titles + [None] * 5, "text": texts + PLACEHOLDERS}
    path = tmp_path_factory.mktemp("wrapped") / "news.parquet"
    pq.write_table(pa.table(columns), path)
    return path


def test_titles_placeholders_and_what_is_said(corpus, tmp_path):
    printed = amscluster("cluster", corpus, "--out", tmp_path, "--n-clusters", 5)
    clusters = pq.read_table(tmp_path / "assignments.parquet")["cluster"].to_pylist()
    assert clusters[200:] == [-1] * 5
    usual = {
        label: max(range(5), key=clusters[40 * n :][:40].count)
        for n, label in enumerate(LABELS[::40])
    }
    assert sum(clusters[n] == usual[LABELS[n]] for n in range(0, 200, 10)) >= 16
    assert "5 had no usable text" in printed
    assert "Markup was set aside in 180 documents." in printed
    assert "Boilerplate was set aside in 180" in printed
    report = (tmp_path / "report.html").read_text("utf-8")
    assert f"{FOOTERS[1][:12]}…" in printed
    assert f"{FOOTERS[1][:12]}…" in report
    assert "https://news.example/" in report
    assert "hunter2" not in report + (tmp_path / "overview.json").read_text("utf-8")
    assert "embeddings extra" not in printed


def test_the_study_counts_cleaned_text(corpus, tmp_path):
    amscluster("step", "count", "--corpus", corpus, "--output", tmp_path / "counts")
    counts = read_counts(tmp_path / "counts")
    assert not {"span", "28px", "临江", "签到"} & set(counts.terms.to_pylist())
    assert counts.matrix[:200:10].sum(axis=1).min() > 0, "titles count"


def written(vocabularies, sentence, count=20):
    """Texts of five sentences, each about two words of one vocabulary, and their labels."""
    rng = random.Random(0)
    pairs = [(n, words.split()) for n, words in enumerate(vocabularies) for _ in range(count)]
    texts = ["".join(sentence.format(*rng.sample(w, 2)) for _ in range(5)) for _, w in pairs]
    return texts, [n for n, _ in pairs]


CHINESE = [
    "球队 教练 进球 门将 联赛 球迷 裁判 冠军",
    "银行 利率 债券 股东 汇率 基金 贷款 利润",
    "医院 疫苗 患者 手术 护士 药物 门诊 症状",
]
ENGLISH = ["goal coach keeper league striker referee", "bank bond loan profit currency investor"]


@pytest.mark.parametrize(
    ("names", "dictionary"),
    [
        (["HK", "GM", "WHO"], None),
        (["乾宁", "乾元", "乾清"], None),
        (["Baseball", "Passbook", "Medicare"], ["ball", "book", "care"]),
    ],
)
def test_a_topics_own_name_is_its_keyword(names, dictionary):
    texts, labels = written(CHINESE, "{}牵动了{}。")
    texts = [f"{names[label]}，{text}" for text, label in zip(texts, labels, strict=True)]
    fit = TextClusterer(3, dictionary=dictionary).fit(texts)
    assert all(name in fit.keywords_[fit.labels_[20 * n]] for n, name in enumerate(names))


def test_complaints_are_not_named_as_praise():
    texts, _ = written(["面条 米饭 烧烤 火锅 包子 饺子"], "{}不好吃，{}也不好吃。")
    fit = TextClusterer(2).fit(texts + written(CHINESE[:1], "{}牵动了{}。")[0])
    assert "不好吃" in fit.keywords_[fit.labels_[0]]
    assert "好吃" not in terms(fit)


def test_japanese_is_sorted_by_its_kana_words():
    kana = ["テニス ラケット コート サーブ ボレー", "パスタ チーズ トマト ソース オリーブ"]
    texts, labels = written(kana, "{}と{}が話題になった。")
    assert ami(labels, TextClusterer(2).fit_predict(texts)) == 1


def test_two_languages_get_their_own_topics_and_a_note(tmp_path):
    texts = written(CHINESE[:2], "{}牵动了{}。")[0] + written(ENGLISH, "The {} moved the {}. ")[0]
    lines = (json.dumps({"text": text}) for text in texts)
    (tmp_path / "news.jsonl").write_text("\n".join(lines), "utf-8")
    printed = amscluster("cluster", tmp_path / "news.jsonl", "--out", tmp_path / "out")
    clusters = pq.read_table(tmp_path / "out/assignments.parquet")["cluster"].to_pylist()
    assert ami([n // 20 for n in range(80)], clusters) == 1
    assert "embeddings extra" in printed
    assert "embeddings extra" in (tmp_path / "out/report.html").read_text("utf-8")
