import json
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import html
from report import samples

from amscluster import report
from amscluster.report.html import charts
from amscluster.report.html.run_page import Study, write_report


@pytest.fixture
def read(tmp_path):
    def written(overview, study=None, stories=0):
        write_report(
            overview, samples.catalogue(overview, stories), tmp_path / "report.html", study
        )
        return html.fromstring((tmp_path / "report.html").read_text(encoding="utf-8"))

    return written


def english(node):
    visible = node.xpath(".//text()[not(ancestor::*[@class='zh'] or ancestor::script)]")
    return " ".join(" ".join(visible).split())


def rows(node):
    return [[english(cell) for cell in row] for row in node.xpath(".//tr")]


def sections(page):
    return page.xpath("//section/@id")


def study(**parts):
    empty = {"scores": [], "figures": {}, "crawl_summary": None, "tables_folder": None}
    return Study(**empty | {"provenance": {}} | parts)


def test_the_answer_comes_first_and_needs_no_script(read):
    page = read(samples.overview())
    assert sections(page) == ["explore", "clusters", "k", "uncertain", "labels", "method"]
    assert english(page.find(".//h1")) == "3 topics in 62 documents"
    cluster = english(page.get_element_by_id("cluster-1"))
    for part in (
        "主题 1",
        "20 documents",
        "33%",
        "0.88",
        "词1-9",
        "短语1-3",
        "标题 13 新闻",
        "00013",
    ):
        assert part in cluster
    assert "".join(page.xpath("//g[@class='dots']/path/@d")).count("M") == 60
    method = english(page.get_element_by_id("method"))
    for part in (
        "View diffusion",
        "Metric cosine",
        "Empty 2",
        "Reprints 7",
        "Unfit 4",
        "Fitted on 53",
    ):
        assert part in method
    assert {link[1:] for link in page.xpath("//nav/a/@href")} == {"", *sections(page)}


@pytest.mark.parametrize("flag", [True, False])
def test_warnings_show_only_when_they_hold(read, flag):
    overview = samples.overview() | {"model_written": flag}
    overview["k_curve"]["clear"] = not flag
    page = read(overview)
    header = english(page.find(".//header"))
    assert ("model-written" in header and "no evidence" in header) == flag
    assert ("no clear K" in english(page.get_element_by_id("k"))) == flag


def test_the_k_curve_is_of_the_fit_whatever_was_added_since(read):
    overview = samples.overview(k=5) | {
        "fitted_topics": 3,
        "k_curve": samples.overview()["k_curve"],
    }
    assert read(overview).xpath("//text[@class='chosen']/text()") == ["K = 3"]


def test_the_map_calls_a_topic_by_the_name_that_the_user_gave_it(read):
    overview = samples.overview()
    overview["clusters"][0]["name"], overview["clusters"][1]["name"] = "外交", "铁路 · 春运"
    assert read(overview).xpath("//*[@class='word']/text()") == ["外交", "铁路", "主题 2"]


def test_a_prediction_in_which_no_document_had_text(read):
    overview = samples.overview() | {"kind": "predict", "documents": 2, "uncertain": []}
    overview |= {"k_curve": None, "timeline": None, "confusion": None}
    overview["map"] = {"documents": [], "x": [], "y": []}
    for cluster in overview["clusters"]:
        cluster |= {"size": 0, "typical": []}
    page = read(overview)
    assert sections(page) == ["explore", "clusters", "method"]
    assert english(page).count("No document of this input") == 3


@pytest.mark.parametrize(
    ("url", "linked"),
    [
        ("https://news.example/a b?c=1&d=2", True),
        ("HTTP://news.example", True),
        ("javascript:alert(1)//https://x", False),
        ("data:text/html,x", False),
        ("file:///x", False),
        ("//news.example", False),
        (None, False),
    ],
)
def test_only_web_urls_become_links(read, url, linked):
    page = read(samples.overview(url=url))
    expected = {url} if linked else set()
    assert {link for link in page.xpath("//a/@href") if link[0] != "#"} == expected
    mapped = json.loads(page.get_element_by_id("run").text)["openings"]
    assert {each[3] for each in mapped} - {""} == expected


def test_an_ordinary_large_report_keeps_every_document(read):
    page = read(samples.overview(k=60, count=5000))
    assert len(json.loads(page.get_element_by_id("run").text)["dots"]) == 5000
    assert "fewer documents" not in english(page)


