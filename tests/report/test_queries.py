"""Searches: what they mean, and that the page and Python agree on it."""

import json
import random

import pyarrow as pa
import pytest
from commands import amscluster
from report.news import LAST_DAY, NEWS, holding
from report.page_actions import counts, expect

from amscluster.run.folder import reading
from amscluster.run.results.query import Query
from amscluster.run.results.quoting import readable_column

TEXTS = [
    "英伟达发布游戏显卡",
    "NVIDIA's chips",
    "ＮＶＩＤＩＡ 与 AMD",
    "an airport",
    "AI (beta) or not",
]
COUNTS = """async (queries) => {
  const counts = [];
  for (const q of queries) {
    history.replaceState({}, "", `#${new URLSearchParams({ q })}`);
    dispatchEvent(new Event("popstate"));
    while (document.querySelector("#explore").ariaBusy === "true")
      await new Promise((go) => setTimeout(go));
    counts.push(parseInt(document.querySelector("#tally b").textContent));
  }
  return counts;
}"""


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("英伟达 OR Nvidia", [0, 1, 2]),
        ("英伟达 OR Nvidia NOT 游戏", [1, 2]),
        ("amd 英伟达 OR Nvidia", [2]),
        ("(amd AND nvidia) OR 游戏", [0, 2]),
        ("NOT （英伟达 OR nvidia）", [3, 4]),
        ("“nvidia’s  chips” OR ai", [1, 4]),
        ('"OR" "NOT"', [4]),
        ("ai or airport", []),
        ("(amd)", []),
        ("amd OR", [2]),
        ("NOT", []),
    ],
)
def test_what_a_query_means(query, found):
    matches = Query.read(query).matches(pa.nulls(5, pa.string()), pa.array(TEXTS))
    assert matches.nonzero()[0].tolist() == found


def test_the_page_and_python_count_alike(visit, morning):
    pieces = [
        "记者",
        "医生",
        "的",
        "Nba",
        "c++",
        '"与 c++"',
        "ＢＥＴＡ",
        "𠮷",
        "x",
        "1",
        "\\",
        "[",
        '"',
    ]
    pieces += ["OR", "OR", "OR", "NOT", "NOT", "AND", "(", ")", "（", "）", "“ ”"]
    draw = random.Random(0)
    queries = [" ".join(draw.choices(pieces, k=draw.randint(1, 6))) for _ in range(100)]
    with reading(morning) as opened:
        documents = opened.run().columns("documents", ["title", "text"])
    titles, texts = map(readable_column, documents.columns)
    expected = [Query.read(query).matches(titles, texts).sum() for query in queries]
    assert visit(morning).evaluate(COUNTS, queries) == expected
    assert len(set(expected)) > 10


def test_a_watch_is_followed_by_day_in_the_brief_and_on_the_page(visit, copy, tmp_path):
    amscluster("edit", copy, "--watch", "消息=nba", "--watch", "消息=记者 OR 部队 NOT 医生")
    found = (holding("记者") | holding("部队")) & ~holding("医生")
    today = NEWS.id[found & (NEWS.date == LAST_DAY)]
    amscluster("brief", copy, "--out", tmp_path / "brief.json")
    (watch,) = json.loads((tmp_path / "brief.json").read_bytes())["watches"]
    assert watch["count"] == len(today) > 0
    assert len(watch["by_day"]) == 14
    assert watch["by_day"] == {day: (found & (NEWS.date == day)).sum() for day in watch["by_day"]}
    assert {id for item in watch["items"] for id in item["ids"]} <= set(today)
    page = visit(copy)
    expect(page.locator("#watches b")).to_have_text(str(len(today)))
    page.click("#watches a")
    counts(page, found.sum())


@pytest.mark.parametrize("query", ["a or b", "a OR", "OR b", "NOT", "(" * 99 + "a OR b"])
def test_a_watch_that_cannot_be_meant_is_refused(morning, query):
    assert "--watch" in amscluster("edit", morning, "--watch", f"x={query}", fails=True)
