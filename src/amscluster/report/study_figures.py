"""Paper 1's figures 4, 5 and 6. Lengths are in inches."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from amscluster.report.canvas import DPI, new_figure, save_figure
from amscluster.report.palette import ACCENT, CAUTION, CAUTION_WASH, GREY, INK, MUTED, RULE
from amscluster.report.scores import MEASURE_NAMES, Row, ScoreGrid, score

WIDTH = 10.0
MARGIN = 0.25
NAME_WIDTH = 14  # of a category's name, in Latin letters
_METHODS = {"mean": (GREY, "Mean of all runs 所有运行的均值"), "ams": (ACCENT, "AMS")}
_KINDS = {False: (MUTED, "label-free 不用标签"), True: (CAUTION, "reads labels 使用标签")}
_DELIVERED: dict[str, Any] = {"color": INK, "linewidth": 1, "linestyle": (0, (4, 3))}
_BLUES = LinearSegmentedColormap.from_list("blues", ["#ffffff", "#a9c8e6", ACCENT, "#0d2340"], 64)


def similarity_figure(
    similarities: Mapping[str, np.ndarray],
    groups: Sequence[tuple[str, int]],
    reads_labels: Mapping[str, bool],
    path: Path,
) -> None:
    """Figure 4: each selector's cosine similarities, the documents ordered by category."""
    selectors = sorted(similarities, key=reads_labels.__getitem__)
    columns, left, gap, pitch = 3, 1.25, 0.22, 3.5
    side = (WIDTH - left - MARGIN - (columns - 1) * gap) / columns
    rows = math.ceil(len(selectors) / columns)
    figure = _titled(
        0.75 + rows * pitch,
        "Cosine similarity of documents, by term selector  各特征选择方法下的文档余弦相似度",
    )
    for place, selector in enumerate(selectors):
        row, column = divmod(place, columns)
        x, y = left + column * (side + gap), 1.0 + row * pitch
        colour, kind = _KINDS[reads_labels[selector]]
        _write(figure, x, y - 0.1, selector, size=11)
        _write(figure, x + side, y - 0.1, kind, size=8.5, color=colour, ha="right")
        _matrix(figure, x, y, side, similarities[selector])
        _categories(figure, x, y, side, groups, named=column == 0)
    save_figure(figure, path)


def selector_figure(scores: list[Row], path: Path) -> None:
    """Figure 5: AMS beside the mean of its runs for each selector, at the largest T."""
    grid = ScoreGrid(scores)
    size, left, gap, top = grid.sizes[-1], 1.75, 0.35, 1.4
    width, height = (WIDTH - left - gap - MARGIN) / 2, 0.56 * len(grid.selectors)
    title = f"AMS and the mean run, by term selector  各特征选择方法下的 AMS 与均值 (T = {size})"
    figure = _titled(top + height + 0.45, title)
    _legend(figure, grid)
    places = np.arange(len(grid.selectors))
    for place, selector in enumerate(grid.selectors):
        y = top + 0.56 * (place + 0.5)
        colour, kind = _KINDS[grid.reads_labels[selector]]
        _write(figure, MARGIN, y - 0.02, selector, size=11)
        _write(figure, MARGIN, y + 0.16, kind, size=8.5, color=colour)
    for column, measure in enumerate(grid.measures):
        axes = _panel(figure, left + column * (width + gap), top, width, height)
        axes.set_title("  ".join(MEASURE_NAMES[measure]))
        for offset, method in ((-0.17, "ams"), (0.17, "mean")):
            found = [grid.score(selector, size, method, measure) for selector in grid.selectors]
            values, spreads = np.array([(each.value, each.spread) for each in found]).T
            axes.barh(places + offset, np.nan_to_num(values), 0.31, color=_METHODS[method][0])
            axes.hlines(places + offset, values - spreads, values + spreads, INK, linewidth=1)
            # The numbers stand in a column, where no bar or line runs through them.
            for y, value in zip(places + offset, values, strict=True):
                axes.text(
                    *(0.99, y, "–" if math.isnan(value) else f"{value:.3f}"),
                    transform=axes.get_yaxis_transform(),
                    color=ACCENT if method == "ams" else MUTED,
                    size=9,
                    ha="right",
                    va="center",
                )
        free = len(grid.selectors_that(read_labels=False))
        axes.axhspan(free - 0.5, len(places) - 0.5, color=CAUTION_WASH, linewidth=0, zorder=0)
        axes.axvline(score(grid.delivered, measure).value, **_DELIVERED)
        low, high = _range(grid, [size], measure)
        low, high = min(0, 1.05 * low), max(high, 0.01)
        axes.set(xlim=(low, high + 0.16 * (high - low)), ylim=(len(places) - 0.5, -0.5), yticks=[])
        axes.set_xticks([x for x in MaxNLocator(5).tick_values(low, high) if low <= x <= high])
    save_figure(figure, path)


