"""amscluster brief, on the model-written sample with a few model-written events added."""

import json
import shutil

import docx
import pandas as pd
import pytest
import samples
from commands import amscluster, files
from lxml import html
from markdown_it import MarkdownIt
from openxml_audit import OpenXmlValidator, ValidationSeverity
from report.page_actions import expect

from amscluster.run.results import leads
from amscluster.run.results.sentences import headline_of, quotation_of
from amscluster.run.results.who_and_where import who_and_where

DAY, NEXT = "2024-03-09", "2024-03-10"
LANDSLIDE = "青岚县发生山体滑坡 12人失联"
OPENING = "青岚县石门村今天凌晨发生山体滑坡，十余间房屋被埋，12人失联，搜救队伍已经赶到滑坡现场。"
FERRY = "云港至白沙岛轮渡票价听证会在码头举行，岛民代表建议轮渡保留月票，云港轮渡公司答应研究。"
AWKWARD = "1. *星* [a](b) `c` _d_ <x y & ~~e~~ | # $f$ \\ !"
EVENTS = [
    ("slide", f"{DAY} 06:00", "甲报", 5, LANDSLIDE, f"甲报青岚3月9日电(记者某某)<p>{OPENING}</p>"),
    ("ferry1", f"{DAY} 11:00", "甲报", 5, "白沙岛轮渡票价听证会举行", FERRY),
    ("ferry2", f"{DAY} 08:30", "乙网", 5, "岛民建议白沙岛轮渡保留月票", FERRY + "会议历时半天。"),
    ("ferry3", f"{DAY} 15:00", "丙台", 5, "云港轮渡票价听证", "据了解，" + FERRY),
    (
        "viral",
        f"{DAY} 20:00",
        "甲报",
        90_000,
        AWKWARD,
        "- 一只橘猫\x02每天按时到图书馆陪读者看书，馆员给它办了借书证。",
    ),
    (
        "found",
        f"{NEXT} 09:00",
        "乙网",
        5,
        "青岚县山体滑坡12名失联者全部获救",
        "青岚县石门村山体滑坡的搜救结束，12名失联村民获救。",
    ),
]


def feed():
    table = pd.DataFrame(samples.articles())[["title", "body"]].rename(columns={"body": "text"})
    days = pd.Timestamp("2024-03-01 12:00") + pd.to_timedelta(table.index % 10, "D")
    table = table.assign(date=days.strftime("%Y-%m-%d %H:%M"), source="甲报", reads=5)
    table["id"] = [f"a{n}" for n in table.index]
    events = pd.DataFrame(EVENTS, columns=["id", "date", "source", "reads", "title", "text"])
    table = pd.concat([table, events], ignore_index=True)
    return table.assign(url="https://me:hunter2@news.example/(" + table.id + ")?token=hunter2")


def fitted(table, folder, *options):
    table.to_csv(folder / "in.csv", index=False)
    amscluster("cluster", folder / "in.csv", "--out", folder / "run", "--n-clusters", 5, *options)
    return folder / "run"


def brief(run, *options):
    amscluster("brief", run, "--out", run.parent / "brief.json", *options)
    return json.loads((run.parent / "brief.json").read_bytes())


