"""Cluster a file of numbers, or assign one by a saved model, and write the results."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.cluster.k_choice import KChoice
from amscluster.corpus.numbers.columns import RESULT_COLUMNS
from amscluster.corpus.numbers.options import TableOptions
from amscluster.corpus.numbers.read import NumberTable, read_number_table
from amscluster.study.tables.fit import fit_table
from amscluster.study.tables.model import TableModel
from amscluster.study.tables.options import FitOptions
from amscluster.study.tables.report import write_table_report
from amscluster.study.tables.result import TableResult
from amscluster.util.arrays import beside
from amscluster.util.errors import InputError
from amscluster.util.out_folder import check_output_folder, output_folder
from amscluster.util.parquet_files import write_parquet
from amscluster.util.spreadsheet import write_csv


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
