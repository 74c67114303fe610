"""Outlets, comparisons and weights, in every output."""

import random
from datetime import date, time

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import samples
from commands import amscluster
from openpyxl import load_workbook
from report.page_actions import counts, expect
from scipy.stats import chi2_contingency

from amscluster.run.results.outlets import NOT_KNOWN, coverage
from amscluster.util.g_test import share_score

ODD = '=1+1 <img src=x onerror="x=1">'


def _feed():
    """Ten days. One outlet has all the sport, and an event is first in the smallest outlet."""
    table = pd.DataFrame(samples.articles())[["title", "body", "category"]]
    place = table.groupby("category").cumcount()
    table["date"] = [f"2024-03-{1 + n % 10:02} 12:00" for n in place]
    table["来源"] = np.where(table.category == "sports", "体坛", np.where(place % 2, "晚报", ODD))
    words, rng = [f"quake{n}x" for n in range(60)], random.Random(0)
    event = {
        "body": [" ".join(rng.sample(words, 45)) for _ in range(6)],
        "date": [f"2024-03-04 {n:02}:30" for n in (9, 8, 7, 10, 11, 12)],
        "来源": ["晚报", "晚报", "来源：快讯", "体坛", None, "体坛"],
    }
    table = pd.concat([table, pd.DataFrame(event)], ignore_index=True)
    rows = table.index
    return table.assign(
        id=[f"d{n}" for n in rows],
        region=np.where(rows % 3, "north", "south"),
        filed=[f"2024/4/{1 + n % 4}" for n in rows],
        note=[f"call informant {n}" if n < 5 else None for n in rows],
        comments=10 + rows % 7,
    )


FEED = _feed()


def run_on(frame, folder, *options):
    frame.to_csv(folder / "in.csv", index=False)
    amscluster("cluster", folder / "in.csv", "--out", folder / "out", "--n-clusters", 5, *options)
    return folder / "out"


def placed(out):
    table = pd.read_parquet(out / "assignments.parquet")
    return table.assign(source=table["来源"].str.removeprefix("来源：")).replace("", None)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return run_on(FEED, tmp_path_factory.mktemp("outlets"), "--weight-column", "comments")


def test_the_score_is_the_root_of_scipys_g():
    for table in np.random.default_rng(0).integers(1, 90, (50, 2, 2)):
        g = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        (count, other), (total, other_total) = table[:, 0], table.sum(axis=1)
        sign = np.sign(count / total - other / other_total)
        assert share_score(count, total, other, other_total) == pytest.approx(sign * g**0.5)


@pytest.mark.parametrize(
    ("reports", "outlets", "first"),
    [
        ([("a", 1, 9), ("b", 1, 8), ("a", 2, 7)], 2, 1),
        ([("a", 1, None), ("b", 2, None)], 2, 0),
        ([("a", 1, None), ("a", 1, 7), ("b", 1, 8)], 2, 1),
        ([("a", 1, 7), ("b", 1, None)], 2, NOT_KNOWN),
        ([("a", 1, 0), ("b", 1, 7)], 2, NOT_KNOWN),
        ([("a", 1, 7), ("b", 1, 7)], 2, NOT_KNOWN),
        ([("a", 1, 7), ("b", None, None)], 2, NOT_KNOWN),
        ([(None, 1, 7), ("a", 1, 8), ("b", 1, 9)], 2, NOT_KNOWN),
        ([("a", 1, 7), ("a", 2, 7)], 1, NOT_KNOWN),
        ([(None, 1, 7)], 0, NOT_KNOWN),
    ],
)
def test_an_outlet_is_first_only_if_the_times_tell(reports, outlets, first):
    sources, days, hours = zip(*reports, strict=True)
    documents = {
        "source": pa.array(sources, pa.string()),
        "date": pa.array([day and date(2024, 3, day) for day in days], pa.date32()),
        "time": pa.array([None if hour is None else time(hour) for hour in hours], pa.time32("ms")),
    }
    assert [each.tolist() for each in coverage(pa.table(documents))] == [[outlets], [first]]


