"""Topics compared between groups of documents: by outlet, by a short column, or by period."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.dates import parse_date
from amscluster.run.archive import OWN
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.timeline import count_by_topic, days_of, latest_day, usual_span
from amscluster.topics.summary import NO_CLUSTER
from amscluster.util.arrays import as_text, blank_to_null, is_text
from amscluster.util.g_test import share_score
from amscluster.util.spreadsheet import write_csv
from amscluster.util.urls import without_secrets

# A short column has at most so many values, of at most so many characters on average.
_VALUES, _LENGTH = 100, 40
_COLUMNS = 20
_LONGEST = 100  # characters of a value; the rest is cut
_PERIOD_DAYS = 7


@dataclass(frozen=True)
class Grouping:
    """One way to divide a run's documents. Hidden documents are in no group."""

    kind: Literal["source", "column", "period"]
    name: str  # of the user's column, and otherwise the kind
    values: list[str]  # the most common first; of two periods, the earlier
    groups: np.ndarray  # each document's place among the values, or -1


@dataclass(frozen=True)
class Comparison:
    """A grouping's documents by topic. Each array has a row a value and a column a topic."""

    topics: list[int]  # ending with NO_CLUSTER, if any of the documents has no topic
    counts: np.ndarray
    scores: np.ndarray  # the value's share against that of the other values, in standard deviations

    @classmethod
    def of(cls, edited: EditedRun, grouping: Grouping) -> "Comparison":
        topics, has_value = edited.at("topic")["id"].to_pylist(), grouping.groups >= 0
        clusters = edited.placed["cluster"].to_numpy()[has_value]
        table = count_by_topic(grouping.groups[has_value], clusters, topics)
        topics += [NO_CLUSTER] * bool(table[:, NO_CLUSTER].any())
        counts = table[:, topics]
        sizes = counts.sum(axis=1, keepdims=True)
        scores = share_score(counts, sizes, counts.sum(axis=0) - counts, sizes.sum() - sizes)
        return cls(topics, counts, scores)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum(axis=1, keepdims=True)


def find_groupings(edited: EditedRun) -> list[Grouping]:
    """The outlets, the input's short columns, and the two latest periods, as far as it has them."""
    placed, outlets, columns = edited.placed, [], []
    is_hidden = placed["hidden"].to_numpy()
    if placed["source"].null_count < len(placed):
        outlets.append(Grouping("source", "source", *_grouped(placed["source"], is_hidden)))
    for name, column in _few_valued_columns(edited):
        grouping = Grouping("column", name, *_grouped(column, is_hidden))
        if _is_short(grouping) and not any(_repeats_outlets(grouping, each) for each in outlets):
            columns.append(grouping)
    return outlets + columns[:_COLUMNS] + _periods(days_of(placed))


def write_sources(edited: EditedRun, groupings: list[Grouping], folder: Path) -> None:
    """Write sources.csv, if the run has outlets or a short column.

    It has a row for each value and each topic that has documents with it.
    """
    if all(grouping.kind == "period" for grouping in groupings):
        return
    tables = []
    for grouping in groupings:
        compared = Comparison.of(edited, grouping)
        cells = values, topics = compared.counts.nonzero()
        ids, overall = pa.array(compared.topics, pa.int32()).take(topics), compared.counts.sum(0)
        columns = {
            "column": [grouping.name] * len(values),
            "value": pa.array(grouping.values).take(values),
            "cluster": ids,
            "cluster_name": edited.looked_up("topic", "name", ids),
            "documents": compared.counts[cells],
            "share": compared.shares[cells].round(4),
            "overall_share": (overall / overall.sum())[topics].round(4),
            "score": compared.scores[cells].round(2) + 0.0,  # and never -0
        }
        tables.append(pa.table(columns))
    write_csv(pa.concat_tables(tables), folder / "sources.csv")


def _few_valued_columns(edited: EditedRun) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """The input's own columns that have few values, as text. Others are not read to the end."""
    run = edited.run
    weight = OWN + run.archive.index.reading.get("weight_column", "")
    start = next(run.documents(["key"]))
    kept: dict[str, list[pa.Array]] = {
        name: []
        for name in start.column_names
        if name.startswith(OWN) and name != weight and _has_few_values(start[name])
    }
    for table in run.tables(["key", *kept]) if kept else ():
        for name in [*kept]:
            if name not in table.column_names:
                kept[name].append(pa.nulls(len(table), pa.large_string()))
            elif _has_few_values(table[name]):
                kept[name].append(blank_to_null(as_text(table[name])))
            else:
                del kept[name]
    return ((name.removeprefix(OWN), pa.chunked_array(parts)) for name, parts in kept.items())


def _has_few_values(column: pa.ChunkedArray) -> bool:
    tests = is_text, pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean
    if not any(test(column.type) for test in (*tests, pa.types.is_null)):
        return False
    distinct = as_text(column[: 10 * _VALUES]).unique()  # spares hashing a long column of texts
    return len(distinct) <= _VALUES + 1 and len(column.unique()) <= _VALUES + 1


def _grouped(column: pa.ChunkedArray, is_hidden: np.ndarray) -> tuple[list[str], np.ndarray]:
    """A column's values as they may be shown to others, and each document's place among them."""
    coded = pc.if_else(is_hidden, None, column).combine_chunks().dictionary_encode()
    shown = [without_secrets(value)[:_LONGEST] for value in coded.dictionary.to_pylist()]
    values, places = np.unique(np.array(shown, object), return_inverse=True)
    groups = np.append(places, -1)[coded.indices.fill_null(-1).to_numpy()]
    order = np.argsort(-np.bincount(groups + 1, minlength=len(values) + 1)[1:], kind="stable")
    return values[order].tolist(), np.append(order.argsort(), -1)[groups]


def _is_short(grouping: Grouping) -> bool:
    """Whether its values are few, brief and repeated, as a region's are, and are not dates."""
    values, filled = grouping.values, np.count_nonzero(grouping.groups >= 0)
    return (
        1 < len(values) <= min(_VALUES, filled / 2)
        and sum(map(len, values)) <= _LENGTH * len(values)
        and not all(map(parse_date, values[:3]))
    )


def _repeats_outlets(column: Grouping, outlets: Grouping) -> bool:
    """Whether the outlets were read from this column, so that each value names its outlet."""
    values, rows = np.unique(column.groups, return_index=True)
    return all(
        outlet >= 0 and outlets.values[outlet] in " ".join(column.values[value].split())
        for value, outlet in zip(values, outlets.groups[rows], strict=True)
        if value >= 0
    )


def _periods(days: np.ndarray) -> list[Grouping]:
    """The last week of days that have documents, and as many before; or else two halves."""
    dated = days[~np.isnat(days)]
    if not len(dated):
        return []
    distinct = np.unique(dated[(dated >= usual_span(dated)[0]) & (dated <= latest_day(dated))])
    if not (length := min(_PERIOD_DAYS, len(distinct) // 2)):
        return []
    groups, values = np.full(len(days), -1), []
    for place, period in enumerate(distinct[-2 * length :].reshape(2, length)):
        groups[np.isin(days, period)] = place
        values.append(f"{period[0]} – {period[-1]}")
    return [Grouping("period", "period", values, groups)]
