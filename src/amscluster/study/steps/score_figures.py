"""The scores for print: figures 5 and 6, by selector and by ensemble size, and a LaTeX table."""

from pathlib import Path

from amscluster.report.figures.canvas import save_figure
from amscluster.report.figures.latex import scores_table
from amscluster.report.figures.study import ensemble_size_figure, selector_figure
from amscluster.report.scores import ScoreGrid
from amscluster.util.atomic import atomic
from amscluster.util.parquet_files import read_table


def run(
    scores: Path,
    by_selector: Path,
    by_ensemble_size: Path,
    latex: Path,
    figure_language: str = "en",
) -> None:
    grid = ScoreGrid(read_table(scores).to_pylist())
    save_figure(selector_figure, [grid], by_selector, figure_language)
    save_figure(ensemble_size_figure, [grid], by_ensemble_size, figure_language)
    with atomic(latex) as scratch:
        scratch.write_text(scores_table(grid, figure_language), "utf-8")
