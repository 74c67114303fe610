import json

import duckdb
import numpy as np
import pandas as pd
import pytest
import samples
from lxml import html
from projects import UNDRAWN, Project
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics import normalized_mutual_info_score as nmi

from amscluster import AMS, TextClusterer


def settings_shown(out):
    settings = html.parse(out / "report.html").getroot().get_element_by_id("provenance")
    return dict(zip(settings.xpath(".//dt/text()"), settings.xpath(".//dd/text()"), strict=True))


def test_scores_follow_from_the_stored_clusterings(finished):
    out = finished.folder / "results/news"
    labels = pd.read_parquet(out / "corpus.parquet")["label"]
    scores = pd.read_csv(out / "scores.csv").set_index(["selector", "T", "method"]).sort_index()
    cell = scores.loc["chi", 8]
    runs = pd.read_parquet(out / "clusterings/chi/cosine/T8.parquet").drop(columns="id")
    assert cell.nmi["cosine"] == pytest.approx(np.mean([nmi(labels, runs[run]) for run in runs]))
    assert cell.nmi["mean"] == pytest.approx(cell.nmi[["cosine", "euclidean"]].mean())
    chosen = pd.read_parquet(out / "ams/chi/T8.parquet")["cluster"]
    assert cell.ari["ams"] == pytest.approx(adjusted_rand_score(labels, chosen))
    points = pd.read_parquet(out / "matrices/chi/embedding.parquet").drop(columns="id").to_numpy()
    expected = silhouette_score(points, chosen, metric="cosine")
    assert cell.silhouette["ams"] == pytest.approx(expected, abs=1e-5)
    assert {"best_cosine", "best_euclidean", "consensus"} < set(cell.index)
    assert set(scores[scores.uses_labels].index.get_level_values("selector")) == {"chi"}

    # The workflow and the estimators are the same code.
    np.testing.assert_array_equal(AMS(5, 8, ["euclidean", "cosine"]).fit_predict(points), chosen)
    delivered = pd.read_parquet(out / "clusters/assignments.parquet")
    titles = [each["title"] for each in samples.articles(12)]
    direct = TextClusterer().fit_predict(samples.texts(12), titles=titles)
    assert delivered["cluster"].tolist() == direct.tolist()
    assert scores.loc["all_terms"].nmi.item() == pytest.approx(nmi(labels, delivered["cluster"]))
    assert delivered["kind"].tolist() == list("ab") * 30


def test_term_matrices_open_in_duckdb(finished):
    weights = duckdb.read_parquet(str(finished.folder / "results/news/matrices/tfidf.parquet"))
    lengths = weights.aggregate("sum(weight * weight)", "document").fetchall()
    np.testing.assert_allclose(lengths, np.ones((60, 1)), atol=1e-5)
    found = {row for (row,) in weights.filter("term = '患者'").select("document").fetchall()}
    texts = (each["title"] + each["body"] for each in samples.articles(12))
    assert found == {row for row, text in enumerate(texts) if "患者" in text}


def test_the_report_shows_what_the_run_used(finished):
    out = finished.folder / "results/news"
    scores = pd.read_csv(out / "scores.csv")
    assert set(scores.query("method != 'delivered'")["n_clusters"]) == {5}
    assert set(scores.query("selector == 'chi'")["same_terms_as"]) == {"tfidf"}
    assert pd.read_csv(out / "significance.csv").empty
    shown = settings_shown(out)
    assert (
        int(shown["n_terms"]) == len(pd.read_parquet(out / "matrices/chi/ranking.parquet")) < 2000
    )
    assert json.loads(shown["isomap"]) == {"neighbors": 20, "dimensions": 20}
    assert (shown["selector_labels"], shown.get("crawl")) == ("given", None)


def test_provenance(finished):
    record = json.loads((finished.folder / "results/news/provenance.json").read_text("utf-8"))
    assert (record["seed"], record["config"]["n_terms"]) == (0, 2000)
    assert record["versions"]["numpy"] == np.__version__
    assert len(record["digests"]["source"]) == 32


def test_cores_and_shards_do_not_change_the_results(finished, tmp_path):
    project = Project.create(tmp_path, shards=2)
    threads = (f"{rule}=2" for rule in ("embed", "runs", "fit", "count"))
    project.run(*UNDRAWN, "--set-threads", *threads)
    assert project.results() == finished.results()


def test_thirty_unlabelled_documents(tmp_path):
    project = Project.create(tmp_path, ensemble_sizes=[8])
    samples.write_corpus(tmp_path / "news.parquet", 6, label=None, text=["", *samples.texts(6)[1:]])
    assert "silhouette" in project.run()
    scores = project.results()["scores.parquet"]
    assert set(scores["nmi"]) == {None}
    assert not any(scores["uses_labels"])
    assert None not in scores["silhouette"]
    assert settings_shown(tmp_path / "results/news")["selector_labels"] == "inferred"
    project.config["n_clusters"] = 3
    assert project.pending()["classes"] == 1, "without labels, n_clusters is the study's K too"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("source=absent.csv", "absent.csv does not exist"),
        ("selecters=chi", "Did you mean selectors?"),
        ("selectors=[chi,idf]", "unknown selector 'idf'"),
        ("isomap={neighbours: 5}", "Did you mean neighbors?"),
        ("name=tables", "Set `name`"),
        ("name=../up", "Set `name`"),
        ("dictionary=absent.txt", "dictionary: absent.txt"),
        ("tables=[irs]", "irs does not exist"),
        ("source=other/news.parquet", "another source"),
        ("source=empty.csv", "empty"),
        ("source=one.parquet", "only one label, 'edu'"),
        ("n_clusters=61", "Cannot make 61 clusters"),
    ],
)
def test_a_mistake_gets_one_message_on_the_console(project, setting, message):
    (project.folder / "other").mkdir()
    samples.write_corpus(project.folder / "other/news.parquet", 3)
    samples.write_corpus(project.folder / "one.parquet", 3, label=["edu"] * 15)
    (project.folder / "empty.csv").write_text("id,text\n")
    printed = project.run("--config", setting, fails=True)
    assert printed.count("amscluster: ") == 1
    assert message in printed.partition("amscluster: ")[2]
    assert "Traceback" not in printed


def test_lint_and_snakemakes_report(finished, tmp_path):
    project = finished.copy(tmp_path / "copy")
    project.run("--lint")
    project.run("--report", "workflow.html")
    assert "beside the mean of its runs" in (project.folder / "workflow.html").read_text("utf-8")


def test_ams_beats_the_mean_on_real_news(real_data, tmp_path):
    config = {"source": str(real_data / "corpora/sogou5.parquet"), "tables": []}
    Project(tmp_path, config).run()
    out = tmp_path / "results/sogou5"
    assert len(list(out.glob("clusterings/*/*/T*.parquet"))) == 100
    scores = pd.read_csv(out / "scores.csv")
    cells = scores.pivot(index=["selector", "T"], columns="method", values="nmi")[["ams", "mean"]]
    assert (cells["ams"] >= cells["mean"]).sum() >= 24
    assert cells["ams"].mean() >= 0.72
