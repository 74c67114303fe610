import csv
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import samples
from commands import amscluster
from sklearn.metrics import normalized_mutual_info_score as nmi

from amscluster import TextClusterer


def assignments(folder):
    return pq.read_table(folder / "assignments.parquet").to_pydict()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("新 闻")
    rows = [
        [f"{n:05}", each["title"], each["body"], each["category"], each["date"], "甲"]
        for n, each in enumerate(samples.articles())
    ]
    rows[0][:2] = "=1+1", "<script>alert(1)</script>"
    rows.append(["empty", "暂无标题", "", "edu", "", "乙"])
    with (folder / "news.csv").open("w", encoding="gb18030", newline="") as file:
        csv.writer(file).writerows([["id", "标题", "正文", "类别", "日期", "cluster"], *rows])
    printed = amscluster("cluster", folder / "news.csv", "--out", folder / "out")
    return folder, rows, printed


def test_cluster_writes_a_row_for_each_document(run):
    folder, rows, printed = run
    table = assignments(folder / "out")
    ours = ["id", "cluster", "confidence", "cluster_name", "subtopic", "subtopic_name", "story"]
    ours += ["second_cluster", "second_cluster_name"]
    assert list(table) == [*ours, "date", "title", "标题", "类别", "日期", "input_cluster"]
    assert table["id"] == [row[0] for row in rows]
    _, titles, texts, *_ = zip(*rows, strict=True)
    assert table["cluster"] == TextClusterer().fit_predict(texts, titles=titles).tolist()
    assert "1 had no usable text" in printed
    overview = json.loads((folder / "out/overview.json").read_text("utf-8"))
    assert overview["confusion"]["nmi"] == pytest.approx(nmi(table["类别"], table["cluster"]))
    assert np.sum(overview["timeline"]["counts"]) == 200
    assert [c["size"] for c in overview["clusters"]] == np.bincount(table["cluster"][:-1]).tolist()


def test_users_text_stays_text(run):
    assert "<script>alert" not in (run[0] / "out/report.html").read_text("utf-8")
    with (run[0] / "out/assignments.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["id"] for row in csv.DictReader(file)][:2] == ["'=1+1", "00001"]


def test_labels_never_reach_the_clustering(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")  # nor does the terminal's encoding matter
    titles = [row[1] for row in run[1][:-1]]
    corpus = samples.write_corpus(tmp_path / "bare.parquet", label=None, title=titles)
    command = [sys.executable, "-m", "amscluster", "cluster", corpus, "--out", tmp_path / "out"]
    subprocess.run(command, check=True)
    assert assignments(tmp_path / "out")["cluster"] == assignments(run[0] / "out")["cluster"][:-1]


def test_predict(run, tmp_path):
    stray = "今天烤面包，先揉面团，再撒芝麻和葡萄干，放进烤箱"
    (tmp_path / "new.txt").write_text(f"{''.join(samples.texts()[40].split())}\n{stray}", "utf-8")
    printed = amscluster("predict", run[0] / "out/model", tmp_path / "new.txt", "--out", tmp_path)
    table = assignments(tmp_path)
    assert table["cluster"][0] == assignments(run[0] / "out")["cluster"][40]
    assert table["fits"] == [True, False]
    assert "1 fit no topic well" in printed


def test_split(run, tmp_path):
    amscluster("split", run[0] / "out", 2, "--out", tmp_path, "--n-clusters", 3)
    parent, parts = assignments(run[0] / "out"), assignments(tmp_path)
    assert parts["id"] == [
        i for i, c in zip(parent["id"], parent["cluster"], strict=True) if c == 2
    ]
    assert set(parts["cluster"]) == {0, 1, 2}
    assert "no cluster 9" in amscluster("split", run[0] / "out", 9, "--out", tmp_path, fails=True)
    assert "is an input" in amscluster("split", tmp_path, 0, "--out", tmp_path, fails=True)


def test_the_folder_holds_the_documents_and_their_topics(run):
    folder, rows, _ = run
    stored = pd.read_parquet(folder / "out/archive/000000.parquet")
    assert stored[["id", "title", "text"]].to_numpy().tolist() == [row[:3] for row in rows]
    table = pd.DataFrame(assignments(folder / "out")).query("cluster >= 0")
    topics = pd.read_parquet(folder / "out/topics.parquet").query("level == 'topic'")
    expected = table.groupby(["cluster", "cluster_name"])["日期"].agg(["size", "min", "max"])
    found = topics[["id", "name", "size", "first_date", "last_date"]].astype(str)
    assert found.to_numpy().tolist() == expected.reset_index().astype(str).to_numpy().tolist()


def test_split_does_not_depend_on_the_input_any_more(tmp_path):
    news = pd.DataFrame({"text": samples.texts(12), "mark": range(60)})
    news.to_csv(tmp_path / "news.csv", index=False)
    amscluster("cluster", tmp_path / "news.csv", "--out", tmp_path / "out")
    pd.concat([news[-1:].assign(mark=60), news]).to_csv(tmp_path / "news.csv", index=False)
    amscluster("split", tmp_path / "out", 0, "--out", tmp_path / "parts", "--n-clusters", 2)
    parent = pd.DataFrame(assignments(tmp_path / "out"))
    assert assignments(tmp_path / "parts")["mark"] == parent.query("cluster == 0").mark.tolist()


def test_vectors_in_any_form_give_the_same_result(tmp_path):
    corpus = samples.write_corpus(tmp_path / "news.parquet", 8)
    vectors = np.random.default_rng(0).normal(size=(40, 3)).round(2)
    np.save(tmp_path / "v.npy", vectors)
    backwards = pd.DataFrame(vectors, [f"{n:04}" for n in range(40)], list("abc"))[::-1]
    backwards.to_csv(tmp_path / "v.csv", index_label="id")
    lists = {"id": backwards.index, "vector": list(backwards.to_numpy())}
    pd.DataFrame(lists).to_parquet(tmp_path / "v.parquet")
    results = []
    for form in ("npy", "csv", "parquet"):
        options = "--vectors", tmp_path / f"v.{form}", "--out", tmp_path / form
        amscluster("cluster", corpus, *options)
        assert "+ vectors" in (tmp_path / form / "overview.json").read_text("utf-8")
        results.append(assignments(tmp_path / form))
    assert results[0] == results[1] == results[2]


def test_mistakes_are_named(run, tmp_path):
    news, out = run[0] / "news.csv", tmp_path / "out"
    np.save(tmp_path / "few.npy", np.ones((3, 4)))
    (tmp_path / "report.html").write_text("mine")
    for arguments, message in [
        (["cluster", tmp_path / "absent.csv", "--out", out], "absent.csv"),
        (["cluster", news, "--out", out, "--n-clusters", 300], "300 clusters"),
        (["cluster", news, "--out", out, "--vectors", tmp_path / "few.npy"], "3 rows"),
        (["cluster", news, "--out", tmp_path], "report.html"),
        (["predict", tmp_path, news, "--out", out], "not a model folder"),
        (["predict", run[0] / "out", news, "--out", out, "--segmenter", "jieba"], "--segmenter"),
    ]:
        assert message in amscluster(*arguments, fails=True)
    assert not out.exists()
    assert (tmp_path / "report.html").read_text() == "mine"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "amscluster", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "predict" in done.stdout
    assert "numpy" not in done.stderr
