"""The sheets before the topics': the tree, the stories, what is rising, and comparisons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from amscluster.report.workbook.charts import CHARTED, days_chart, sizes_chart
from amscluster.report.workbook.limits import Changes, fitted
from amscluster.report.workbook.row_order import RowOrder
from amscluster.report.workbook.sheets import (
    Chart,
    Column,
    Sheet,
    SheetNames,
    Style,
    text_width,
    width_for,
)
from amscluster.report.workbook.wording import (
    BY_DATE,
    COMPARED,
    NO_TOPIC,
    OVERVIEW,
    RISING,
    STORIES,
    Say,
)
from amscluster.run.results.comparison import Comparison, find_groupings
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import typed_id
from amscluster.run.results.timeline import by_date, days_of, usual_span
from amscluster.run.results.tree_table import COLUMN_OF, NO_CLUSTER
from amscluster.util.arrays import is_text

_JUMP = "jump"  # the column that says where a row's name leads, and is not shown
_LINKED = ("Name", "Topic", "Subtopic")
_WIDEST, _WIDEST_COUNT = 80, 15
_MARKED = 3  # standard deviations, from which a group stands out in a topic
_NUMBER_WIDTH, _DATE_WIDTH = 7, 11

Row = dict[str, Any]  # by English heading


class SummarySheets:
    def __init__(
        self, edited: EditedRun, order: RowOrder, names: SheetNames, changes: Changes, say: Say
    ) -> None:
        self._edited, self._order = edited, order
        self._names, self._changes, self._say = names, changes, say
        self._nodes: dict[tuple[str, int | None], Row] = {}
        for level in COLUMN_OF:
            nodes = edited.at(level).to_pylist()
            for node, jump in zip(nodes, order.jumps(level, [n["id"] for n in nodes]), strict=True):
                self._nodes[level, node["id"]] = node | {_JUMP: jump}
        topics = edited.at("topic").sort_by([("size", "descending")])["id"].to_pylist()
        self._charted = topics[:CHARTED]
        self._of_largest = say(" (the {count} largest topics)", count=CHARTED) * (
            len(topics) > CHARTED
        )
        days = days_of(edited.placed)
        self._dates = days[~np.isnat(days)]

    def sheets(self) -> list[Sheet]:
        over_time, charts = self._over_time() if len(self._dates) else ([], [])
        return [*self._overview(charts), *self._stories(), *over_time, *self._compared()]

    def _overview(self, charts: list[Chart]) -> list[Sheet]:
        count, say = len(self._edited.placed) - self._edited.hidden, self._say
        rows: list[Row] = []
        row_of: dict[int, int] = {}
        under: dict[int, list[Row]] = {}
        for id in self._order.subtopics["id"].to_pylist():
            if (node := self._nodes["subtopic", id])["size"]:
                under.setdefault(node["parent"], []).append(node)
        for id in self._order.sheet_of:
            topic = self._unplaced() if id == NO_CLUSTER else self._nodes["topic", id]
            row_of[id] = len(rows)
            for node in (topic, *under.get(id, ())):
                # A topic's name runs on over the empty cell beside it, which indents the others.
                places = {"Topic": None, "Subtopic": None, node["level"].title(): node["name"]}
                sizes = {"Documents": node["size"], "Share": node["size"] / count}
                rows.append(_numbered(node) | places | sizes | _described(node))
        caption = say(
            "{source}: {documents} in {topics}",
            # A file name that is not valid Unicode reaches us with lone surrogates.
            source=self._edited.run.origin.name.encode(errors="replace").decode(),
            documents=say.counted(count, "document"),
            topics=say.counted(len(self._edited.at("topic")), "topic"),
        )
        if len(self._dates):
            caption += say(", ") + say.period(*usual_span(self._dates))
        first, *later = self._listed(OVERVIEW, rows, caption, list(row_of.values()))
        if bars := {id: row_of[id] for id in self._charted if row_of[id] < first.size}:
            charts = [sizes_chart(first, bars, self._of_largest, say), *charts]
        return [replace(first, charts=charts), *later]

    def _unplaced(self) -> Row:
        (jump,) = self._order.jumps("topic", [NO_CLUSTER])
        name, size = self._say(NO_TOPIC), self._edited.unplaced
        return {"level": "topic", "id": NO_CLUSTER, "name": name, "size": size, _JUMP: jump}

    def _stories(self) -> list[Sheet]:
        rows = []
        for id in self._edited.at("story").sort_by([("size", "descending")])["id"].to_pylist():
            node = self._nodes["story", id]
            row = _numbered(node) | {"Name": node["name"], "Documents": node["size"]}
            row |= {"Outlets": node["outlets"], "First outlet": node["first_outlet"]}
            rows.append(row | self._above(node) | _described(node))
        caption = "Stories: two or more documents about one event, the largest first"
        return self._listed(
            STORIES, rows, self._say(caption if rows else "No two documents share an event")
        )

    def _over_time(self) -> tuple[list[Sheet], list[Chart]]:
        from amscluster.run.results.trends import find_trends  # which imports SciPy

        if not (trends := find_trends(self._edited)):
            return [], []
        rows, say = [], self._say
        for trend in trends.table.filter(trends.table["rising"]).to_pylist():
            node = self._nodes[trend["level"], trend["id"]]
            figures = {name.title(): trend[name] for name in ("recent", "expected", "score")}
            figures["Weight"] = round(trend["weight"]) if "weight" in trend else None
            row = {"Level": say(node["level"])} | _numbered(node) | {"Name": node["name"]}
            rows.append(row | figures | self._above(node))
        caption = "Rising {period}: documents, against what the past and the volume predict"
        period = say.period(trends.first, trends.last)
        caption = say(caption if rows else "Nothing rose {period}", period=period)
        rising = self._listed(RISING, rows, caption)

        topics = self._edited.at("topic")
        days = by_date(self._edited.placed, topics).sort_by([("date", "descending")])
        names = fitted(pa.chunked_array([days.column_names[2:]]), self._changes).to_pylist()
        headings = [say("Date"), say("All"), *names]
        first, *later = self._paged(BY_DATE, days, headings, None, header_lines=3)
        ids = topics["id"].to_pylist()
        places = {id: 2 + ids.index(id) for id in self._charted}
        title = say("Documents by day") + self._of_largest
        chart = days_chart(first, days_of(days), self._dates, places, title)
        return [*rising, first, *later], [chart]

    def _compared(self) -> list[Sheet]:
        """A row for each outlet, each value of a short column and each period."""
        say, topics = self._say, self._edited.at("topic").sort_by([("size", "descending")])
        names = dict(zip(*topics.select(["id", "name"]).to_pydict().values(), strict=True))
        names |= {NO_CLUSTER: say(NO_TOPIC)} if self._edited.unplaced else {}
        rows: list[Row] = []
        for grouping in find_groupings(self._edited):
            compared = Comparison.of(self._edited, grouping)
            by = {"source": say("Outlet"), "period": say("Period")}.get(
                grouping.kind, grouping.name
            )
            figures = compared.counts.sum(axis=1), compared.shares, compared.scores
            for value, size, shares, scores in zip(grouping.values, *figures, strict=True):
                best = names[compared.topics[scores.argmax()]] if scores.max() >= _MARKED else ""
                share_of = dict(zip(compared.topics, shares, strict=True))
                row = {"By": by, "Group": value, "Documents": size, "Stands out in": best}
                rows.append(row | {f"Share {id}": share_of.get(id, 0.0) for id in names})
        if not rows:
            return []
        table = pa.Table.from_pylist(rows)
        shown = [name if id == NO_CLUSTER else f"{id} {name}" for id, name in names.items()]
        headings = [say(name) for name in table.column_names[: -len(names)]]
        shaded = range(len(headings), table.num_columns)
        headings += fitted(pa.chunked_array([shown]), self._changes).to_pylist()
        caption = say("Topics compared: the share of each group's documents that each topic has")
        pages = self._paged(COMPARED, table, headings, caption, header_lines=3)
        return [replace(page, shaded=shaded) for page in pages]

    def _above(self, node: Row) -> Row:
        """The names of the topic and subtopic that it lies in."""
        is_story = node["level"] == "story"
        subtopic = self._nodes.get(("subtopic", node["parent"]), {}) if is_story else {}
        topic = self._nodes.get(("topic", (subtopic if is_story else node).get("parent")), {})
        return {"In topic": topic.get("name"), "In subtopic": subtopic.get("name")}

    def _listed(
        self, name: str, rows: list[Row], caption: str, bold: Sequence[int] = ()
    ) -> list[Sheet]:
        """A sheet of nodes, without the columns that would be empty."""
        table = pa.Table.from_pylist(rows or [{"Name": "", "Documents": 0, _JUMP: ""}])
        filled = [n for n in table.column_names if table[n].null_count < len(table) and n != _JUMP]
        table = table.select([*filled, _JUMP])[: len(rows)]
        return self._paged(name, table, [*map(self._say, filled)], caption, bold)

    def _paged(
        self,
        name: str,
        table: pa.Table,
        headings: list[str],
        caption: str | None,
        bold: Sequence[int] = (),
        header_lines: int = 1,
    ) -> list[Sheet]:
        """A sheet of as many of the table's columns as have headings, and any that continue it."""
        table = pa.table({each: fitted(table[each], self._changes) for each in table.column_names})
        columns = [
            _column(table, *each) for each in zip(table.column_names, headings, strict=False)
        ]
        pages = self._names.pages(self._say(name), len(table), _JUMP in table.column_names)
        return [
            Sheet(
                page,
                columns,
                [table.slice(rows.start, len(rows))],
                len(rows),
                caption,
                header_lines=header_lines,
                headings=[row - rows.start for row in bold if row in rows],
            )
            for page, rows in pages
        ]


