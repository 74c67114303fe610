"""The overview of a run, as overview.json holds it and as the console tells it.

Its size is bounded, however many documents there are. The Snakefile imports this module at every
start, so it uses only the standard library.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from amscluster.run.edits.targets import PREFIXES

OVERVIEW_FILE = "overview.json"
TO_LABEL_FILE = "to-label.csv"
REPORTED = 200_000  # the most documents that the report lists and searches: the latest
MAP_POINTS = 5000
TITLE_LENGTH = 80
EXCERPT_LENGTH = 120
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
        yield f"Leads of {leads['day'] or 'the latest update'}:"
        for number, lead in enumerate(leads["items"], 1):
            outlets = f" in {lead['outlets']:,} outlets" * (lead["outlets"] > 1)
            counts = f" ({lead['size']:,}{outlets})" * (lead["size"] > 1)
            yield f"  {number}. {lead['headline']}{counts}"
    yield from watch_summary(overview)


def watch_summary(overview: Overview) -> Iterator[str]:
    for watch in overview.get("watches", []):
        days = watch["by_day"]
        when = f" on {max(days)}, and {sum(days.values()):,} since {min(days)}" if days else ""
        yield f"Watch {watch['name']}: {watch['count']:,}{when}"


def update_summary(overview: Overview) -> Iterator[str]:
    if update := overview["update"]:
        added, total = update["documents"], overview["documents"]
        yield f"Update {update['number']} added {added:,} documents, making {total:,}."
        yield from lead_summary(overview)
        for node in update["topics"] + update["subtopics"]:
            under = "" if node["parent"] is None else f", in topic {node['parent']}"
            yield f"New {_named(node)} ({node['size']:,} documents{under})"
        if not update["topics"]:
            yield "No new topic."
        if update["stories"]:
            yield f"New stories: {update['n_stories']:,}"
            yield from (f"  {_named(s)} ({s['size']:,})" for s in update["stories"][:_LISTED])


def category_summary(overview: Overview) -> Iterator[str]:
    if not (categories := overview.get("categories")) or overview["kind"] == "predict":
        return
    each = categories["each"]
    count, examples = len(each), sum(category["examples"] for category in each)
    yield f"Your categories: {count}, learnt from " + (
        f"{examples:,} example{'s' * (examples != 1)}." if examples else "names and keywords."
    )
    if categories["accuracy"] is not None:
        yield f"Cross-validated accuracy: {categories['accuracy']:.0%}."
    for one in sorted(each, key=lambda category: -category["mistakes"])[:_LISTED]:
        if one["mistakes"] > 1:
            yield f"  {one['name']} is taken for {one['taken_for']}: {one['mistakes']:,} examples"
    for name in categories["left_out"]:
        yield f"{name} is left out: it has no usable example, and no document has its keywords."
    yield f"To teach it more, fill in {TO_LABEL_FILE} and give that to `amscluster edit --from`."


def rising_summary(overview: Overview) -> Iterator[str]:
    if rising := overview["rising"]:
        first, last = rising["first"], rising["last"]
        period = f"on {last}" if first == last else f"from {first} to {last}"
        yield f"Rising {period}:" if rising["risers"] else f"Nothing rose {period}."
        for riser in rising["risers"][:_LISTED]:
            yield f"  {_named(riser)} ({riser['recent']:,}; {riser['expected']:,} expected)"


def _named(node: Node | Riser) -> str:
    number = typed_id(node["level"], node["id"])
    return f"{node['level']} {number}: {node['name'][:_NAME_LENGTH]}"
