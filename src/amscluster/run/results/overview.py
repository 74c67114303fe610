"""The overview of a run, as overview.json holds it and as the console tells it.

Its size is bounded, however many documents there are. The Snakefile imports this module at every
start, so it uses only the standard library.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from amscluster.run.edits.targets import PREFIXES
from amscluster.util.language import worded

OVERVIEW_FILE = "overview.json"
TO_LABEL_FILE = "to-label.csv"
REPORTED = 200_000  # the most documents that the report lists and searches: the latest
MAP_POINTS = 5000
TITLE_LENGTH = 80
EXCERPT_LENGTH = 120
CHINESE_LEVELS = {"topic": "主题", "subtopic": "子主题", "story": "事件"}
_LISTED = 5
_NAME_LENGTH = 70


class Document(TypedDict):
    row: int  # of the assignments, from 0
    id: str
    title: str | None
    excerpt: str
    url: str | None
    date: str | None
    cluster: int
    confidence: float


class Cluster(TypedDict):
    cluster: int
    name: str
    description: NotRequired[str]  # from `amscluster name`
    size: int
    keywords: list[str]
    phrases: list[str]
    stability: float  # 0 to 1: how well the ensemble's other runs reproduce the cluster
    typical: list[Document]


class KCurve(TypedDict):
    candidates: list[int]
    scores: list[float]  # higher is better
    runners_up: list[int]
    clear: bool
    doubts: NotRequired[list[str]]  # the checks that an unclear K failed; older models lack it


class DocumentMap(TypedDict):
    documents: list[Document]  # a sample of at most MAP_POINTS
    x: list[float]
    y: list[float]


class Timeline(TypedDict):
    unit: Literal["day", "week", "month", "year"]
    periods: list[str]  # the ISO date on which each starts; dates that look like slips are in none
    counts: list[list[int]]  # period by cluster


class Confusion(TypedDict):
    labels: list[str]
    counts: list[list[int]]  # label by cluster
    nmi: float
    ari: float


class Category(TypedDict):
    name: str
    examples: int
    recall: float | None  # the share of its examples that cross-validation files rightly
    taken_for: str | None  # the category that most of the others get
    mistakes: int  # how many get that one


class Categories(TypedDict):
    """The user's categories, as the fit learnt them."""

    each: list[Category]
    accuracy: float | None  # in cross-validation; None with too few examples
    left_out: list[str]  # those with no usable example, and no keyword in any document


class SetAside(TypedDict):
    markup: int  # documents that had some
    boilerplate: int
    notices: list[tuple[str, int]]  # how the chief passages start, and how many documents have each


class Stories(TypedDict):
    count: int
    documents: int  # that are in one
    largest: list[tuple[str, int]]  # headline and size


class Node(TypedDict):
    level: Literal["topic", "subtopic", "story"]
    id: int
    parent: int | None
    name: str
    size: int


class Update(TypedDict):
    """What the latest update brought, the largest first."""

    number: int
    documents: int
    topics: list[Node]
    subtopics: list[Node]  # of older topics
    stories: list[Node]  # the first few
    n_stories: int


class Riser(TypedDict):
    level: Literal["topic", "subtopic", "story"]
    id: int
    name: str
    size: int  # in the whole run
    recent: int
    expected: float
    score: float
    weight: NotRequired[float]  # the weight column's sum over the recent documents


class Rising(TypedDict):
    first: str  # the latest period's first and last ISO date
    last: str
    risers: list[Riser]  # the first few of trends.csv that rise


class Lead(TypedDict):
    headline: str
    row: int  # of the document that has the headline
    size: int  # its documents of that day
    outlets: int


class Leads(TypedDict):
    """What the brief of the latest day leads with, the most important first."""

    day: str | None  # None if they are of an update without dates
    items: list[Lead]


class Watch(TypedDict):
    """A saved search."""

    name: str
    query: str
    count: int  # on the latest day, or without dates in the latest update
    by_day: dict[str, int]


class Overview(TypedDict):
    kind: Literal["cluster", "predict", "split"]
    source: str
    model_written: bool  # the shipped sample, whose scores are no evidence
    documents: int
    hidden: int  # by the user; they are not among the `documents`
    empty: int  # no text, a placeholder, or no word that the model knows: cluster -1
    set_aside: SetAside
    unjoined_scripts: list[str]  # two or more, if no vectors could join their topics
    reprints: int  # copies of other documents, counted once in the fit
    fitted_on: int  # distinct documents that the model learned from
    fitted_topics: int  # before any update or edit
    unfit: int  # documents that fit no cluster well
    view: str
    metric: str
    seed: int
    clusters: list[Cluster]  # by number; a merged or removed one leaves a gap
    stories: Stories
    leads: Leads | None  # None with neither dates nor an update
    watches: list[Watch]
    update: Update | None
    rising: Rising | None  # None without dates
    edits: list[str]  # remarks on those that a refit has touched
    k_curve: KCurve | None  # None when the user gave K
    map: DocumentMap
    timeline: Timeline | None
    uncertain: list[Document]
    confusion: Confusion | None
    categories: NotRequired[Categories | None]


def first_reported(documents: int) -> int:
    return max(documents - REPORTED, 0)