def test_the_tables_have_the_outlets(out):
    table, tree = placed(out), pd.read_parquet(out / "topics.parquet").set_index(["level", "id"])
    story = tree.loc["story", table.story.iloc[-1]]
    assert (story.outlets, story.first_outlet) == (3, "快讯")
    assert (
        tree.loc["topic"].outlets.to_dict() == table.groupby("cluster").source.nunique().to_dict()
    )

    sources = pd.read_csv(out / "sources.csv")
    assert sources.column.unique().tolist() == ["source", "category", "region", "period"]
    assert f"'{ODD}" in set(sources.value)
    sources["value"] = sources.value.str.removeprefix("'")
    table["period"] = np.where(
        table.date < date(2024, 3, 6), "2024-03-01 – 2024-03-05", "2024-03-06 – 2024-03-10"
    )
    for name, rows in sources.groupby("column"):
        rows, sizes = rows.set_index(["value", "cluster"]), table.groupby([name, "cluster"]).size()
        assert rows.documents.to_dict() == sizes.to_dict()
        shares = sizes / sizes.groupby(name).transform("sum")
        assert rows.share.to_dict() == pytest.approx(shares.to_dict(), abs=1e-4)


def test_the_workbook_compares(out, tmp_path):
    amscluster("export", out, "--out", tmp_path / "a.xlsx", "--language", "zh")
    book, table = load_workbook(tmp_path / "a.xlsx"), placed(out)
    _, header, *rows = book["对比"].values
    row = dict(zip(header, next(row for row in rows if row[:2] == ("媒体", "体坛")), strict=True))
    own = table[table.source == "体坛"]
    id, name = own.cluster.mode()[0], own.cluster_name.mode()[0]
    assert (row["文档数"], row["最突出的主题"]) == (len(own), name)
    assert row[f"{id} {name}"] == pytest.approx((own.cluster == id).mean())
    assert [cell.data_type for cell in book["对比"]["B"] if cell.value == ODD] == ["s"]
    _, header, *rows = book["事件"].values
    assert (3, "快讯") in [row[header.index("媒体数") :][:2] for row in rows]


def test_hidden_and_removed_documents_are_in_no_group(out, tmp_path):
    copy = tmp_path / "copy"
    amscluster("predict", out, out.parent / "in.csv", "--out", copy)
    for command in (["edit", copy, "--hide"], ["remove", copy, "--ids"]):
        assert "快讯" in (copy / "sources.csv").read_text("utf-8")
        amscluster(*command, FEED.id.iloc[-4])
        for name in ("sources.csv", "report.html"):
            assert "快讯，" not in (text := (copy / name).read_text("utf-8"))
            assert '"快讯"' not in text
        if command[0] == "edit":
            amscluster("edit", copy, "--take-back")


def test_the_page_filters_and_compares(out, visit):
    page, table = visit(out), placed(out)
    assert "informant" not in page.content()
    page.get_by_label("Outlet", exact=True).select_option(ODD)
    page.get_by_label("region").select_option("south")
    counts(page, ((table.source == ODD) & (table.region == "south")).sum())
    page.reload()
    expect(page.get_by_label("region")).to_have_value("south")

    page.click("#reset")
    page.locator("#compare").scroll_into_view_if_needed()
    own = table[table.source == "体坛"]
    row = page.locator("#comparison tbody tr", has_text=own.cluster_name.mode()[0])
    size = own.cluster.value_counts().max()
    row.get_by_text(f"▲ {size / len(own):.0%}").click()
    counts(page, size)

    page.click("#reset")
    page.select_option("#compared", "periods")
    page.get_by_label("First period: to").fill("2024-03-02")
    sizes = (table.date <= date(2024, 3, 2)).sum(), (table.date >= date(2024, 3, 6)).sum()
    expect(page.locator("#comparison thead small")).to_have_text([*map(str, sizes)])

    page = visit(out, f"#story={table.story.iloc[-1]}")
    expect(page.locator("#tally")).to_contain_text("3 outlets, first in 快讯")
    counts(visit(out, "#source=gone"), 0)


def test_a_weight_makes_a_topic_rise_and_one_viral_post_does_not(out, tmp_path):
    def topics(frame, name):
        frame.to_csv(tmp_path / "in.csv", index=False)
        options = "--out", tmp_path / name, "--weight-column", "comments"
        amscluster("predict", out, tmp_path / "in.csv", *options)
        return pd.read_csv(tmp_path / name / "trends.csv").query("level == 'topic'").set_index("id")

    usual, table = pd.read_csv(out / "trends.csv"), placed(out)
    assert not usual.rising.any()
    topic = table.cluster[table.category == "sports"].mode()[0]
    is_discussed = (table.cluster == topic) & (table.date >= date(2024, 3, 8))
    heavy = FEED.assign(comments=FEED.comments.mask(is_discussed, 900))
    trends = topics(heavy, "discussed")
    assert trends.index[trends.rising].tolist() == [topic]
    assert trends.weight[topic] == 900 * is_discussed.sum()

    is_viral = FEED.index == is_discussed.idxmax()
    trends = topics(FEED.assign(comments=FEED.comments.mask(is_viral, 10**12)), "viral")
    assert trends.score.abs().max() < 1.5
