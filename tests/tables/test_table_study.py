import csv
import json

import numpy as np
import pytest
from lxml import html
from report import samples
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale

from amscluster import InputError
from amscluster.cluster.baselines import COMPARED
from amscluster.cluster.options import RULES
from amscluster.report.html.run_page import Study, write_report
from amscluster.study.tables.study import load_builtin, study_table
from amscluster.study.tables.summary import summarise_tables


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Wine, and a user's table without labels that has the same name."""
    folder = tmp_path_factory.mktemp("study")
    points = datasets.make_blobs(90, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=0)[0]
    np.savetxt(folder / "wine.csv", points, delimiter=",", header="a,b", comments="")
    results = [folder / "1.json", folder / "2.json"]
    for table, result in zip(["wine", str(folder / "wine.csv")], results, strict=True):
        study_table(table, result, 0, seeds=2)
    summarise_tables(results, folder)
    return folder


@pytest.mark.parametrize("name", ["iris", "wine"])
def test_builtin_tables_are_scikit_learns(name):
    theirs = getattr(datasets, f"load_{name}")(return_X_y=True)
    for ours, expected in zip(load_builtin(name), theirs, strict=True):
        np.testing.assert_array_equal(ours, expected)


def test_yeast_has_its_published_shape():
    values, classes = load_builtin("yeast")
    assert values.shape == (1484, 8)
    assert sorted(np.bincount(classes)) == [5, 20, 30, 35, 44, 51, 163, 244, 429, 463]


def test_each_rules_k_stands_beside_the_papers_and_the_true_one(folder):
    rows = {(row["table"], row["rule"]): row for row in records(folder / "k_selection.csv")}
    assert set(rows) == {(table, rule) for table in ("wine", "wine.1") for rule in RULES}
    wine, own = rows["wine", "change_rate"], rows["wine.1", "elbow"]
    assert (wine["paper_k"], wine["true_k"], wine["seeds"]) == ("4", "3", "2")
    papers = {rule: row["paper_k"] for (_, rule), row in rows.items() if row["paper_k"]}
    assert papers == {"change_rate": "4", "silhouette": "3"}
    assert (own["picks"], own["paper_k"], own["true_k"]) == ("4 × 2", "", "")


def test_optimisers_run_at_the_papers_and_the_true_k(folder):
    rows = {(r["k_from"], r["k"], r["optimiser"]): r for r in records(folder / "optimisers.csv")}
    cases = [("paper", "4"), ("true", "3"), ("chosen", "4")]
    assert set(rows) == {(*case, name) for case in cases for name in COMPARED}
    oracle = KMeans(3, n_init=30, random_state=0).fit(minmax_scale(datasets.load_wine().data))
    best = rows["true", "3", "pso-aco"]
    assert float(best["cost_best"]) == pytest.approx(oracle.inertia_, rel=1e-3)
    assert float(best["nmi"]) > 0.8
    assert rows["chosen", "4", "pso-aco"]["nmi"] == ""


def test_the_page_defines_each_optimiser_and_marks_the_cheapest(folder):
    study = Study([], {}, None, folder, {})
    overview = samples.overview()
    write_report(overview, samples.catalogue(overview), folder / "report.html", study)
    section = html.parse(folder / "report.html").getroot().get_element_by_id("tables")
    assert section.xpath(".//dt/text()") == list(COMPARED)
    trials = records(folder / "optimisers.csv")
    for row, trial in zip(section.xpath("(.//table)[2]/tbody/tr"), trials, strict=True):
        case = [each for each in trials if each["k_from"] == trial["k_from"]]
        lowest = min(float(each["cost_mean"]) for each in case)
        assert ("lead" in row.classes) == (float(trial["cost_mean"]) == pytest.approx(lowest))
    assert {image.get("class") for image in section.iter("img")} == {"en", "zh"}
    assert all((folder / link).exists() for link in section.xpath(".//a/@href"))


def test_the_tables_k_is_the_peak_of_the_curve_that_is_drawn(folder, tmp_path):
    study = json.loads((folder / "2.json").read_text("utf-8"))
    study["candidates"] = [2, 3, 4]
    study["silhouette"] = study["change_rate"] = [[0, 0.5, 0.4], [0, 0.5, 0.4], [0, 0.1, 0.9]]
    study["picks"]["silhouette"] = [3, 3, 4]
    (tmp_path / "t.json").write_text(json.dumps(study))
    summarise_tables([tmp_path / "t.json"], tmp_path)
    (row,) = [row for row in records(tmp_path / "k_selection.csv") if row["rule"] == "silhouette"]
    assert (row["k"], row["picks"]) == ("4", "3 × 2, 4 × 1")
    assert "peak at K = 4" in (tmp_path / "figures/silhouette.svg").read_text("utf-8")


def test_more_labels_than_distinct_rows(tmp_path):
    (tmp_path / "t.csv").write_text("a,label\n1.5,p\n1.5,q\n2.5,r\n")
    with pytest.raises(InputError, match="3 labels and 2 distinct rows"):
        study_table(str(tmp_path / "t.csv"), tmp_path / "t.json")
