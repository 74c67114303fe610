from base64 import b64encode

import pandas as pd
import samples
from projects import SMALL, Project


def test_from_crawl_to_report(tmp_path):
    project = Project(tmp_path, SMALL | {"source": "sample", "tables": ["iris"]})
    assert "model-written" in project.run()
    out = tmp_path / "results/sample"
    corpus = pd.read_parquet(out / "corpus.parquet")
    assert list(corpus)[:6] == ["id", "text", "label", "title", "url", "date"]
    assert sorted(corpus["text"]) == sorted(samples.texts())
    report = (out / "report.html").read_text("utf-8")
    assert "model-written" in report
    (shard,) = out.glob("clusters/report/*.js")
    assert '"folder":"clusters/report"' in report
    assert shard.name in report
    for figure in tmp_path.glob("results/*/figures/*.png"):
        assert b64encode(figure.read_bytes()).decode() in report, figure
    assert "data:image/png" in report
    assert pd.read_csv(out / "scores.csv")["same_terms_as"].isna().all()
    assert "{&#34;per_category&#34;: 40}" in report
    assert set(pd.read_csv(tmp_path / "results/tables/k_selection.csv")["table"]) == {"iris"}
    assert not project.pending()

    pages = {file: file.read_bytes() for file in out.glob("pages/*.warc.gz")}
    for crawl, crawls in [({"delay": 2}, 0), ({"min_characters": 60}, 0), ({"per_category": 9}, 1)]:
        project.config["crawl"] = crawl
        assert project.pending("corpus")["crawl"] == crawls
    project.run("corpus", "--forceall")
    assert len(pd.read_parquet(out / "corpus.parquet")) == 45
    assert {file: file.read_bytes() for file in out.glob("pages/*.warc.gz")} == pages

    next(iter(pages)).unlink()
    assert project.pending("corpus")["crawl"] == 1
