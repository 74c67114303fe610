"""What is rising: the latest days against what the past and those days' volume predict."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from amscluster.cluster.groups import membership
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.timeline import days_of, usual_span
from amscluster.stories.signature import as_rows
from amscluster.stories.vectors import Vectors
from amscluster.topics.summary import COLUMN_OF
from amscluster.util.norms import row_squares

RISING = 3.0  # the score from which something counts as rising
_ENOUGH = 100  # documents in the latest period, which is a day if it can be and a week at most
_WEEK = 7
_PAST_DAYS, _PAST_DOCUMENTS = 90, 200  # the past is at least so long, and so full
_FEW_PERIODS = 3
_LEAST_EXPECTED = 0.5
_COMPARED, _ALIKE = 5000, 0.7
_SLIPS, _SLIP_SHARE, _THIN = 2, 0.005, 0.15


@dataclass(frozen=True)
class Trends:
    first: str  # the latest period's ISO dates
    last: str
    table: pa.Table  # every topic, and the subtopics and stories that rise; the highest score first


def find_trends(edited: EditedRun) -> Trends | None:
    """None without documents of two different days."""
    placed = edited.placed
    days = days_of(placed)
    dated = np.flatnonzero(~np.isnat(days))
    if not len(dated):
        return None
    last = _latest(days[dated])
    ages = (last - days[dated]).astype(np.int64)
    ordered = np.sort(ages[ages >= 0])
    if not ordered[-1]:
        return None
    span = np.quantile(ordered, 0.95) + 1
    length = int(min(ordered[:_ENOUGH][-1] + 1, _WEEK, max(span // 3, 1)))
    reach = max(length + _PAST_DAYS - 1, ordered[ordered >= length][:_PAST_DOCUMENTS][-1])
    within = (ages >= 0) & (ages <= reach)
    rows, periods = dated[within], np.unique(ages[within] // length, return_inverse=True)[1]
    is_report = placed["original"].to_numpy()[rows] == rows
    tables = []
    for level, column in COLUMN_OF.items():
        nodes = _nodes(edited, level)
        ids, wanted = placed[column].to_numpy()[rows], nodes["id"].to_numpy()
        (recent, before), (reports, earlier) = (
            _counts(ids[among], periods[among], wanted) for among in (slice(None), is_report)
        )
        sizes = np.bincount(periods[is_report] > 0, minlength=2)
        score = _score(reports, earlier, sizes)
        if level == "story":
            rising = np.flatnonzero(score >= RISING)
            window = rows[is_report], ids[is_report], periods[is_report] > 0
            alike = _forerunners(edited, wanted[rising], *window)
            before[rising], earlier[rising] = before[rising] + alike, earlier[rising] + alike
            score = _score(reports, earlier, sizes)
        else:
            score /= _swing(ids[is_report], periods[is_report], wanted)
        expected = before * np.count_nonzero(periods == 0) / np.count_nonzero(periods)
        columns = {
            "recent": recent.astype(int),
            "expected": expected.round(1),
            "score": score.round(2),
        }
        for name, values in (columns | {"rising": score >= RISING}).items():
            nodes = nodes.append_column(name, pa.array(values))
        tables.append(nodes if level == "topic" else nodes.filter(nodes["rising"]))
    table = pa.concat_tables(tables).sort_by([("score", "descending")])
    return Trends(str(last - (length - 1)), str(last), table)


def _nodes(edited: EditedRun, level: str) -> pa.Table:
    nodes = edited.at(level)
    if level == "subtopic":  # a topic's only one would say the same again
        parents = nodes["parent"].to_numpy().astype(int)
        nodes = nodes.filter(np.bincount(parents)[parents] > 1)
    return nodes.select(["level", "id", "name"])


def _latest(days: np.ndarray) -> np.datetime64:
    """The last day, but for a few documents that come when far more would, and may be slips."""
    start, end = usual_span(days)
    distinct, counts = np.unique(days[(days >= start) & (days <= end)], return_counts=True)
    totals = np.concatenate([[0], counts.cumsum()])
    weeks = totals[1:] - totals[distinct.searchsorted(distinct - _WEEK, "right")]
    rates = weeks / np.minimum((distinct - start).astype(int) + 1, _WEEK)
    later, due = totals[-1] - totals[1:], rates * (end - distinct).astype(int)
    is_last = (later <= np.maximum(_SLIPS, _SLIP_SHARE * weeks)) & (later <= _THIN * due)
    return distinct[is_last.argmax()]


def _counts(ids: np.ndarray, periods: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """In the latest period, and before it."""
    width = wanted.max(initial=0) + 2
    return [np.bincount(ids + 1, at, width)[wanted + 1] for at in (periods == 0, periods > 0)]


def _score(recent: np.ndarray, past: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The difference of two rates, in standard deviations: a short past is uncertain too."""
    sizes = np.maximum(totals, 1)[:, None]
    seen = np.stack([recent, np.clip(past, min(1, _LEAST_EXPECTED / sizes[0, 0]) * sizes[1], None)])
    shared = seen.sum(axis=0) / sizes.sum()
    deviance = 2 * (_gain(seen, sizes * shared) + _gain(sizes - seen, sizes * (1 - shared)))
    return np.sign(seen[0] / sizes[0] - seen[1] / sizes[1]) * np.sqrt(np.maximum(deviance, 0))


def _forerunners(
    edited: EditedRun,
    stories: np.ndarray,
    rows: np.ndarray,
    ids: np.ndarray,
    is_past: np.ndarray,
) -> np.ndarray:
    """How many earlier reports outside each story are as like it as its own are.

    Stories are bounded in time, so whatever is always in the news makes a new one every week.
    """
    if not len(stories) or not is_past.any():
        return np.zeros(len(stories))
    past, own = np.flatnonzero(is_past), np.flatnonzero(np.isin(ids, stories) & ~is_past)
    past = past[np.argsort(edited.placed["hash"].to_numpy()[rows[past]])[:_COMPARED]]
    terms = edited.run.take("assigned", rows[np.concatenate([own, past])], ["terms"])["terms"]
    packed = as_rows(terms, np.uint32)
    vectors, which = Vectors.of(packed, [packed]).rows, stories.searchsorted(ids[own])
    sums, sizes = membership(which) @ vectors[: len(own)], np.bincount(which)
    # The mean likeness of two of a story's reports, and that of each earlier one to them.
    within = (row_squares(sums) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    likeness = (vectors[len(own) :] @ sums.T).tocoo()
    report, story = likeness.coords
    is_alike = likeness.data / sizes[story] >= _ALIKE * within[story]
    found = np.bincount(story, is_alike & (ids[past][report] != stories[story]), len(stories))
    return found * is_past.sum() / len(past)


def _gain(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (seen * np.log(np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9))).sum(axis=0)


def _swing(ids: np.ndarray, periods: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """How many times more than chance each id's share has varied between past periods."""
    table = np.zeros((periods.max(initial=0) + 1, np.append(ids, wanted).max(initial=0) + 2))
    np.add.at(table, (periods, ids + 1), 1)
    table = table[1:][table[1:].any(axis=1)]
    if len(table) <= _FEW_PERIODS:
        return np.ones(len(wanted))
    usual = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    ratios = np.square(table - usual) / np.maximum(usual, 1)
    return np.sqrt(np.maximum(ratios.sum(axis=0) / (len(table) - 1), 1))[wanted + 1]
