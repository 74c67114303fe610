"""Correcting a run's folder in place, for the command and for any other front end.

Each function changes the folder whole or not at all, and raises InputError for a mistake.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.report.outputs import write_edited
from amscluster.run.edits.edit import Edit, Entry
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.edits.kinds import read_entry
from amscluster.run.folder import changing
from amscluster.run.index import run_folder
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import Overview
from amscluster.run.results.tree_table import HIDDEN, NO_CLUSTER
from amscluster.util.errors import InputError
from amscluster.util.language import worded
from amscluster.util.parquet_files import read_table

_LISTED = 10


@dataclass(frozen=True)
class Shift:
    """Documents that went from one topic to another. HIDDEN stands for out of sight."""

    source: int
    destination: int
    rows: np.ndarray


@dataclass(frozen=True)
class Outcome:
    """What a correction did."""

    overview: Overview  # of the run as it is now
    entries: list[Entry]  # that were added to edits.yaml, or taken from it
    placed: int  # documents that changed topic because the user said where they belong
    shifts: list[Shift]  # of all other documents that changed topic, the largest first
    earlier_names: dict[int, str]  # by topic

    @property
    def others(self) -> int:
        """The number of other documents that moved."""
        return sum(len(shift.rows) for shift in self.shifts)


def correct(
    folder: Path, entries: Sequence[Entry | Edit] = (), moved_input: Path | None = None
) -> Outcome:
    """Add the entries to the folder's edits.yaml, and write its outputs again.

    An entry is as the file has it, such as {"move": ["a", "b"], "to": 3, "learn": True}.
    `moved_input` is where the input of a run that holds no texts is now.
    """
    new = [each if isinstance(each, Edit) else read_entry("edit", each) for each in entries]
    return _changed(run_folder(folder), new, 0, moved_input)


def take_back(folder: Path, count: int = 1) -> Outcome:
    """Delete the last entries of the folder's edits.yaml, and write its outputs again.

    To take back all that `correct` did, `count` is the number of its outcome's `entries`.
    """
    return _changed(run_folder(folder), [], count, None)


def outcome_lines(outcome: Outcome) -> Iterator[str]:
    """Sentences on what moved, and on which topics have other names."""
    now = {each["cluster"]: each["name"] for each in outcome.overview["clusters"]}

    def topic(id: int, names: dict[int, str]) -> str:
        places = {HIDDEN: worded("hidden", "已隐藏"), NO_CLUSTER: worded("no topic", "无主题")}
        return places.get(id) or f"{id} {names.get(id, '')}"

    placed, others = outcome.placed, outcome.others
    if placed:
        yield worded(
            f"{_documents(placed)} went where you said.", f"{placed:,} 篇文档已按您的指定归类。"
        )
    if placed or others:
        yield worded(
            f"{_documents(others, 'other ' * bool(placed))} moved{':' if others else '.'}",
            f"{'另' * bool(placed)}有 {others:,} 篇文档改变了主题{'：' if others else '。'}",
        )
    for shift in outcome.shifts[:_LISTED]:
        count, source = len(shift.rows), topic(shift.source, outcome.earlier_names)
        destination = topic(shift.destination, now)
        yield worded(
            f"  {count:,} from {source} to {destination}",
            f"  {count:,} 篇从“{source}”移到“{destination}”",
        )
    if rest := sum(len(shift.rows) for shift in outcome.shifts[_LISTED:]):
        yield worded(f"  {rest:,} between other topics", f"  {rest:,} 篇在其他主题之间移动")
    for id, name in now.items():
        if (earlier := outcome.earlier_names.get(id, name)) != name:
            yield worded(
                f"Topic {id} is now called {name}; it was {earlier}.",
                f"主题 {id} 现名“{name}”，原名“{earlier}”。",
            )


def shifts_between(was: np.ndarray, now: np.ndarray, among: np.ndarray) -> list[Shift]:
    """How the rows that `among` flags went from the topics in `was` to those in `now`."""
    rows = np.flatnonzero((was != now) & among)
    pairs, which = np.unique(np.stack([was[rows], now[rows]]), axis=1, return_inverse=True)
    shifts = [Shift(a, b, rows[which.ravel() == n]) for n, (a, b) in enumerate(pairs.T.tolist())]
    return sorted(shifts, key=lambda shift: -len(shift.rows))


def _documents(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}document{'s' * (count != 1)}"


def _changed(folder: Path, new: list[Edit], dropped: int, moved_input: Path | None) -> Outcome:
    with changing(folder, moved_input) as opened:
        run = opened.run()
        edits, before = FolderEdits(folder, run, dropped), _assignments(folder, len(run))
        corrected = edits.apply(run, opened.model, opened.staging, new)
        edited = EditedRun.of(run, corrected)
        overview = write_edited(edited, corrected.notes, opened.model, opened.staging)
    entries = [edit.entry() for edit in edits.dropped or corrected.edits[len(edits) :]]
    if before is None:
        return Outcome(overview, entries, 0, [], {})
    was, now = _topics(before), _topics(edited.placed)
    is_own = np.zeros(len(now), bool)
    is_own[[*corrected.moves]] = True
    shifts = shifts_between(was, now, ~is_own)
    named = before.group_by(["cluster", "cluster_name"]).aggregate([]).drop_null()
    names = dict(zip(*named.to_pydict().values(), strict=True))
    return Outcome(overview, entries, int(np.count_nonzero((was != now) & is_own)), shifts, names)


def _assignments(folder: Path, count: int) -> pa.Table | None:
    """The topics as the user last saw them, before any change that was typed into the file."""
    try:
        table = read_table(folder / "assignments.parquet", ["cluster", "cluster_name", "hidden"])
    except (InputError, OSError):  # it is about to be written again
        return None
    return table if len(table) == count else None


def _topics(table: pa.Table) -> np.ndarray:
    # The input may have a column of that name too, but only a document in no topic is hidden.
    topics, is_ours = table["cluster"].to_numpy(), "hidden" in table.column_names
    if is_ours and pa.types.is_boolean(table["hidden"].type):
        return np.where(table["hidden"].fill_null(False).to_numpy() & (topics < 0), HIDDEN, topics)
    return topics
