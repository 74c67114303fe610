"""The table study's figures: Zhou and Zhao's figures 1 and 2, and convergence."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from amscluster.report.figures.canvas import MARGIN, WIDTH, Canvas, shortened
from amscluster.report.palette import ACCENT, CAUTION, RULE, colour

Study = dict[str, Any]
_PITCH, _HEAD, _FOOT = 1.2, 0.2, 0.2
_CURVES = {
    "silhouette": ("Mean silhouette", "平均轮廓系数"),
    "change_rate": ("Change rate", "变化率"),
}


def curve_figure(canvas: Canvas, studies: list[Study], rule: str, peaks: list[int]) -> None:
    """A rule's curve over K for each table: the mean and the range over the seeds."""
    paper: dict[str, Any] = {"color": CAUTION, "linestyle": "--", "linewidth": 1}
    classes: dict[str, Any] = {"color": RULE, "linewidth": 5, "solid_capstyle": "butt"}
    mean = canvas.say("Mean and range over seeds", "各随机种子的均值与范围")
    keys = [Line2D([], [], color=ACCENT, marker="o", label=mean)]
    if any(study["paper_k"][rule] for study in studies):
        keys.append(Line2D([], [], label=canvas.say("Peak in the paper", "论文中的峰值"), **paper))
    if any(study["true_k"] for study in studies):
        keys.append(Line2D([], [], label=canvas.say("Number of classes", "真实类数"), **classes))
    titles = [
        shortened(study["table"], 24) + canvas.say(f": peak at K = {k}", f"：峰值在 K = {k}")
        for study, k in zip(studies, peaks, strict=True)
    ]
    labels = canvas.say("K, the number of clusters", "簇数 K"), canvas.say(*_CURVES[rule])
    for study, axes in zip(studies, _panels(canvas, titles, keys, 1, *labels), strict=True):
        first = int(rule == "change_rate" and len(study["candidates"]) > 1)  # K = 2 has no change
        ks, curves = np.array(study["candidates"])[first:], np.array(study[rule])[:, first:]
        axes.fill_between(ks, curves.min(axis=0), curves.max(axis=0), color=ACCENT, alpha=0.2, lw=0)
        axes.plot(ks, curves.mean(axis=0), color=ACCENT, marker="o", zorder=3)
        for k, style in ((study["true_k"], classes), (study["paper_k"][rule], paper)):
            if k:
                axes.axvline(k, zorder=0.9, **style)
        axes.set_xticks(_inside(MaxNLocator(12, integer=True), *axes.get_xlim()))
        axes.set_yticks(_inside(MaxNLocator(4, steps=[1, 2, 5, 10]), *axes.get_ylim()))


def convergence_figure(canvas: Canvas, studies: list[Study]) -> None:
    """For each table and K, each optimiser's mean cost by step, above the lowest that any found."""
    cases: dict[tuple[str, int], list[Study]] = {}
    for study in studies:
        for trial in study["trials"]:
            cases.setdefault((study["table"], trial["k"]), []).append(trial)
    names = [trial["optimiser"] for trial in next(iter(cases.values()))]
    styles: list[dict[str, Any]] = [
        {"color": colour(at), "marker": marker}
        for at, marker in zip(range(len(names)), cycle("xs^Do"))
    ]
    keys = [Line2D([], [], label=name, **style) for name, style in zip(names, styles, strict=True)]
    titles = [f"{shortened(table, 24)}, K = {k}" for table, k in cases]
    labels = canvas.say("Step", "步数"), canvas.say("Cost above the lowest", "高出最低代价的比例")
    for trials, axes in zip(cases.values(), _panels(canvas, titles, keys, 3, *labels), strict=True):
        lowest = min(min(trial["cost"]) for trial in trials)
        for trial, style in zip(trials, styles, strict=True):
            steps = max(map(len, trial["history"]))
            padded = [np.pad(each, (0, steps - len(each)), "edge") for each in trial["history"]]
            excess = 100 * (np.mean(padded, axis=0) - lowest) / (lowest or 1)
            axes.plot(excess, markevery=[-1], clip_on=False, **style)
        axes.set_yscale("symlog", linthresh=1, linscale=0.8)
        axes.set_ylim(0, max(axes.get_ylim()[1], 1))
        axes.set_yticks([tick for tick in (0, 1, 10, 100, 1000) if tick <= axes.get_ylim()[1]])
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.set_xticks(_inside(MaxNLocator(5, integer=True), *axes.get_xlim()))


def _inside(locator: MaxNLocator, low: float, high: float) -> list[float]:
    """Fixed ticks, which are not worked out again for each format."""
    return [tick for tick in locator.tick_values(low, high) if low <= tick <= high]


def _panels(
    canvas: Canvas, titles: list[str], keys: list[Line2D], key_columns: int, across: str, up: str
) -> list[Axes]:
    left, height = 0.6, len(titles) * _PITCH
    top = canvas.begin(height + 0.18, keys, key_columns)
    canvas.write((WIDTH + left) / 2, top + height + 0.11, across, ha="center")
    canvas.write(MARGIN, top + height / 2, up, rotation=90, va="center")
    panels = []
    for at, title in enumerate(titles):
        y = top + _HEAD + at * _PITCH
        canvas.write(left, y - 0.05, title)
        panels.append(canvas.panel(left, y, WIDTH - left - 2 * MARGIN, _PITCH - _HEAD - _FOOT))
        panels[-1].grid(axis="y")
    return panels
