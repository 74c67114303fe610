"""Paper 1's figures 5 and 6, and the figure of the variants. Markers differ, for grey print."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from amscluster.report.figures.canvas import LINE, MARGIN, WIDTH, Canvas, shortened
from amscluster.report.palette import ACCENT, CAUTION, INK, MUTED, PALETTE, RULE, colour
from amscluster.report.scores import (
    K_SOURCES,
    MEASURE_NAMES,
    Score,
    ScoreGrid,
    method_name,
    score,
)

Style = dict[str, Any]

READS_LABELS = ("† terms chosen by the labels", "† 用标签选词")
_DELIVERED: Style = {"color": INK, "linewidth": 0.7, "linestyle": (0, (4, 3))}
_HOLLOW = ("Hollow: terms chosen by the labels", "空心：用标签选词")
_GAP = 0.14
# AMS, the paper's baseline, and the two that are hardest to beat.
_STYLES: dict[str, Style] = {
    "ams": {"color": ACCENT, "marker": "o", "markersize": 2.8, "zorder": 3},
    "mean": {"color": MUTED, "marker": "x"},
    "strongest": {"color": PALETTE[1], "marker": "s", "markersize": 4.6, "mfc": "none"},
    "consensus": {"color": PALETTE[2], "marker": "D", "markersize": 4.4, "mfc": "none"},
}


def selector_figure(canvas: Canvas, grid: ScoreGrid) -> None:
    """Figure 5: AMS and its baselines for each selector, at the largest T."""
    size, styles = grid.sizes[-1], _STYLES
    notes = [f"T = {size}; {_k(canvas, grid)}", *_notes(canvas, [grid])]
    height = 0.36 * len(grid.selectors)
    top = _begin(canvas, grid, height + 0.45, notes, linestyle="")
    for measure, axes in _bands(canvas, grid, top, height, grid.reads_labels):
        drawn = [score(grid.delivered, measure)]
        for at, (method, style) in enumerate(styles.items()):
            found = [grid.score(selector, size, method, measure) for selector in grid.selectors]
            _dots(axes, np.arange(len(found)) + (at + 1) / (len(styles) + 1), found, style)
            drawn += found
        axes.axvline(drawn[0].value, **_DELIVERED)
        _scale(axes, drawn)


def ensemble_size_figure(canvas: Canvas, grid: ScoreGrid) -> None:
    """Figure 6: the same over T, with a row of panels for each selector."""
    left, gap, pitch, head = 0.4, 0.42, 0.92, 0.18
    width, height = (WIDTH - left - gap - 2 * MARGIN) / 2, pitch * len(grid.selectors)
    top = _begin(canvas, grid, height + 0.42, [_k(canvas, grid), *_notes(canvas, [grid])])
    sizes = np.array(grid.sizes)
    padding = 0.08 * (np.ptp(sizes) or 1)
    for row, selector in enumerate(grid.selectors):
        for column, measure in enumerate(grid.measures):
            x, y = left + column * (width + gap), top + head + row * pitch
            reads = grid.reads_labels[selector]
            title = f"{selector}{'†' * reads}, {canvas.say(*MEASURE_NAMES[measure])}"
            canvas.write(x, y - 0.04, title, color=CAUTION if reads else INK)
            axes = canvas.panel(x, y, width, pitch - head)
            drawn = [score(grid.delivered, measure)]
            for method, style in _STYLES.items():
                found = [grid.score(selector, size, method, measure) for size in grid.sizes]
                values, spreads = _columns(found)
                axes.plot(sizes, values, **style)
                if grid.repeated:
                    axes.vlines(sizes, values - spreads, values + spreads, style["color"], lw=0.5)
                drawn += found
            axes.axhline(drawn[0].value, **_DELIVERED)
            limits, ticks = _range(drawn, 3)
            axes.set(xlim=(sizes[0] - padding, sizes[-1] + padding), ylim=limits, yticks=ticks)
            # Ticks are most of a panel's cost, so only the last row has those of T.
            axes.set_xticks(_spaced(grid.sizes, 0.24) if selector == grid.selectors[-1] else [])
    label = canvas.say("T, the number of runs in the ensemble", "集成中的运行次数 T")
    canvas.write((WIDTH + left) / 2, top + height + 0.32, label, ha="center")


def variants_figure(canvas: Canvas, variants: Mapping[str, ScoreGrid]) -> None:
    """AMS under each variant and selector, at the variant's largest T."""
    grids = list(variants.values())
    styles: list[Style] = [
        {"color": colour(at), "marker": marker}
        for at, marker in zip(range(len(grids)), cycle("os^Dv"))
    ]
    keys = [
        Line2D([], [], ls="", label=f"{shortened(name, 36)} (T = {grid.sizes[-1]})", **style)
        for (name, grid), style in zip(variants.items(), styles, strict=True)
    ]
    selectors = list(dict.fromkeys(selector for grid in grids for selector in grid.selectors))
    notes = [f"AMS; {_k(canvas, grids[0])}", *_notes(canvas, grids, _HOLLOW)]
    height = (0.12 + 0.075 * len(grids)) * max(len(selectors), 2)
    top = canvas.begin(height + 0.45 + LINE * len(notes), keys)
    _write_notes(canvas, notes)
    for measure, axes in _bands(canvas, grids[0], top, height, dict.fromkeys(selectors, False)):
        drawn = []
        for at, (grid, style) in enumerate(zip(grids, styles, strict=True)):
            for reads in (False, True):
                own = grid.selectors_that(reads)
                found = [grid.score(selector, grid.sizes[-1], "ams", measure) for selector in own]
                places = np.array([selectors.index(selector) for selector in own])
                fill = {"markerfacecolor": "white"} if reads else {}
                _dots(axes, places + (at + 1) / (len(grids) + 1), found, style | fill)
                drawn += found
        _scale(axes, drawn)


