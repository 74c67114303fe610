"""What release 0.1.0 stored opens whole, and the commands work on it."""

import csv
import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path

import commands
import pyarrow.parquet as pq
import pytest
import samples
from amscluster_crawler.storage.folder import segments
from amscluster_crawler.storage.warc import read_pages

from amscluster import TextClusterer, read_corpus


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def amscluster(folder, *arguments):
    if arguments[0] == "run":
        command = [sys.executable, "-m", "amscluster", *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    else:
        with chdir(folder):
            commands.amscluster(*arguments)


def assignments(folder, *columns):
    return pq.read_table(folder / "assignments.parquet", columns=list(columns)).to_pylist()


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_pages_open_whole(released):
    files = segments(released / "site/results/sample/pages")
    pages = {page.url: page.body.decode() for path in files for page in read_pages(path)}
    assert len(pages) == 20
    for number, article in enumerate(samples.articles(4)):
        page = pages[f"http://sample.invalid/{article['category']}/{number % 4 + 1:03}.html"]
        assert all(line in page for line in article["body"].splitlines())
        assert page.endswith("</html>")


def test_a_crawl_reuses_the_pages_and_gives_the_same_corpus(released):
    out = released / "site/results/sample"
    pages = {path: path.read_bytes() for path in segments(out / "pages")}
    stored = pq.read_table(out / "corpus.parquet")
    (out / "corpus.parquet").unlink()
    amscluster(released / "site", "run", "corpus", "--forceall")
    assert {path: path.read_bytes() for path in segments(out / "pages")} == pages
    remade = pq.read_table(out / "corpus.parquet", columns=stored.column_names)
    assert remade.to_pylist() == stored.to_pylist()


@pytest.mark.parametrize(
    ("name", "each"), [("site/results/sample", 4), ("workflow/results/news", 12)]
)
def test_a_corpus_reads_whole(released, name, each):
    path = released / name / "corpus.parquet"
    corpus = read_corpus(path)
    assert sorted(corpus["text"].to_pylist()) == sorted(samples.texts(each))
    columns = ["id", "text", "label", "title", "url", "date"]
    assert corpus.select(columns).to_pylist() == pq.read_table(path, columns=columns).to_pylist()


def test_the_workflow_carries_on_in_its_results_and_keeps_their_layout(released):
    def rows(path):
        return {(row["selector"], row["T"], row["method"]) for row in read_csv(path)}

    out, stored = released / "workflow/results/news", released / "stored"
    shutil.copytree(out, stored)
    (out / "scores.tex").write_text("made by hand")
    with pytest.raises(AssertionError, match=r"scores\.tex was not written by amscluster"):
        amscluster(released / "workflow", "run")
    (out / "scores.tex").unlink()
    amscluster(released / "workflow", "run")
    study = {row for row in rows(stored / "scores.csv") if row[0] == "tfidf"}
    assert len(study) == 7
    assert study <= rows(out / "scores.csv")
    for name in "scores", "ams/tfidf/T4", "clusterings/tfidf/cosine/T4", "clusters/assignments":
        old, new = (pq.read_schema(folder / f"{name}.parquet") for folder in (stored, out))
        assert set(old.names) <= set(new.names)
    corpus = pq.read_table(stored / "corpus.parquet")
    assert pq.read_table(out / "corpus.parquet").select(range(corpus.num_columns)) == corpus
    old, new = (pq.read_schema(folder / "matrices/tfidf.parquet") for folder in (stored, out))
    assert old.names == new.names


@pytest.mark.parametrize(
    ("folder", "model", "source"),
    [
        ("run/topics", "model", "run/news.csv"),
        ("ids/topics", ".", "ids/news.csv --id-column 编号"),
        ("vectors/topics", ".", "vectors/news.csv --vectors vectors/vectors.npy"),
        ("table/groups", ".", "table/articles.csv"),
        ("workflow/results/news/clusters", ".", "workflow/news.parquet"),
    ],
)
def test_predict_gives_the_stored_assignments(released, folder, model, source):
    amscluster(released, "predict", Path(folder, model), *source.split(), "--out", "new")
    old, new = released / folder, released / "new"
    columns = "id", "cluster", "cluster_name"
    assert assignments(new, *columns) == assignments(old, *columns)
    assert [row["confidence"] for row in assignments(new, "confidence")] == pytest.approx(
        [row["confidence"] for row in assignments(old, "confidence")], abs=0.02
    )


def test_a_text_model_loads_in_python(released):
    model = TextClusterer.load(released / "run/topics/model")
    stored = assignments(released / "run/topics", "cluster")
    assert model.predict(samples.texts(12)).tolist() == [row["cluster"] for row in stored]
    clusters = read_csv(released / "run/topics/clusters.csv")
    assert list(model.names_) == [row["name"] for row in clusters]
    assert [", ".join(words) for words in model.keywords_] == [row["keywords"] for row in clusters]


@pytest.mark.parametrize(
    ("run", "clusters", "title"),
    [
        ("run/topics", ".", "title"),
        ("ids/topics", ".", "标题"),
        ("vectors/topics", ".", "title"),
        ("workflow/results/news", "clusters", "title"),
    ],
)
def test_split_takes_the_clusters_documents(released, run, clusters, title):
    stored = assignments(released / run / clusters, "id", title, "cluster")
    members = [{"id": row["id"], title: row[title]} for row in stored if row["cluster"] == 1]
    assert len(members) > 10
    amscluster(released, "split", run, 1, "--out", "parts", "--n-clusters", 2)
    assert assignments(released / "parts", "id", title) == members
    assert {row["cluster"] for row in assignments(released / "parts", "cluster")} == {0, 1}


def test_split_refuses_an_input_whose_row_numbers_have_shifted(released):
    shutil.copy(released / "run/news.csv", released / "as-it-was.csv")
    with (released / "run/news.csv").open("a", encoding="utf-8", newline="") as file:
        first = read_csv(released / "run/news.csv")
        file.truncate(0)
        writer = csv.DictWriter(file, first[0])
        writer.writeheader()
        writer.writerows([first[-1], *first])
    with pytest.raises(AssertionError, match="is not the one that the run saw"):
        amscluster(released, "split", "run/topics", 1, "--out", "parts")
    amscluster(released, "split", "run/topics", 1, "--out", "parts", "--input", "as-it-was.csv")


def test_cluster_replaces_a_stored_run(released):
    amscluster(released / "run", "cluster", "news.csv", "--out", "topics", "--n-clusters", 2)
    assert {row["cluster"] for row in assignments(released / "run/topics", "cluster")} == {0, 1}


@pytest.mark.parametrize("run", ["run/topics", "workflow/results/news/clusters"])
def test_a_stored_run_is_updated_and_keeps_its_topics(released, run):
    stored = assignments(released / run, "id", "cluster", "cluster_name")
    (released / "later.txt").write_text(
        "\n".join(map("".join, map(str.split, samples.texts()[20::40]))), "utf-8"
    )
    amscluster(released, "update", run, "later.txt")
    now = assignments(released / run, "id", "cluster", "cluster_name")
    assert (now[:60], len(now)) == (stored, 65)


def test_a_stored_run_whose_input_has_moved_says_how_to_go_on(released):
    (released / "run/news.csv").rename(released / "moved.csv")
    with pytest.raises(AssertionError, match="--run-input"):
        amscluster(released, "edit", "run/topics")
    amscluster(released, "edit", "run/topics", "--run-input", "moved.csv", "--rename", "0=第一")
    assert {"cluster_name": "第一"} in assignments(released / "run/topics", "cluster_name")
