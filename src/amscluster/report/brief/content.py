"""What a brief says, in no language of its own. Its JSON file holds just this."""

from dataclasses import replace
from datetime import date
from itertools import islice
from typing import Any, TypedDict

import numpy as np

from amscluster.report.html.page import web_url
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.leads import LEADS, Event, find_events, previous_report, typical_row
from amscluster.run.results.outlets import NOT_KNOWN, coverage, outlets_in_order
from amscluster.run.results.overview import Watch
from amscluster.run.results.period import Period
from amscluster.run.results.sentences import headline_of, plain_line, plain_text, quotation_of
from amscluster.run.results.timeline import days_of
from amscluster.run.results.trends import find_trends
from amscluster.run.results.watches import follow_watches
from amscluster.run.results.who_and_where import who_and_where
from amscluster.util.errors import InputError
from amscluster.util.urls import without_secrets

FORMAT = 1
_SEARCHED = 60  # events, for those that continue a story
_RUNNING, _RISING, _WATCHED, _LINKS = 4, 3, 3, 3
_READ = 8  # documents of an event
_OUTLET_BYTES = 60
_COLUMNS = ["id", "title", "text", "url", "source", "date", "time"]


class Report(TypedDict):
    """One document."""

    id: str
    headline: str
    url: str | None
    outlet: str | None
    date: str | None
    time: str | None


class Item(TypedDict):
    """One event."""

    headline: str
    quotation: str  # empty if the documents have no more than headlines
    who: list[str]
    where: list[str]
    ids: list[str]  # its documents of the period
    outlets: list[str]  # in the order in which they reported it
    first: Report | None  # the earliest in the period, if several outlets' times tell
    weight: float | None  # the sum of the weight column
    links: list[Report]  # the quoted document's first
    earlier: Report | None  # the latest report of it before the period


class Riser(TypedDict):
    level: str
    name: str | None  # if the user gave it
    example: Report | None
    recent: int
    expected: float
    weight: float | None  # the sum of the weight column, by which it may have risen


class Rising(TypedDict):
    first: str
    last: str
    items: list[Riser]


class WatchedEvents(Watch):
    items: list[Item]


class Brief(TypedDict):
    format: int
    first: str | None  # ISO dates; None for a run without dates
    last: str | None
    documents: int
    outlets: int
    weight_column: str | None
    leads: list[Item]
    running: list[Item]
    rising: Rising | None
    watches: list[WatchedEvents]


def brief_of(edited: EditedRun, last: date | None = None, days: int = 1) -> Brief:
    """The brief of the `days` up to `last`, which is by default the run's latest day."""
    period = Period.of(edited, last, days)
    _check(edited, period, is_asked=last is not None or days > 1)
    events = find_events(edited, period, _SEARCHED)
    running = (e for e in events[LEADS:] if _is_new_turn(edited, e))
    told = [*events[:LEADS], *islice(running, _RUNNING)]
    items = [_item(edited, event) for event in told]
    sources = edited.run.take("documents", period.rows, ["source"])["source"]
    weight_column = edited.run.archive.index.reading.get("weight_column")
    return {
        "format": FORMAT,
        "first": period.first.isoformat() if period.first else None,
        "last": period.last.isoformat() if period.last else None,
        "documents": len(period.rows),
        "outlets": len(sources.drop_null().unique()),
        "weight_column": weight_column and plain_line(weight_column),
        "leads": items[:LEADS],
        "running": items[LEADS:],
        "rising": _rising(edited, period, days, told) if period.last else None,
        "watches": [
            {
                **each.summary(),
                "items": [
                    _item(edited, event)
                    for event in find_events(edited, replace(period, rows=each.rows), _WATCHED)
                ],
            }
            for each in follow_watches(edited, period)
        ],
    }


def _check(edited: EditedRun, period: Period, is_asked: bool) -> None:
    days = days_of(edited.placed)
    days = days[~np.isnat(days)]
    if is_asked and not period.last:
        raise InputError(
            "These documents have no dates, so a brief covers the latest update. Leave out "
            "--date and --days, or read the dates with --date-column."
        )
    if len(period.rows):
        return
    if not period.last:
        raise InputError("All the documents are hidden, so there is nothing to tell.")
    nearest = days[np.abs(days - np.datetime64(period.last)).argmin()]
    when = period.last if period.first == period.last else f"{period.first} to {period.last}"
    raise InputError(f"No document is dated {when}. The nearest day that has any is {nearest}.")


