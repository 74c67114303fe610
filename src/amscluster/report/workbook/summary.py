"""The sheets before the topics': the tree, the stories, what is rising, and counts by date."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.report.workbook.limits import LABEL_UNITS, Changes, fitted, shortened
from amscluster.report.workbook.row_order import NO_TOPIC, RowOrder
from amscluster.report.workbook.sheets import Column, Sheet, SheetNames, Style, text_width
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.timeline import by_date
from amscluster.run.results.tree_table import COLUMN_OF, NO_CLUSTER
from amscluster.util.arrays import is_text

OVERVIEW, STORIES, RISING, BY_DATE = "Overview", "Stories", "Rising", "By date"
_LABEL = "Name as text"  # hidden: the writer takes a link's text from another column
_WIDEST, _WIDEST_COUNT = 80, 15
_NUMBER_WIDTH, _DATE_WIDTH = 7, 11

Row = dict[str, Any]


class SummarySheets:
    def __init__(
        self, edited: EditedRun, order: RowOrder, names: SheetNames, changes: Changes
    ) -> None:
        self._edited, self._order = edited, order
        self._names, self._changes = names, changes
        self._nodes: dict[tuple[str, int | None], Row] = {}
        for level in COLUMN_OF:
            nodes = edited.at(level).to_pylist()
            for node, jump in zip(nodes, order.jumps(level, [n["id"] for n in nodes]), strict=True):
                self._nodes[level, node["id"]] = node | {"jump": jump}

    def sheets(self) -> Iterator[Sheet]:
        yield from self._overview()
        yield from self._stories()
        if self._edited.placed["date"].null_count < len(self._edited.placed):
            yield from self._over_time()

    def _overview(self) -> Iterator[Sheet]:
        placed, rows = self._edited.placed, []
        under: dict[int, list[Row]] = {}
        for id in self._order.subtopics["id"].to_pylist():
            if (node := self._nodes["subtopic", id])["size"]:
                under.setdefault(node["parent"], []).append(node)
        for id in self._order.sheet_of:
            topic = self._unplaced() if id == NO_CLUSTER else self._nodes["topic", id]
            for node in (topic, *under.get(id, ())):
                # A topic's name runs on over the empty cell beside it, which indents the others.
                places = {"Topic": None, "Subtopic": None, node["level"].title(): node["jump"]}
                sizes = {"Documents": node["size"], "Share": node["size"] / len(placed)}
                rows.append(_numbered(node) | places | sizes | _described(node))
        topics = _counted(len(self._edited.at("topic")), "topic")
        # A file name that is not valid Unicode reaches us with lone surrogates.
        source = self._edited.run.origin.name.encode(errors="replace").decode()
        caption = f"{source}: {_counted(len(placed), 'document')}"
        first, last = pc.min_max(placed["date"]).as_py().values()
        caption += f" in {topics}" + (f", {_period(first, last)}" if first else "")
        headings = [n for n, row in enumerate(rows) if row["Topic"]]
        return self._listed(OVERVIEW, rows, caption, headings)

    def _unplaced(self) -> Row:
        size = pc.equal(self._edited.placed["cluster"], NO_CLUSTER).combine_chunks().true_count
        (jump,) = self._order.jumps("topic", [NO_CLUSTER])
        return {"level": "topic", "id": NO_CLUSTER, "name": NO_TOPIC, "size": size, "jump": jump}

    def _stories(self) -> Iterator[Sheet]:
        stories = self._edited.at("story")
        rows = []
        for id in stories.sort_by([("size", "descending")])["id"].to_pylist():
            node = self._nodes["story", id]
            row = _numbered(node) | {"Name": node["jump"], "Documents": node["size"]}
            rows.append(row | self._above(node) | _described(node))
        caption = "Stories: two or more documents about one event, the largest first"
        return self._listed(STORIES, rows, caption if rows else "No two documents share an event")

    def _over_time(self) -> Iterator[Sheet]:
        from amscluster.run.results.trends import find_trends  # which imports SciPy

        if not (trends := find_trends(self._edited)):
            return
        rows = []
        for trend in trends.table.filter(trends.table["rising"]).to_pylist():
            node = self._nodes[trend["level"], trend["id"]]
            figures = {name.title(): trend[name] for name in ("recent", "expected", "score")}
            row = {"Level": node["level"]} | _numbered(node) | {"Name": node["jump"]}
            rows.append(row | figures | self._above(node))
        period = _period(trends.first, trends.last)
        caption = f"Rising {period}: documents, against what the past and the volume predict"
        yield from self._listed(RISING, rows, caption if rows else f"Nothing rose {period}")
        topics = self._edited.amendments.at("topic")
        days = by_date(self._edited.placed, topics).sort_by([("date", "descending")])
        names = fitted(pa.chunked_array([["Date", "All", *days.column_names[2:]]]), self._changes)
        yield from self._paged(BY_DATE, days.rename_columns(names.to_pylist()), None)

    def _above(self, node: Row) -> Row:
        """The names of the topic and subtopic that it lies in."""
        is_story = node["level"] == "story"
        subtopic = self._nodes.get(("subtopic", node["parent"]), {}) if is_story else {}
        topic = self._nodes.get(("topic", (subtopic if is_story else node).get("parent")), {})
        return {"In topic": topic.get("name"), "In subtopic": subtopic.get("name")}

    def _listed(
        self, name: str, rows: list[Row], caption: str, headings: Sequence[int] = ()
    ) -> Iterator[Sheet]:
        if not rows:
            columns = [Column("Name", "text", _WIDEST), Column.holding("Documents", "count", 0)]
            return iter([Sheet(name, columns, [], 0, caption)])
        table = pa.Table.from_pylist(rows)
        filled = [n for n in table.column_names if table[n].null_count < len(table) and n != _LABEL]
        return self._paged(name, table.select([*filled, _LABEL]), caption, headings)

    def _paged(
        self, name: str, table: pa.Table, caption: str | None, headings: Sequence[int] = ()
    ) -> Iterator[Sheet]:
        values = {each: fitted(table[each], self._changes) for each in table.column_names}
        columns, table = [_column(each, values) for each in values], pa.table(values)
        for page, rows in self._names.pages(name, len(table), _LABEL in values):
            marked = [row - rows.start for row in headings if row in rows]
            tables = [table.slice(rows.start, len(rows))]
            lines = 3 if name == BY_DATE else 1
            yield Sheet(
                page, columns, tables, len(rows), caption, header_lines=lines, headings=marked
            )


def _numbered(node: Row) -> Row:
    number = (
        "" if node["id"] == NO_CLUSTER else f"{'s' * (node['level'] == 'subtopic')}{node['id']}"
    )
    return {"Number": number, _LABEL: shortened(node["name"], LABEL_UNITS)}


def _described(node: Row) -> Row:
    return {
        "First date": node.get("first_date"),
        "Last date": node.get("last_date"),
        "New in update": node.get("added") or None,
        "Keywords": ", ".join(node.get("keywords", ())) or None,
    }


def _column(name: str, values: dict[str, pa.Array]) -> Column:
    kind = values[name].type
    if name == _LABEL:
        return Column(name, "text", 0)
    if name in ("Name", "Topic", "Subtopic"):
        width = min(text_width(values[_LABEL]) + 4, _WIDEST)
        if name == "Topic":
            return Column(name, "heading", _DATE_WIDTH if "Subtopic" in values else width, _LABEL)
        return Column(name, "link", max(width, _DATE_WIDTH + 2), _LABEL)
    if is_text(kind):
        widest = _WIDEST if name == "Keywords" else _WIDEST // 2
        return Column.holding(name, "text", text_width(values[name]), widest)
    if pa.types.is_date(kind):
        return Column.holding(name, "date", _DATE_WIDTH)
    style: Style = "count" if pa.types.is_integer(kind) else "decimal"
    return Column.holding(name, "share" if name == "Share" else style, _NUMBER_WIDTH, _WIDEST_COUNT)


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _period(first: object, last: object) -> str:
    return f"on {last}" if first == last else f"from {first} to {last}"