def typed_id(level: str, id: int) -> str:
    """A node's id as users see and type it: 3 is a topic, s12 a subtopic and story7 a story."""
    return f"{PREFIXES[level]}{id}"


def read_overview(folder: Path) -> Overview:
    return json.loads((folder / OVERVIEW_FILE).read_bytes())


def lead_summary(overview: Overview) -> Iterator[str]:
    if (leads := overview.get("leads")) and leads["items"]:  # earlier releases wrote none
        day = leads["day"] or worded("the latest update", "本次更新")
        yield worded(f"Leads of {day}:", f"要闻（{day}）：")
        for number, lead in enumerate(leads["items"], 1):
            size, count = lead["size"], lead["outlets"]
            outlets = worded(f" in {count:,} outlets", f"，{count:,} 家媒体") * (count > 1)
            counts = worded(f" ({size:,}{outlets})", f"（{size:,} 篇{outlets}）") * (size > 1)
            yield f"  {number}. {lead['headline']}{counts}"
    yield from watch_summary(overview)


def watch_summary(overview: Overview) -> Iterator[str]:
    for watch in overview.get("watches", []):
        name, count, days = watch["name"], watch["count"], watch["by_day"]
        line = worded(f"Watch {name}: {count:,}", f"关注“{name}”：{count:,} 篇")
        if days:
            total = sum(days.values())
            line += worded(
                f" on {max(days)}, and {total:,} since {min(days)}",
                f"（{max(days)}）；{min(days)} 以来共 {total:,} 篇",
            )
        yield line


def update_summary(overview: Overview) -> Iterator[str]:
    if update := overview["update"]:
        number, added, total = update["number"], update["documents"], overview["documents"]
        yield worded(
            f"Update {number} added {added:,} documents, making {total:,}.",
            f"第 {number} 次更新加入 {added:,} 篇文档，现共 {total:,} 篇。",
        )
        yield from lead_summary(overview)
        for node in update["topics"] + update["subtopics"]:
            size, parent = node["size"], node["parent"]
            under = "" if parent is None else worded(f", in topic {parent}", f"，属于主题 {parent}")
            yield worded(
                f"New {_named(node)} ({size:,} documents{under})",
                f"新{_named(node)}（{size:,} 篇{under}）",
            )
        if not update["topics"]:
            yield worded("No new topic.", "没有新主题。")
        if update["stories"]:
            yield worded("New stories: ", "新事件：") + f"{update['n_stories']:,}"
            yield from (f"  {_named(s)} ({s['size']:,})" for s in update["stories"][:_LISTED])


def category_summary(overview: Overview) -> Iterator[str]:
    if not (categories := overview.get("categories")) or overview["kind"] == "predict":
        return
    each = categories["each"]
    count, examples = len(each), sum(category["examples"] for category in each)
    yield worded(f"Your categories: {count}, learnt from ", f"您的类别共 {count} 个，学习自") + (
        worded(f"{examples:,} example{'s' * (examples != 1)}.", f" {examples:,} 个样例。")
        if examples
        else worded("names and keywords.", "名称和关键词。")
    )
    if (share := categories["accuracy"]) is not None:
        yield worded(f"Cross-validated accuracy: {share:.0%}.", f"交叉验证准确率：{share:.0%}。")
    for one in sorted(each, key=lambda category: -category["mistakes"])[:_LISTED]:
        if (mistakes := one["mistakes"]) > 1:
            yield worded(
                f"  {one['name']} is taken for {one['taken_for']}: {mistakes:,} examples",
                f"  “{one['name']}”被误判为“{one['taken_for']}”：{mistakes:,} 个样例",
            )
    for name in categories["left_out"]:
        yield worded(
            f"{name} is left out: it has no usable example, and no document has its keywords.",
            f"未采用“{name}”：它没有可用的样例，也没有文档含有它的关键词。",
        )
    yield worded(
        f"To teach it more, fill in {TO_LABEL_FILE} and give that to `amscluster edit --from`.",
        f"要继续改进，请填写 {TO_LABEL_FILE}，再交给 `amscluster edit --from`。",
    )


def rising_summary(overview: Overview) -> Iterator[str]:
    if not (rising := overview["rising"]):
        return
    first, last = rising["first"], rising["last"]
    period = worded(f"on {last}", last)
    if first != last:
        period = worded(f"from {first} to {last}", f"{first} 至 {last}")
    if not rising["risers"]:
        yield worded(f"Nothing rose {period}.", f"{period} 没有明显升温的内容。")
        return
    yield worded(f"Rising {period}:", f"{period} 正在升温：")
    for riser in rising["risers"][:_LISTED]:
        recent, expected, total = riser["recent"], riser["expected"], riser.get("weight")
        weight = worded(f"; weight {total:,.0f}", f"；权重 {total:,.0f}") if total else ""
        yield f"  {_named(riser)}" + worded(
            f" ({recent:,}; {expected:,} expected{weight})",
            f"（{recent:,} 篇；预期 {expected:,} 篇{weight}）",
        )


def _named(node: Node | Riser) -> str:
    level, name = node["level"], node["name"][:_NAME_LENGTH]
    number = typed_id(level, node["id"])
    return worded(f"{level} {number}: {name}", f"{CHINESE_LEVELS[level]} {number}：{name}")
