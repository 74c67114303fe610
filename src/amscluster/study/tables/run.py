"""Clustering a file of numbers, or assigning one by a saved model, and writing the results."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.cluster.k_choice import KChoice, choose_k
from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.swarm import swarm_kmeans
from amscluster.corpus.numbers.columns import RESULT_COLUMNS
from amscluster.corpus.numbers.options import TableOptions
from amscluster.corpus.numbers.read import NumberTable, read_number_table
from amscluster.study.tables.model import ColumnScale, TableModel
from amscluster.study.tables.names import name_clusters
from amscluster.study.tables.options import FitOptions
from amscluster.study.tables.report import write_table_report
from amscluster.study.tables.result import TableResult
from amscluster.util.arrays import beside
from amscluster.util.errors import InputError
from amscluster.util.out_folder import check_output_folder, output_folder
from amscluster.util.parquet_files import write_parquet
from amscluster.util.spreadsheet import write_csv

MAX_CLUSTERS = 1000
SWARM_ROWS = 20_000  # above this the swarm searches a sample, and k-means finishes on all


def cluster_table(
    input: Path, out: Path, reading: TableOptions, fitting: FitOptions
) -> TableResult:
    """Fill `out` with the assignments, clusters.csv, the model and the report."""
    check_output_folder(out, inputs=[input])
    data = read_number_table(input, reading)
    usable = _usable(data, reading, input)
    try:
        model, choice = fit_table(data.values[usable], data.features, fitting)
    except InputError as error:
        raise InputError(f"Cannot cluster {input}: {error}") from error
    model = replace(model, units=data.units)
    result = _assign(input, data, usable, model, choice)
    with output_folder(out, inputs=[input]) as folder:
        _write(result, folder)
        model.save(folder / "model")
    return result


def predict_table(model_folder: Path, input: Path, out: Path, reading: TableOptions) -> TableResult:
    """Assign new rows, which need the model's columns in any order, to its clusters."""
    check_output_folder(out, inputs=[input, model_folder])
    model = TableModel.load(model_folder)
    data = read_number_table(
        input, replace(reading, columns=tuple(model.features)), drop_constant=False
    )
    model.check_units(data.features, data.units, input)
    result = _assign(input, data, _usable(data, reading, input), model, None)
    result = replace(result, is_predicted=True)
    with output_folder(out, inputs=[input, model_folder]) as folder:
        _write(result, folder)
    return result


def _usable(data: NumberTable, reading: TableOptions, path: Path) -> np.ndarray:
    missing = np.isnan(data.values)
    usable = ~(missing.any(axis=1) if reading.missing == "skip" else missing.all(axis=1))
    if not usable.any():
        emptiest = data.features[missing.sum(axis=0).argmax()]
        raise InputError(
            f"Every row of {path} has a missing value, most often in {emptiest!r}. "
            "Use --missing fill, or --exclude that column."
        )
    return usable


def _assign(
    path: Path, data: NumberTable, usable: np.ndarray, model: TableModel, choice: KChoice | None
) -> TableResult:
    points = model.scaling.apply(data.values[usable])
    clusters, confidence = np.full(len(usable), -1), np.zeros(len(usable))
    clusters[usable], confidence[usable] = model.assign(points)
    return TableResult(path.name, data, model, choice, points, clusters, confidence)


def _write(result: TableResult, folder: Path) -> None:
    assignments = _assignments(result)
    write_parquet(assignments, folder / "assignments.parquet")
    write_csv(assignments, folder / "assignments.csv")
    write_csv(_clusters(result), folder / "clusters.csv")
    write_table_report(result, folder / "report.html")


def _assignments(result: TableResult) -> pa.Table:
    data, clusters = result.data, result.clusters
    columns = dict(zip(data.table.column_names, data.table.columns, strict=True))
    for name, values in zip(data.features, data.values.T, strict=True):
        if columns[name].type == pa.large_string():  # read as text: store the numbers
            columns[name] = pa.array(values, from_pandas=True)  # NaN is null
    names = pa.array(result.model.names, pa.large_string()).take(
        pa.array(clusters, mask=clusters < 0)
    )
    ours = {
        "id": data.ids,
        **dict(zip(RESULT_COLUMNS, (clusters, result.confidence, names), strict=True)),
    }
    if data.id_column == "id":
        del columns["id"]
    return beside(pa.table(ours), pa.table(columns))


def _clusters(result: TableResult) -> pa.Table:
    means, sizes = result.centres()
    columns = [np.arange(len(sizes)), result.model.names, sizes, *means.T]
    names = ["cluster", "name", "size", *(f"mean_{name}" for name in result.model.features)]
    return pa.table([pa.array(each, from_pandas=True) for each in columns], names)


def fit_table(
    values: np.ndarray, features: list[str], options: FitOptions
) -> tuple[TableModel, KChoice | None]:
    """Clusters are numbered from the largest, and do not depend on the order of the rows."""
    # As bytes, rows sort in one pass instead of one for each column; adding 0 makes -0.0 into 0.0.
    rows = np.ascontiguousarray(values + 0.0).view(f"V{values[0].nbytes}")
    values = np.sort(rows, axis=0).view(values.dtype)
    scaling = ColumnScale.fit(values, options.scale)
    points = scaling.apply(values)
    k, choice = options.n_clusters, None
    if max(k or 0, options.k_max or 0) > MAX_CLUSTERS or (k is not None and k < 2):
        raise InputError(f"the number of clusters must be from 2 to {MAX_CLUSTERS:,}.")
    distinct = 1 + int((points[1:] != points[:-1]).any(axis=1).sum())
    if distinct < (k or 2):
        raise InputError(
            f"{distinct:,} of its {len(points):,} rows are distinct, too few for {k or 2} "
            "clusters. Add rows, or lower --n-clusters."
        )
    if k is None:
        choice = choose_k(points, options.seed, rule=options.rule, k_max=options.k_max)
        k = choice.k
    rng = np.random.default_rng(options.seed)
    sample = points if len(points) <= SWARM_ROWS else rng.choice(points, SWARM_ROWS, replace=False)
    best = swarm_kmeans(sample, k, "euclidean", options.seed)
    if sample is not points:
        (best,) = kmeans_runs(points, k, "euclidean", [options.seed], init=best.centres)
    sizes = np.bincount(best.labels, minlength=k)
    centres = best.centres[np.lexsort([*best.centres.T[::-1], -sizes])]
    names = name_clusters(centres, points, features, scaling)
    return TableModel(features, scaling, centres, names), choice
