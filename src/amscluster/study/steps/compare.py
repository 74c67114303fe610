"""The scores of every variant in one table and one figure."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.report.figures.canvas import save_figure
from amscluster.report.figures.study import variants_figure
from amscluster.report.scores import variant_grids
from amscluster.util.parquet_files import read_table, write_parquet
from amscluster.util.spreadsheet import write_csv


def run(
    variants: list[str], scores: list[Path], output: Path, figure: Path, figure_language: str = "en"
) -> None:
    tables = []
    for name, path in zip(variants, scores, strict=True):
        table = read_table(path)
        table = table.filter(pc.not_equal(table["method"], "delivered"))  # no variant changes it
        tables.append(table.add_column(0, "variant", pa.repeat(name, len(table))))
    table = pa.concat_tables(tables)
    write_parquet(table, output)
    write_csv(table, output.with_suffix(".csv"))
    save_figure(variants_figure, [variant_grids(table.to_pylist())], figure, figure_language)