def test_the_page_stays_under_10_mb(read, tmp_path):
    long = "&" * 1980  # each takes five or six bytes once escaped
    overview = samples.overview(1000, 5000, 300, id=long, title=long, url=f"http://x/{long}")
    for cluster in overview["clusters"]:
        cluster |= {"name": long, "keywords": [long] * 50, "phrases": [long] * 50}
    (tmp_path / "big.png").write_bytes(bytes(9_000_000))
    (tmp_path / "translated").mkdir()
    (tmp_path / "translated/big.svg").touch()
    page = read(
        overview,
        study(scores=samples.scores(), figures={"similarity": tmp_path / "big.png"}),
        10_000,
    )
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    assert len(page.xpath("//article")) == 1000
    assert page.xpath("//a[@href='./big.png']")
    assert "fewer documents" in english(page)


def test_a_cut_confusion_matrix_still_counts_every_document():
    overview = samples.overview(k=70, count=140, labels=50)
    table = charts.confusion(overview["confusion"], overview["clusters"])
    assert (len(table["rows"]), len(table["rows"][0]["cells"])) == (41, 61)
    assert sum(sum(row["cells"]) for row in table["rows"]) == 50 * (70 + 9)


@pytest.mark.parametrize(
    ("unit", "periods", "shown"),
    [
        ("day", ["2024-02-28", "2024-03-01"], ["2024-02-28", "2024-02-29", "2024-03-01"]),
        ("week", ["2023-12-25", "2024-01-08"], ["2023-12-25", "2024-01-01", "2024-01-08"]),
        ("month", ["2023-11-01", "2024-01-01"], ["2023-11", "2023-12", "2024-01"]),
        ("year", ["2022-01-01", "2024-01-01"], ["2022", "2023", "2024"]),
    ],
)
def test_a_gap_in_time_shows_as_a_gap(unit, periods, shown):
    history = {"unit": unit, "periods": periods, "counts": [[1, 2], [3, 4]]}
    chart = charts.timeline(history, samples.overview(k=2)["clusters"])
    assert chart["periods"] == shown
    assert [row["counts"] for row in chart["rows"].values()] == [[1, 0, 3], [2, 0, 4]]


def test_a_long_span_is_binned():
    history = {"unit": "day", "periods": ["1970-01-01", "2024-01-01"], "counts": [[1, 2], [3, 4]]}
    totals = charts.timeline(history, samples.overview(k=2)["clusters"])["rows"][0]["counts"]
    assert len(totals) <= charts.BARS
    assert (totals[0], totals[-1], sum(totals)) == (1, 3, 4)


@pytest.mark.parametrize("values", [[0.0, 0.0], [-3.0, 900.0], [0.5, float("nan")], [0.31, 0.3101]])
def test_the_k_curve_stays_in_its_frame(values):
    curve = {"candidates": [2, 3], "scores": values, "runners_up": [], "clear": False}
    chart = charts.k_curve(curve, 2)
    assert chart["points"][0]["role"] == "chosen"
    assert all(0 <= point["y"] <= 100 for point in chart["points"])
    assert len({level for level, _ in chart["levels"]}) == len(chart["levels"]) > 1


def test_the_verdict_counts_losses_and_says_where_k_came_from(read):
    scores = samples.scores(("chi", "tfidf"), (40, 80))
    scores[0]["nmi"], scores[5]["nmi"] = 0.9, 0.72  # chi's AMS at each T
    page = read(samples.overview(), study(scores=scores))
    assert rows(page.get_element_by_id("standings"))[1:] == [
        ["Mean of all runs", "4", "0", "0", "+0.105"],
        ["Mean cosine run", "4", "0", "0", "+0.205"],
        ["Lowest-cost cosine", "3", "0", "1", "+0.055"],
        ["Consensus", "1", "2", "1", "+0.005"],
    ]
    text = english(page.get_element_by_id("study"))
    assert (
        "in 4 of 4 combinations of selector and ensemble size T. Some baseline beats AMS in 1."
        in text
    )
    assert "highest with chi at T = 40 (0.900)" in text
    assert "without that help, with tfidf at T = 40 (0.810)" in text
    assert "NMI 0.777 at K = 6, found without labels" in text
    assert "ignificant" not in text
    free, reading, delivered = page.get_element_by_id("scores").xpath("tbody")
    assert rows(free)[0] == ["Terms chosen without labels ; K = 5, from the labels"]
    assert rows(reading)[1][:5] == ["chi", "5", "0.720", "0.700", "0.800 Consensus"]
    assert [each in reading.find_class("lead") for each in reading[1][2:5]] == [False, False, True]
    assert rows(delivered)[1][:3] == ["Delivered", "6", "0.777"]


