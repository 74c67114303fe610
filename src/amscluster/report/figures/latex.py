"""The scores at the largest T as a LaTeX table, which needs no package."""

import math

from amscluster.report.scores import (
    K_SOURCES,
    MEASURE_NAMES,
    Score,
    ScoreGrid,
    judged_measures,
    method_name,
)
from amscluster.util.language import LANGUAGES, Words


def scores_table(grid: ScoreGrid, language: str) -> str:
    at, size, columns = LANGUAGES.index(language), grid.sizes[-1], 1 + len(grid.selectors)
    names = [name + (r"$^\dagger$" if grid.reads_labels[name] else "") for name in grid.selectors]
    lines = []
    for measure in judged_measures([grid.any_row]):
        lines += [r"\hline", _line(rf"\textit{{{MEASURE_NAMES[measure][at]}}}", names), r"\hline"]
        for method in grid.methods:
            cells = [
                _cell(
                    grid.score(s, size, method, measure), method in grid.leaders(s, size, measure)
                )
                for s in grid.selectors
            ]
            lines.append(_line(method_name(method)[at], cells))
    return "\n".join(
        [
            *(["% Chinese needs the ctex package."] if language == "zh" else []),
            r"\begin{table*}",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.15}",
            rf"\caption{{{''.join(words[at] for words in _caption(grid)).strip()}}}",
            r"\label{tab:ams-scores}\smallskip",
            rf"\begin{{tabular}}{{l{'c' * (columns - 1)}}}",
            *lines,
            r"\hline",
            r"\end{tabular}",
            "\\end{table*}\n",
        ]
    )


def _line(heading: str, cells: list[str]) -> str:
    return " & ".join([heading, *cells]) + r" \\"


def _cell(found: Score, is_best: bool) -> str:
    value = rf"\mathbf{{{found.value:.3f}}}" if is_best else f"{found.value:.3f}"
    return f"${value}$" if math.isnan(found.spread) else rf"${value}_{{\pm{found.spread:.3f}}}$"


def _caption(grid: ScoreGrid) -> list[Words]:
    size, row = grid.sizes[-1], grid.any_row
    k, source = row["n_clusters"], K_SOURCES[row["n_clusters_from"]]
    sentences = [
        (
            f"AMS and its baselines by term selector, with $T={size}$ runs and $K={k}$ "
            f"{source[0]}. The best of each column is bold. ",
            f"各特征选择方法下 AMS 与各基线的得分（$T={size}$；$K={k}$，{source[1]}）。"
            "每列最优者加粗。",
        )
    ]
    if grid.repeated:
        sentences.append(
            (
                f"Means and standard deviations over {row['repeats']} repeats of k-means. ",
                f"数值为 k-means 重复 {row['repeats']} 次的均值与标准差。",
            )
        )
    if grid.selectors_that(True):
        sentences.append((r"$^\dagger$Terms chosen by the labels. ", r"$^\dagger$用标签选词。"))
    sentences += [
        (f"{twin} keeps the same terms as {first}. ", f"{twin} 与 {first} 所选词项相同。")
        for twin, first in grid.twins.items()
    ]
    return sentences