def lead_with(content, id):
    return next((lead for lead in content["leads"] if id in lead["ids"]), None)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The run, what its last update printed, and the brief that it gave the day before."""
    table, folder = feed(), tmp_path_factory.mktemp("brief")
    run = fitted(table[table.date < NEXT], folder, "--weight-column", "reads")
    before = brief(run)
    table[table.date > NEXT].to_csv(folder / "next.csv", index=False)
    return run, amscluster("update", run, folder / "next.csv"), before


def test_a_lone_disaster_many_outlets_and_a_heavy_post_all_lead(followed):
    content = followed[2]
    assert (content["last"], len(content["leads"])) == (DAY, 5)
    slide, ferry, viral = (lead_with(content, id) for id in ("slide", "ferry1", "viral"))
    assert (slide["headline"], slide["quotation"], slide["ids"]) == (LANDSLIDE, OPENING, ["slide"])
    assert ferry["outlets"] == ["乙网", "甲报", "丙台"]
    assert (ferry["first"]["outlet"], ferry["first"]["time"]) == ("乙网", "08:30")
    assert viral["weight"] == 90_000
    assert content["leads"][0] == viral


def test_an_earlier_day_knows_nothing_of_later_ones(followed):
    run, _, before = followed
    assert brief(run, "--date", DAY)["leads"] == before["leads"]
    assert "获救" not in json.dumps(brief(run, "--date", DAY), ensure_ascii=False)
    assert lead_with(brief(run), "found")["earlier"]["id"] == "slide"
    assert set(lead_with(brief(run, "--days", 2), "slide")["ids"]) == {"slide", "found"}


def test_the_update_and_the_page_lead_with_the_briefs_items(followed, visit):
    run, printed, _ = followed
    headlines = [lead["headline"] for lead in brief(run)["leads"]]
    assert all(f"{n}. {headline}" in printed for n, headline in enumerate(headlines, 1))
    page = visit(run)
    expect(page.locator("#leads a > span")).to_have_text(headlines)
    expect(page.locator("#leads li >> nth=4")).to_be_in_viewport()
    page.click("#leads a")
    expect(page.locator("#article")).to_contain_text(headlines[0])


def test_who_and_where_are_names_and_no_common_words():
    said = "北京时间今天，交通运输部发言人王建国在武汉表示，跨江大桥旁的池塘是公共场所。"
    assert who_and_where("大桥开通", said, [said]) == (["王建国"], ["武汉"])
    said = "Talks in Leeds ended on Monday, and Ann Ashford flew to Japan."
    assert who_and_where("Talks End In Failure", said, [said]) == (
        ["Ann Ashford"],
        ["Leeds", "Japan"],
    )


def test_hidden_documents_stay_out(followed, tmp_path):
    run = shutil.copytree(followed[0], tmp_path / "run")
    amscluster("edit", run, "--hide", "slide", "--watch", "滑坡=滑坡")
    for day in (DAY, NEXT):
        assert LANDSLIDE not in json.dumps(brief(run, "--date", day), ensure_ascii=False)


def test_of_more_documents_than_are_ranked_the_heaviest_still_leads(followed, monkeypatch):
    monkeypatch.setattr(leads, "_CANDIDATES", 8)
    monkeypatch.setattr(leads, "_HEAVIEST", 2)
    assert lead_with(brief(followed[0], "--days", 10), "viral")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_format_shows_the_same_text_and_links(followed, tmp_path, language):
    paths = [tmp_path / f"brief.{ending}" for ending in ("docx", "html", "md")]
    for path in paths:
        amscluster("brief", followed[0], "--out", path, "--date", DAY, "--language", language)
    paragraphs = docx.Document(paths[0]).paragraphs
    text, links = (
        "".join(p.text for p in paragraphs),
        [h.url for p in paragraphs for h in p.hyperlinks],
    )
    assert AWKWARD in text
    assert ("要闻" in text) == (language == "zh")
    assert "https://news.example/%28slide%29" in links
    assert "hunter2" not in text + "".join(links)
    markdown = MarkdownIt().enable(["table", "strikethrough"]).render(paths[2].read_text("utf-8"))
    for page in (html.fromstring(paths[1].read_text("utf-8")).body, html.fromstring(markdown)):
        assert page.text_content().replace("\n", "") == text
        assert page.xpath("//a/@href") == links
    errors = OpenXmlValidator().validate(paths[0]).errors
    assert [str(each) for each in errors if each.severity == ValidationSeverity.ERROR] == []


@pytest.mark.parametrize("ending", ["docx", "html", "md", "json"])
def test_only_an_unchanged_brief_is_overwritten(followed, tmp_path, ending):
    run, path = followed[0], tmp_path / f"brief.{ending}"
    before = files(run)
    amscluster("brief", run, "--out", path)
    amscluster("brief", run, "--out", path, "--date", DAY)
    if ending == "docx":
        docx.Document(path).save(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"12", b"13", 1))
    for content in (path.read_bytes(), b"my own notes"):
        path.write_bytes(content)
        assert "would be overwritten" in amscluster("brief", run, "--out", path, fails=True)
        assert path.read_bytes() == content
    assert files(run) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--date", "2024-04-01"], f"nearest day that has any is {NEXT}"),
        (["--date", "soon"], "expected a date"),
        (["--days", "0"], "1 or more"),
        (["--out", "brief.pdf"], ".docx, .html"),
    ],
)
def test_mistakes_are_named_and_write_nothing(followed, tmp_path, options, message):
    printed = amscluster("brief", followed[0], "--out", tmp_path / "b.md", *options, fails=True)
    assert message in printed
    assert not files(tmp_path)


def test_without_dates_the_brief_is_of_the_latest_update(tmp_path):
    table = feed().drop(columns="date")
    run = fitted(table[:-6], tmp_path)
    assert brief(run)["documents"] == len(table) - 6
    table[-6:].to_csv(tmp_path / "more.csv", index=False)
    assert "Leads of the latest update" in amscluster("update", run, tmp_path / "more.csv")
    assert {id for lead in brief(run)["leads"] for id in lead["ids"]} == set(table.id[-6:])
    printed = amscluster("brief", run, "--out", tmp_path / "b.md", "--date", DAY, fails=True)
    assert "no dates" in printed


@pytest.mark.parametrize(
    ("title", "text", "headline", "quotation"),
    [
        (
            None,
            "#早间#【转扩！#大桥今起封闭#】交警提示，车辆请绕行隧道。戳视频↓了解！（记者某某）",
            "大桥今起封闭",
            "交警提示，车辆请绕行隧道。",
        ),
        (
            None,
            "【大桥今起封闭检修】大桥封闭三天。施工期间公交改 \u200b...展开全文",
            "大桥今起封闭检修",
            "大桥封闭三天。",
        ),
        (None, "大桥今起封闭", "大桥今起封闭", ""),
        (None, "【跨江大桥今起封闭 转起！】注意了！你怎么看？", "跨江大桥今起封闭", ""),
        ("甲", "他说：“桥已封闭。" + "很" * 200 + "长。”", "甲", "他说：“桥已封闭。…”"),
        (
            "大桥封闭",
            "大桥封闭\n某某网消息（晚间新闻）：桥面检修，详询13812345678。",
            "大桥封闭",
            "桥面检修，详询…。",
        ),
        (
            "Bridge shut",
            "LEEDS, May 3 (Reuters) - Mr. Ash shut the U.K. bridge. It is old. Cars wait.",
            "Bridge shut",
            "Mr. Ash shut the U.K. bridge. It is old.",
        ),
    ],
)
def test_what_is_quoted(title, text, headline, quotation):
    assert headline_of(title, text) == headline
    assert quotation_of(headline, title, text) == quotation