def _begin(canvas: Canvas, grid: ScoreGrid, height: float, notes: list[str], **line: Any) -> float:
    """The methods' legend above, and the notes below."""
    keys = [
        Line2D([], [], label=canvas.say(*method_name(method)), **style, **line)
        for method, style in _STYLES.items()
    ]
    if row := grid.delivered:
        source = canvas.say(*K_SOURCES[row["n_clusters_from"]])
        k = f"K = {row['n_clusters']}"
        label = canvas.say(f"Delivered clustering ({k}, {source})", f"最终聚类（{k}，{source}）")
        keys.append(Line2D([], [], label=label, **_DELIVERED))
    top = canvas.begin(height + LINE * len(notes), keys)
    _write_notes(canvas, notes)
    return top


def _k(canvas: Canvas, grid: ScoreGrid) -> str:
    k, (english, chinese) = grid.any_row["n_clusters"], K_SOURCES[grid.any_row["n_clusters_from"]]
    return canvas.say(f"K = {k}, {english}", f"K = {k}，{chinese}")


def _notes(
    canvas: Canvas, grids: Sequence[ScoreGrid], marks: tuple[str, str] = READS_LABELS
) -> list[str]:
    notes = [canvas.say(*marks)] if any(grid.selectors_that(True) for grid in grids) else []
    if any(grid.repeated for grid in grids):
        notes.append(canvas.say("Whiskers: ±1 SD over repeats", "误差线：多次重复的 ±1 标准差"))
    return notes


def _write_notes(canvas: Canvas, notes: list[str]) -> None:
    for at, note in enumerate(reversed(notes)):
        canvas.write(MARGIN, canvas.figure.get_figheight() - MARGIN - LINE * at, note, size=7)


def _bands(
    canvas: Canvas, grid: ScoreGrid, top: float, height: float, marked: Mapping[str, bool]
) -> list[tuple[str, Axes]]:
    """A panel for each measure, with a band for each selector; the marked ones come last."""
    left, count = 0.46, len(marked)
    width = (WIDTH - left - _GAP - 2 * MARGIN) / 2
    for place, selector in enumerate(sorted(marked, key=marked.__getitem__)):
        y, ink = top + 0.04 + height * (place + 0.5) / count, CAUTION if marked[selector] else INK
        canvas.write(MARGIN, y, selector + "†" * marked[selector], color=ink, va="center")
    panels = []
    for column, measure in enumerate(grid.measures):
        x = left + column * (width + _GAP)
        axes = canvas.panel(x, top + 0.04, width, height)
        for edge in range(count):
            axes.axhline(edge, color=RULE, linewidth=0.5, clip_on=False)
        axes.set(ylim=(count, 0), yticks=[])
        name = canvas.say(*MEASURE_NAMES[measure])
        canvas.write(x + width / 2, top + height + 0.35, name, ha="center")
        panels.append((measure, axes))
    return panels


def _dots(axes: Axes, places: np.ndarray, found: list[Score], style: Style) -> None:
    values, spreads = _columns(found)
    axes.plot(values, places, linestyle="", **style)
    if np.isfinite(spreads).any():
        axes.hlines(places, values - spreads, values + spreads, style["color"], lw=0.6, zorder=1)


def _scale(axes: Axes, drawn: list[Score]) -> None:
    limits, ticks = _range(drawn, 4)
    axes.set(xlim=limits, xticks=ticks)
    axes.grid(axis="x")


def _columns(found: Iterable[Score]) -> np.ndarray:
    return np.array([(each.value, each.spread) for each in found]).reshape(-1, 2).T


def _range(drawn: list[Score], steps: int) -> tuple[tuple[float, float], list[float]]:
    """An axis's limits and ticks."""
    ends = [each.value + sign * np.nan_to_num(each.spread) for each in drawn for sign in (-1, 1)]
    known = [float(end) for end in ends if not math.isnan(end)] or [0.0, 1.0]
    slack = max(0.1 * (max(known) - min(known)), 0.006)
    low, high = min(known) - slack, max(known) + slack
    ticks = MaxNLocator(steps, steps=[1, 2, 4, 5, 10]).tick_values(low, high)
    return (low, high), [tick for tick in ticks if low <= tick <= high]


def _spaced(values: list[int], share: float) -> list[int]:
    """Those of the ascending values that lie at least this share of their range apart."""
    kept = values[:1]
    for value in values[1:]:
        if value - kept[-1] >= share * (values[-1] - values[0]):
            kept.append(value)
    return kept
