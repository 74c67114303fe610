"""What is rising: the latest days against what the past and those days' volume predict."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa

from amscluster.cluster.groups import membership
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.timeline import days_of, latest_day
from amscluster.stories.signature import as_rows
from amscluster.stories.vectors import Vectors
from amscluster.topics.summary import COLUMN_OF
from amscluster.util.g_test import share_score
from amscluster.util.norms import row_squares

RISING = 3.0  # the score from which something counts as rising
_ENOUGH = 100  # documents in the latest period, which is a day if it can be and a week at most
_WEEK = 7
_PAST_DAYS, _PAST_DOCUMENTS = 90, 200  # the past is at least so long, and so full
_FEW_PERIODS = 3
_LEAST_EXPECTED = 0.5
_COMPARED, _ALIKE = 5000, 0.7
_HEAVIEST = 4  # by its weight, a report counts for at most so many usual ones, or for that part


@dataclass(frozen=True)
class Trends:
    first: str  # the latest period's ISO dates
    last: str
    table: pa.Table  # every topic, and the subtopics and stories that rise; the highest score first

    def rows(self, edited: EditedRun, level: str, id: int) -> np.ndarray:
        """The latest period's documents in a topic, subtopic or story."""
        days = days_of(edited.placed)
        is_recent = (days >= np.datetime64(self.first)) & (days <= np.datetime64(self.last))
        return np.flatnonzero(is_recent & (edited.placed[COLUMN_OF[level]].to_numpy() == id))


