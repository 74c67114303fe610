"""The columns that describe a document, for every file that lists documents.

assignments.parquet and .csv, the workbook and the CSV that the page saves all take theirs from
COLUMNS, so a new column is one entry there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pyarrow as pa

from amscluster.run.archive import OWN
from amscluster.topics.summary import COLUMN_OF
from amscluster.util.language import Words

if TYPE_CHECKING:  # `edit --from` reads the headings, and the results come after the edits
    from amscluster.run.results.edited_run import EditedRun

Output = Literal["assignments", "workbook", "page"]
Values: TypeAlias = pa.Array | pa.ChunkedArray


@dataclass(frozen=True)
class Column:
    name: str  # in Parquet and CSV files
    heading: Words  # in the workbook
    # Gives a value for each document, or None if the run has no use for the column. Without it,
    # the column is the stored documents' of this name, which is read a part at a time.
    values: Callable[[EditedRun], Values | None] | None = None
    outputs: tuple[Output, ...] = ("assignments", "workbook", "page")
    names_of: str | None = None  # the level whose names it holds, which the page knows already
    yields: bool = False  # the assignments leave it out if the input has a column of its name

    def all_values(self, edited: EditedRun) -> Values | None:
        if self.values:
            return self.values(edited)
        return edited.run.columns("documents", [self.name])[self.name]


def _placed(name: str) -> Callable[[EditedRun], Values]:
    return lambda edited: edited.placed[name]


def _names(level: str, name: str, heading: Words, *outputs: Output) -> Column:
    def values(edited: EditedRun) -> Values:
        return edited.looked_up(level, "name", edited.placed[COLUMN_OF[level]])

    return Column(name, heading, values, outputs or Column.outputs, level)


def _confidence(edited: EditedRun) -> Values:
    return pa.array(edited.placed["confidence"].to_numpy().astype(np.float64).round(4))


def _reprint_of(edited: EditedRun) -> Values:
    originals = edited.placed["original"].to_numpy()
    reprinted = pa.array(originals, mask=originals == np.arange(len(originals)))
    return edited.run.columns("documents", ["id"])["id"].take(reprinted)


def _time(edited: EditedRun) -> Values | None:
    times = edited.run.columns("documents", ["time"])["time"]
    return times.cast(pa.time32("s")) if times.null_count < len(times) else None


def _fits(edited: EditedRun) -> Values | None:
    return edited.placed["fits"] if edited.run.origin.kind == "predict" else None


def _second_name(edited: EditedRun) -> Values:
    return edited.looked_up("topic", "name", edited.second_topics)


def _date(edited: EditedRun) -> Values:
    return edited.run.columns("documents", ["date"])["date"]


def _hidden(edited: EditedRun) -> Values | None:
    return edited.placed["hidden"] if edited.hidden else None


_FOR_PROGRAMS: tuple[Output, ...] = ("assignments", "page")
_FOR_READERS: tuple[Output, ...] = ("workbook", "page")
COLUMNS = [
    Column("id", ("ID", "编号")),
    Column("cluster", ("Topic number", "主题号"), _placed("cluster"), _FOR_PROGRAMS),
    Column("confidence", ("Confidence", "置信度"), _confidence),
    _names("topic", "cluster_name", ("Topic", "主题")),
    Column("subtopic", ("Subtopic number", "子主题号"), _placed("subtopic"), _FOR_PROGRAMS),
    _names("subtopic", "subtopic_name", ("Subtopic", "子主题")),
    Column("story", ("Story number", "事件号"), _placed("story"), _FOR_PROGRAMS),
    _names("story", "story_name", ("Story", "事件"), *_FOR_READERS),
    Column(
        "second_cluster",
        ("Second topic number", "次要主题号"),
        lambda edited: edited.second_topics,
        ("assignments",),
    ),
    Column(
        "second_cluster_name",
        ("Second topic", "次要主题"),
        _second_name,
        ("assignments", "workbook"),
    ),
    Column("reprint_of", ("Reprint of", "转载自"), _reprint_of, ("workbook",)),
    Column("fits", ("Fits", "与主题相符"), _fits),
    Column("hidden", ("Hidden", "已隐藏"), _hidden, _FOR_PROGRAMS),
    Column("date", ("Date", "日期"), _date),
    Column("time", ("Time of day", "时刻"), _time, yields=True),
    Column("title", ("Title", "标题")),
    Column("url", ("Link", "链接"), outputs=_FOR_READERS),
    Column("text", ("Text", "正文"), outputs=_FOR_READERS),
]


def columns_of(output: Output) -> list[Column]:
    return [column for column in COLUMNS if output in column.outputs]


def document_tables(edited: EditedRun, output: Output) -> Iterator[tuple[pa.Table, pa.Table]]:
    """All documents, some at a time: the output's columns, and the input's own."""
    columns = columns_of(output)
    whole: dict[str, Values] = {
        column.name: column.values(edited) for column in columns if column.values
    }
    names = [column.name for column in columns if whole.get(column.name, True) is not None]
    done = 0
    for stored in edited.run.documents([name for name in names if name not in whole]):
        rows = slice(done, done := done + len(stored))
        ours = {name: whole[name][rows] if name in whole else stored[name] for name in names}
        theirs = stored.select([name for name in stored.column_names if name.startswith(OWN)])
        own_names = [name.removeprefix(OWN) for name in theirs.column_names]
        yield pa.table(ours), theirs.rename_columns(own_names)
