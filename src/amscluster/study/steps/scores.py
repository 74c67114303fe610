"""Every method's scores: for each repeat, averaged over them, and tested against AMS's."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
import pyarrow as pa

from amscluster.report.scores import Row
from amscluster.run.model_folder import load_summary
from amscluster.study.classes import Classes
from amscluster.study.grid import Grid
from amscluster.study.judging import MEASURES
from amscluster.study.significance import paired_tests
from amscluster.util.parquet_files import read_table, write_parquet
from amscluster.util.spreadsheet import write_csv

_PLACES = 9
_OF_A_METHOD = {
    "selector": pa.string(),
    "T": pa.int64(),
    "method": pa.string(),
    "uses_labels": pa.bool_(),
    **dict.fromkeys(MEASURES, pa.float64()),
    "metric": pa.string(),
}
_REPEATS = pa.schema(_OF_A_METHOD | {"repeat": pa.int64(), "n_clusters": pa.int64()})
_SCORES = pa.schema(
    {
        **_OF_A_METHOD,
        "repeats": pa.int64(),
        **{f"{name}_std": pa.float64() for name in MEASURES},
        "n_clusters": pa.int64(),
        "n_clusters_from": pa.string(),
        "n_terms": pa.int64(),
        "same_terms_as": pa.string(),
    }
)


def run(
    grid: Path,
    classes: Path,
    output: Path,
    each_repeat: Path,
    significance: Path,
    model: Path | None = None,
    delivered: Path | None = None,
) -> None:
    files = Grid.read(grid)
    rows = [row for file in files.cells for row in json.loads(Path(file).read_bytes())]
    first_with: dict[str, str] = {}
    for row in sorted(rows, key=lambda row: row["uses_labels"]):
        first = first_with.setdefault(row["terms"], row["selector"])
        row["same_terms_as"] = None if first == row["selector"] else first
    repeats: dict[tuple[str, int, str], list[Row]] = defaultdict(list)
    for row in rows:
        earlier = repeats[row["selector"], row["T"], row["method"]]
        earlier.append(_rounded(row) | {"repeat": len(earlier)})
    averaged = [_averaged(each) for each in repeats.values()]
    if model and delivered:
        averaged.append(_averaged([_delivered(model, delivered, classes)]))
    table = pa.Table.from_pylist(averaged, _SCORES)
    write_parquet(table, output)
    write_csv(table, output.with_suffix(".csv"))
    every = [row for each in repeats.values() for row in each]
    write_csv(pa.Table.from_pylist(every, _REPEATS), each_repeat)
    write_csv(paired_tests(repeats), significance)
    files.prune(output.parent)


def _rounded(row: Row) -> Row:
    """So that equal partitions, whose clusters may be summed in another order, score the same."""
    return row | {name: round(row[name], _PLACES) for name in MEASURES if row[name] is not None}


def _averaged(repeats: list[Row]) -> Row:
    commonest = Counter(each["metric"] for each in repeats).most_common(1)[0][0]
    row = repeats[0] | {"repeats": len(repeats), "metric": commonest}
    for name in MEASURES:
        if row[name] is not None:
            values = [each[name] for each in repeats]
            row[name] = round(fmean(values), _PLACES)
            row[f"{name}_std"] = round(stdev(values), _PLACES) if len(values) > 1 else None
    return row


def _delivered(model: Path, assigned: Path, classes: Path) -> Row:
    summary = load_summary(model)
    clusters = read_table(assigned, ["cluster"])["cluster"].to_numpy()
    count = len(np.unique(clusters[clusters >= 0]))
    return {
        "selector": "all_terms",
        "T": summary.n_runs,
        "method": "delivered",
        "uses_labels": False,
        **Classes.read(classes).score(clusters),
        "ss": summary.agreement,
        "silhouette": summary.silhouette if count > 1 else None,
        "metric": summary.metric,
        "n_clusters": count,
        "n_clusters_from": "chosen" if summary.k_curve else "config",
    }