def ensemble_size_figure(scores: list[Row], path: Path) -> None:
    """Figure 6: AMS and the mean of its runs over T, a column of panels for each selector."""
    grid = ScoreGrid(scores)
    count, left, gap, top, height = len(grid.selectors), 0.9, 0.14, 1.55, 1.85
    width = (WIDTH - left - MARGIN - (count - 1) * gap) / count
    title = "AMS and the mean run, by ensemble size  不同集成规模下的 AMS 与均值"
    figure = _titled(top + 2 * height + 0.9, title)
    _legend(figure, grid)
    sizes = np.array(grid.sizes)
    padding = 0.1 * (np.ptp(sizes) or 1)
    for row, measure in enumerate(grid.measures):
        low, high = _range(grid, grid.sizes, measure)
        slack = max(0.08 * (high - low), 0.005)
        low, high = low - slack, high + slack
        ticks = [y for y in MaxNLocator(5).tick_values(low, high) if low <= y <= high]
        y = top + row * (height + 0.22)
        name = "  ".join(MEASURE_NAMES[measure])
        _write(figure, MARGIN, y + height / 2, name, rotation=90, va="center")
        for column, selector in enumerate(grid.selectors):
            x = left + column * (width + gap)
            axes = _panel(figure, x, y, width, height)
            for method, (colour, _) in _METHODS.items():
                found = [grid.score(selector, size, method, measure) for size in grid.sizes]
                values, spreads = np.array([(each.value, each.spread) for each in found]).T
                axes.plot(sizes, values, "o-", color=colour)
                if grid.repeated:
                    axes.vlines(sizes, values - spreads, values + spreads, colour, linewidth=1)
            axes.axhline(score(grid.delivered, measure).value, **_DELIVERED)
            axes.set(xlim=(sizes[0] - padding, sizes[-1] + padding), ylim=(low, high))
            # Ticks are most of a panel's cost, so only the outer panels have them.
            axes.set_xticks(_spaced(grid.sizes, 0.28 / width) if row else [])
            axes.set_yticks([] if column else ticks)
            axes.hlines(ticks, *axes.get_xlim(), RULE, linewidth=0.6, zorder=0)
            axes.spines["left"].set_visible(False)
            if grid.reads_labels[selector]:
                axes.set_facecolor(CAUTION_WASH)
            if not row:
                colour, kind = _KINDS[grid.reads_labels[selector]]
                _write(figure, x, y - 0.28, selector, size=11)
                _write(figure, x, y - 0.1, kind, size=8.5, color=colour)
    label = "T, the number of runs in the ensemble  集成中的运行次数"
    _write(figure, (WIDTH + left) / 2, top + 2 * height + 0.72, label, ha="center", color=MUTED)
    save_figure(figure, path)


def _titled(height: float, title: str) -> Figure:
    figure = new_figure(WIDTH, height)
    _write(figure, MARGIN, 0.42, title, size=13)
    return figure


def _write(figure: Figure, x: float, y: float, text: str, **style: Any) -> None:
    """Write at a distance from the top left corner."""
    figure.text(x / WIDTH, 1 - y / figure.get_figheight(), text, **style)


def _panel(figure: Figure, x: float, y: float, width: float, height: float) -> Axes:
    tall = figure.get_figheight()
    return figure.add_axes((x / WIDTH, 1 - (y + height) / tall, width / WIDTH, height / tall))