def test_selectors_with_the_same_terms_count_once(read):
    scores = samples.scores(("tfidf", "chi", "mi"), (40, 80))
    for row in scores[10:-1]:
        row["same_terms_as"] = "tfidf"
    text = english(read(samples.overview(), study(scores=scores)))
    assert "tfidf, chi and mi keep the same 1,923 terms" in text
    assert "in 2 of 2 combinations" in text


def test_significance_is_counted_by_the_corrected_p(read):
    test = {"selector": "chi", "T": 40, "measure": "nmi", "low": -0.2, "high": 0.2}
    tests = [
        test | {"baseline": "mean", "difference": 0.1, "p": 0.0001},
        test | {"baseline": "cosine", "difference": 0.1, "p": 0.06, "p_uncorrected": 0.01},
        test | {"baseline": "consensus", "difference": -0.1, "p": 0.04},
    ]
    page = read(
        samples.overview(), study(scores=samples.scores(["chi"], [40], spread=0.02), tests=tests)
    )
    counts = [row[-2:] for row in rows(page.get_element_by_id("standings"))[1:]]
    assert counts == [["1", "0"], ["0", "0"], ["0", "0"], ["0", "1"]]
    assert rows(page.get_element_by_id("significance"))[1][2:] == [
        "+0.100",
        "[−0.200, +0.200]",
        "<0.001",
    ]
    assert "vary only the k-means starts" in english(page)


def test_an_unlabelled_study_shows_internal_scores(read):
    overview = samples.overview() | {"confusion": None}
    text = english(read(overview, study(scores=samples.scores(labelled=False))))
    assert "Silhouette AMS" in text
    assert "K = 5, from the delivered clustering" in text
    assert not any(word in text for word in ("NMI", "true labels", "±", "None"))


def test_the_crawl_and_the_provenance(read):
    crawl = [
        {"category": "edu", "fetched": 9, "kept": 5, "dropped_empty": 0, "dropped_new_cause": 4},
        {"category": "war", "fetched": 6, "kept": 5, "dropped_gallery": 1},
    ]
    page = read(samples.overview(), study(crawl_summary=crawl, provenance={"config": {"seed": 7}}))
    assert rows(page.get_element_by_id("crawl")) == [
        ["Category", "Fetched", "Kept", "Dropped: new cause", "Dropped: gallery"],
        ["edu", "9", "5", "4", "0"],
        ["war", "6", "5", "0", "1"],
        ["All", "15", "10", "4", "1"],
    ]
    assert '{"seed": 7}' in english(page.get_element_by_id("provenance"))


def test_the_shipped_tables_have_chinese_names(read, tmp_path):
    table = {"file": "k.csv", "title": ["K", "K"], "note": ["", ""], "glossary": {}}
    summary = {
        "note": ["", ""],
        "figures": {},
        "headings": {"table": ["Table", "表"]},
        "values": {},
    }
    summary["tables"] = [table | {"records": [{"table": "iris"}, {"table": "mine"}]}]
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    section = read(samples.overview(), study(tables_folder=tmp_path)).get_element_by_id("tables")
    assert [cell.xpath(".//text()") for cell in section.iter("td")] == [
        ["iris", "鸢尾花"],
        ["mine"],
    ]


def test_the_report_imports_no_slow_library():
    code = "import sys, amscluster.report.html.run_page\n"
    code += "print({'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_reports_import_no_model():
    files = Path(report.__file__).parent.rglob("*.py")
    assert not [file.name for file in files if "amscluster.topics" in file.read_text("utf-8")]


def test_each_language_links_to_its_own_figure(read, tmp_path):
    (tmp_path / "translated").mkdir()
    for name in ("a.png", "translated/a.svg"):
        (tmp_path / name).touch()
    figures = {"selectors": tmp_path / "a.png"}
    page = read(samples.overview(), study(scores=samples.scores(), figures=figures))
    assert page.xpath("//*[@class='downloads en']/a/@href") == ["./a.pdf", "./a.svg", "./a.png"]
    assert page.xpath("//*[@class='downloads zh']/a/@href") == ["./translated/a.svg"]


def test_an_unclear_k_says_why_in_sentences_that_stand_apart(read):
    overview = samples.overview() | {"unjoined_scripts": ["Latin", "Chinese"]}
    overview["k_curve"] |= {"clear": False, "doubts": ["stability"]}
    page = read(overview)
    assert "Other runs reproduce these topics poorly." in english(page.get_element_by_id("k"))
    for chinese in page.find_class("zh"):
        chinese.drop_tree()
    lede = " ".join(page.find_class("lede")[0].text_content().split())
    assert "clearly fits best. 2 documents had no usable text. Topics stay" in lede