def _numbered(node: Row) -> Row:
    number = "" if node["id"] == NO_CLUSTER else typed_id(node["level"], node["id"])
    return {"Number": number, _JUMP: node[_JUMP]}


def _described(node: Row) -> Row:
    return {
        "First date": node.get("first_date"),
        "Last date": node.get("last_date"),
        "New in update": node.get("added") or None,
        "Description": node.get("description"),
        "Keywords": ", ".join(node.get("keywords", ())) or None,
    }


def _column(table: pa.Table, name: str, heading: str) -> Column:
    kind = table[name].type
    if name == "Topic" and "Subtopic" in table.column_names:
        return Column(name, heading, "text", _DATE_WIDTH, _JUMP)
    if name in _LINKED:
        widest = max(text_width(table[each]) for each in _LINKED if each in table.column_names)
        return Column(name, heading, "text", width_for(heading, widest + 1, _WIDEST), _JUMP)
    if is_text(kind):
        widest = _WIDEST if name in ("Description", "Keywords") else _WIDEST // 2
        return Column(name, heading, "text", width_for(heading, text_width(table[name]), widest))
    if pa.types.is_date(kind):
        return Column(name, heading, "date", width_for(heading, _DATE_WIDTH))
    style: Style = "count" if pa.types.is_integer(kind) else "decimal"
    width = width_for(heading, _NUMBER_WIDTH, _WIDEST_COUNT)
    return Column(name, heading, "share" if name.startswith("Share") else style, width)