def _legend(figure: Figure, grid: ScoreGrid) -> None:
    keys = [
        Line2D([], [], color=colour, linewidth=5, solid_capstyle="butt", label=label)
        for colour, label in reversed(_METHODS.values())
    ]
    if grid.delivered:
        label = "Delivered clustering, label-free 最终聚类（不用标签）"
        keys.append(Line2D([], [], label=label, **_DELIVERED))
    if grid.repeated:
        keys.append(Line2D([], [], color=INK, linewidth=1, label="±1 SD 标准差"))
    corner = (MARGIN / WIDTH, 1 - 0.88 / figure.get_figheight())
    figure.legend(handles=keys, loc=corner, ncols=len(keys), fontsize=9, borderpad=0)


def _range(grid: ScoreGrid, sizes: list[int], measure: str) -> tuple[float, float]:
    """The least and the greatest of what is drawn."""
    found = [score(grid.delivered, measure)] + [
        grid.score(selector, size, method, measure)
        for selector in grid.selectors
        for size in sizes
        for method in _METHODS
    ]
    ends = [each.value + sign * np.nan_to_num(each.spread) for each in found for sign in (-1, 1)]
    known = [float(end) for end in ends if not math.isnan(end)] or [0.0, 1.0]
    return min(known), max(known)


def _spaced(values: list[int], share: float) -> list[int]:
    """Those of the ascending values that lie at least this share of their range apart."""
    kept = values[:1]
    for value in values[1:]:
        if value - kept[-1] >= share * (values[-1] - values[0]):
            kept.append(value)
    return kept


def _matrix(figure: Figure, x: float, y: float, side: float, matrix: np.ndarray) -> None:
    """A matrix with its own colour bar: selectors differ tenfold in their similarities."""
    pairs = matrix[~np.eye(len(matrix), dtype=bool)]
    pairs = pairs[pairs > 0]
    ceiling = float(f"{np.quantile(pairs, 0.95):.2g}") if len(pairs) else 1.0
    pixels = round(side * DPI)
    shades = Image.fromarray(np.clip(matrix / ceiling, 0, 1).astype(np.float32))
    _paste(figure, x, y, np.asarray(shades.resize((pixels, pixels), Image.Resampling.BOX)))
    bar, base = 0.9, y + side + 0.2
    _paste(figure, x + 0.12, base - 0.09, np.tile(np.linspace(0, 1, round(bar * DPI)), (13, 1)))
    _write(figure, x, base, "0", size=8.5, color=MUTED)
    _write(figure, x + bar + 0.18, base, f"≥ {ceiling:g}", size=8.5, color=MUTED)


def _paste(figure: Figure, x: float, y: float, shades: np.ndarray) -> None:
    """Copy shades to the figure pixel for pixel, which spares Matplotlib's resampling."""
    bottom = round((figure.get_figheight() - y) * DPI) - len(shades)
    figure.figimage(_BLUES(shades, bytes=True), round(x * DPI), bottom, origin="upper", zorder=-1)


def _categories(
    figure: Figure, x: float, y: float, side: float, groups: Sequence[tuple[str, int]], named: bool
) -> None:
    """Frame a matrix and its categories' blocks, and name those for which there is room."""
    counts = [count for _, count in groups]
    edges = np.cumsum([0, *counts]) * side / max(sum(counts), 1)
    blocks = [(0, side), *pairwise(edges)]
    outline = np.array([[(a, a), (a, b), (b, b), (b, a), (a, a)] for a, b in blocks])
    outline = outline * (1, -1) + (x, figure.get_figheight() - y)
    figure.add_artist(
        LineCollection(
            list(outline), colors=MUTED, linewidths=0.5, transform=figure.dpi_scale_trans
        )
    )
    written: list[float] = []
    for group in np.argsort(counts, kind="stable")[::-1] if named else ():
        middle = y + (edges[group] + edges[group + 1]) / 2
        if counts[group] and all(abs(middle - other) > 0.14 for other in written):
            written.append(middle)
            name = _shortened(groups[group][0])
            _write(figure, x - 0.08, middle, name, size=9, ha="right", va="center")


def _shortened(name: str) -> str:
    name = " ".join(str(name).split())
    widths = accumulate(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in name)
    fitting = sum(width <= NAME_WIDTH for width in widths)
    return name if fitting == len(name) else name[: fitting - 1] + "…"