def find_trends(edited: EditedRun, until: date | None = None, at_least: int = 1) -> Trends | None:
    """The trends of `at_least` so many days up to `until`, which is by default the latest day.

    None without documents of two different days.
    """
    placed = edited.placed
    days = days_of(placed)
    dated = np.flatnonzero(~np.isnat(days))
    if not len(dated):
        return None
    last = np.datetime64(until) if until else latest_day(days[dated])
    ages = (last - days[dated]).astype(np.int64)
    ordered = np.sort(ages[ages >= 0])
    if ordered.max(initial=0) < at_least:
        return None
    span = np.quantile(ordered, 0.95) + 1
    # The period leaves two thirds of the days to the past, and half of the documents.
    longest = max(min(span // 3, ordered[len(ordered) // 2]), 1)
    length = max(int(min(ordered[:_ENOUGH][-1] + 1, _WEEK, longest)), at_least)
    reach = max(length + _PAST_DAYS - 1, ordered[ordered >= length][:_PAST_DOCUMENTS][-1])
    within = (ages >= 0) & (ages <= reach)
    rows, periods = dated[within], np.unique(ages[within] // length, return_inverse=True)[1]
    is_report = placed["original"].to_numpy()[rows] == rows
    sizes = np.bincount(periods[is_report] > 0, minlength=2)
    weights = placed["weight"].to_numpy()[rows]
    is_weighted = bool(np.isfinite(weights[periods == 0]).any())
    # Something rises by its number of reports or by their weights, so a weight hides no surge.
    worths = [is_report * 1.0]
    if is_weighted:
        worths.append(_worth(weights, placed["original"].to_numpy()[rows], periods, is_report))
    # A few stale items in a feed say nothing of what is usual.
    has_past = sizes[1] >= min(sizes[0] / 2, _PAST_DOCUMENTS)
    tables = []
    for level, column in COLUMN_OF.items():
        nodes = _nodes(edited, level)
        ids, wanted = placed[column].to_numpy()[rows], nodes["id"].to_numpy()
        recent, before = _counts(ids, periods, wanted, 1)
        alike = np.zeros(len(nodes))
        scores = np.array([_score(ids, periods, wanted, worth, alike) for worth in worths])
        is_new = (nodes["added"].to_numpy() > 0) | (level == "story")
        new = np.flatnonzero((scores.max(axis=0) >= RISING) & is_new & has_past)
        window = rows[is_report], ids[is_report], periods[is_report] > 0
        alike[new] = _forerunners(edited, wanted[new], *window)
        before = before + alike
        scores = np.array([_score(ids, periods, wanted, worth, alike) for worth in worths])
        if level != "story":
            scores /= [_swing(ids, periods, wanted, worth) for worth in worths]
        score = scores.max(axis=0) if has_past else np.zeros(len(nodes))
        nodes = nodes.drop_columns("added")
        expected = before * np.count_nonzero(periods == 0) / np.count_nonzero(periods)
        columns = {
            "recent": recent.astype(int),
            "expected": expected.round(1),
            "score": score.round(2),
        }
        columns["rising"] = score >= RISING
        if is_weighted:
            known = np.where(np.isfinite(weights), weights, 0)
            columns["weight"] = _counts(ids, periods, wanted, known)[0].round(2)
        for name, values in columns.items():
            nodes = nodes.append_column(name, pa.array(values))
        tables.append(nodes if level == "topic" else nodes.filter(nodes["rising"]))
    table = pa.concat_tables(tables).sort_by([("score", "descending")])
    return Trends(str(last - (length - 1)), str(last), table)


def _nodes(edited: EditedRun, level: str) -> pa.Table:
    nodes = edited.at(level)
    if level == "subtopic":  # a topic's only one would say the same again
        parents = nodes["parent"].to_numpy().astype(int)
        nodes = nodes.filter(np.bincount(parents)[parents] > 1)
    return nodes.select(["level", "id", "name", "added"])


def _worth(
    weights: np.ndarray, originals: np.ndarray, periods: np.ndarray, is_report: np.ndarray
) -> np.ndarray:
    """How much each document counts, by the weight column. A reprint adds to its original.

    A report counts by the square root of its weight over its period's median, since the counts
    of recent posts have had less time to grow. That is bounded, so one viral post cannot carry a
    topic or sink the others. One with no weight counts as usual.
    """
    is_known = np.isfinite(weights)
    families = np.unique(originals.astype(np.int64) << 32 | periods, return_inverse=True)[1]
    summed = np.bincount(families, np.where(is_known, weights, 0).clip(0, 1e18))[families]
    logs, worth = np.log1p(summed), is_report * 1.0
    for period in np.unique(periods[is_known & is_report]):
        own = is_known & is_report & (periods == period)
        worth[own] = np.exp((logs[own] - np.median(logs[own])) / 2).clip(1 / _HEAVIEST, _HEAVIEST)
        # Uneven counts vary more by chance, so they add up to Kish's effective sample size.
        reports = worth[periods == period]
        worth[periods == period] *= reports.sum() / np.square(reports).sum()
    return worth


def _counts(
    ids: np.ndarray, periods: np.ndarray, wanted: np.ndarray, worth: np.ndarray | int
) -> list[np.ndarray]:
    """The sums of `worth` for each wanted id: in the latest period, and before it."""
    width = wanted.max(initial=0) + 2
    parts = periods == 0, periods > 0
    return [np.bincount(ids + 1, part * worth, width)[wanted + 1] for part in parts]


def _score(
    ids: np.ndarray, periods: np.ndarray, wanted: np.ndarray, worth: np.ndarray, alike: np.ndarray
) -> np.ndarray:
    """The difference of two rates, in standard deviations: a short past is uncertain too.

    `alike` has the number of further reports, of usual worth, that count as each id's past.
    """
    recent, past = _counts(ids, periods, wanted, worth)
    now, before = np.maximum(np.bincount(periods > 0, worth, 2), 1)
    past = past + alike * before / max(np.count_nonzero(worth[periods > 0]), 1)
    least = min(1, _LEAST_EXPECTED / now) * before
    return share_score(recent, now, np.maximum(past, least), before)


def _forerunners(
    edited: EditedRun, nodes: np.ndarray, rows: np.ndarray, ids: np.ndarray, is_past: np.ndarray
) -> np.ndarray:
    """How many earlier reports outside each of some stories or topics are as like it as its own.

    Stories are bounded in time, so whatever is always in the news makes a new one every week.
    And when an update makes a topic, the earlier reports on its subject stay where they were.
    """
    if not len(nodes) or not is_past.any():
        return np.zeros(len(nodes))
    past, own = np.flatnonzero(is_past), np.flatnonzero(np.isin(ids, nodes) & ~is_past)
    past = past[np.argsort(edited.placed["hash"].to_numpy()[rows[past]])[:_COMPARED]]
    terms = edited.run.take("assigned", rows[np.concatenate([own, past])], ["terms"])["terms"]
    packed, order = as_rows(terms, np.uint32), nodes.argsort()
    vectors, which = Vectors.of(packed, [packed]).rows, order[nodes[order].searchsorted(ids[own])]
    sums, sizes = membership(which) @ vectors[: len(own)], np.bincount(which)
    # The mean likeness of two of a node's reports, and that of each earlier one to them.
    within = (row_squares(sums) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    likeness = (vectors[len(own) :] @ sums.T).tocoo()
    report, node = likeness.coords
    is_alike = likeness.data / sizes[node] >= _ALIKE * within[node]
    found = np.bincount(node, is_alike & (ids[past][report] != nodes[node]), len(nodes))
    return found * is_past.sum() / len(past)


def _swing(
    ids: np.ndarray, periods: np.ndarray, wanted: np.ndarray, worth: np.ndarray
) -> np.ndarray:
    """How many times more than chance each id's share has varied between past periods."""
    table = np.zeros((periods.max(initial=0) + 1, np.append(ids, wanted).max(initial=0) + 2))
    np.add.at(table, (periods, ids + 1), worth)
    table = table[1:][table[1:].any(axis=1)]
    if len(table) <= _FEW_PERIODS:
        return np.ones(len(wanted))
    usual = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    ratios = np.square(table - usual) / np.maximum(usual, 1)
    return np.sqrt(np.maximum(ratios.sum(axis=0) / (len(table) - 1), 1))[wanted + 1]