def _is_new_turn(edited: EditedRun, event: Event) -> bool:
    """Whether it is news in a story that was reported before, and no part of a series."""
    previous = previous_report(edited, event) if event.is_news else None
    return previous is not None and _report_at(edited, previous)["headline"] != event.headline


def _item(edited: EditedRun, event: Event) -> Item:
    facts = edited.run.take("documents", event.rows, ["id", "source", "date", "time", "weight"])
    outlets, (first,) = outlets_in_order(facts), coverage(facts).first
    read = edited.run.take("documents", event.rows[:_READ], _COLUMNS).to_pylist()
    quotations = (
        (each, quotation_of(event.headline, each["title"], each["text"])) for each in read
    )
    quoted, quotation = next((pair for pair in quotations if pair[1]), (read[0], ""))
    texts = [f"{each['title'] or ''}\n{plain_text(each['text'])[:1000]}" for each in read]
    who, where = who_and_where(event.headline, quotation, texts)
    previous = previous_report(edited, event)
    weights = facts["weight"].drop_null().to_numpy()
    return {
        "headline": event.headline,
        "quotation": quotation,
        "who": who,
        "where": where,
        "ids": [*map(without_secrets, facts["id"].to_pylist())],
        "outlets": [plain_line(outlet, _OUTLET_BYTES) for outlet in outlets],
        "first": None if first == NOT_KNOWN else _report_at(edited, event.rows[first]),
        "weight": float(weights.sum()) if len(weights) else None,
        "links": _links([_report(edited, each) for each in (quoted, *read)]),
        "earlier": None if previous is None else _report_at(edited, previous),
    }


def _links(reports: list[Report]) -> list[Report]:
    """The first few that have an address, from different outlets where there are several."""
    distinct = {each["url"]: each for each in reports[::-1] if each["url"]}
    linked = [each for each in reports if distinct.get(each["url"] or "") is each]
    outlets = [each["outlet"] for each in linked]
    order = sorted(range(len(linked)), key=lambda n: outlets[:n].count(outlets[n]))
    return [linked[n] for n in order[:_LINKS]]


def _report_at(edited: EditedRun, row: int) -> Report:
    return _report(edited, edited.run.take("documents", np.array([row]), _COLUMNS).to_pylist()[0])


def _report(edited: EditedRun, document: dict[str, Any]) -> Report:
    url = None if edited.run.origin.model_written else document["url"]  # the sample's lead nowhere
    return {
        "id": without_secrets(document["id"]),
        "headline": headline_of(document["title"], document["text"]),
        "url": web_url(url and without_secrets(url)),
        "outlet": document["source"] and plain_line(document["source"], _OUTLET_BYTES),
        "date": document["date"] and document["date"].isoformat(),
        "time": document["time"] and f"{document['time']:%H:%M}",
    }


def _rising(edited: EditedRun, period: Period, days: int, told: list[Event]) -> Rising | None:
    """What rises and is still reported, less that of which the brief has told already.

    Keywords mean little to a reader who has not seen the topics, and later documents may have
    chosen them. So a riser has the user's name for it, or else a report that stands for it.
    """
    if not (trends := find_trends(edited, period.last, days)):
        return None
    known = np.concatenate([period.rows[:0], *(rows for e in told for rows in (e.rows, e.earlier))])
    names = {(t.level, t.id): plain_line(t.name) for t in edited.amendments.topics if t.by_user}
    items: list[Riser] = []
    for each in trends.table.filter(trends.table["rising"])[:_SEARCHED].to_pylist():
        rows = trends.rows(edited, level := each["level"], each["id"])
        own, name = np.intersect1d(rows, period.rows), names.get((level, each["id"]))
        untold = np.setdiff1d(own, known)
        row = typical_row(edited, rows, untold) if len(untold) > len(own) / 2 else None
        if len(items) < _RISING and (row is not None or (name and len(own))):
            known = np.concatenate([known, rows])
            items.append(
                {
                    "level": level,
                    "name": name,
                    "example": None if row is None else _report_at(edited, row),
                    "recent": each["recent"],
                    "expected": each["expected"],
                    "weight": each.get("weight"),
                }
            )
    return {"first": trends.first, "last": trends.last, "items": items}
