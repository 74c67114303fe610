"""The table study's figures: Zhou and Zhao's figures 1 and 2, and convergence."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from amscluster.report.canvas import new_figure, save_figure
from amscluster.report.palette import ACCENT, CAUTION, RULE, colour

Study = dict[str, Any]
_ACROSS = 3
_ROW_INCHES, _HEAD_INCHES, _FOOT_INCHES = 2.9, 0.85, 0.55


def curve_figure(studies: list[Study], rule: str, path: Path) -> None:
    """A rule's curve over K for each table: the mean and the range over the seeds."""
    key = [
        Line2D([], [], color=ACCENT, marker="o", label="mean over seeds; the band is their range"),
        Line2D([], [], color=CAUTION, linestyle="--", lw=1.3, label="peak in the paper"),
        Line2D([], [], color=RULE, lw=7, label="number of classes"),
    ]
    label = {"silhouette": "mean silhouette", "change_rate": "change rate"}[rule]
    figure, panels = _grid(len(studies), key, "K", label)
    for study, axes in zip(studies, panels, strict=True):
        first = int(rule == "change_rate" and len(study["candidates"]) > 1)  # K = 2 has no change
        ks, curves = np.array(study["candidates"])[first:], np.array(study[rule])[:, first:]
        means = curves.mean(axis=0)
        axes.fill_between(ks, curves.min(axis=0), curves.max(axis=0), color=ACCENT, alpha=0.2, lw=0)
        axes.plot(ks, means, color=ACCENT, marker="o", zorder=3)
        for k, style in ((study["true_k"], key[2]), (study["paper_k"][rule], key[1])):
            if k:
                axes.axvline(
                    k, color=style.get_color(), ls=style.get_linestyle(), lw=style.get_linewidth()
                )
        axes.set_title(f"{study['table'][:20]}: peak at K = {ks[means.argmax()]}")
        axes.xaxis.set_major_locator(MaxNLocator(11, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    save_figure(figure, path)


def convergence_figure(studies: list[Study], path: Path) -> None:
    """For each table and K, each optimiser's mean cost by step, above the lowest that any found."""
    cases: dict[str, list[Study]] = {}
    for study in studies:
        for trial in study["trials"]:
            title = f"{study['table'][:20]}, K = {trial['k']} ({trial['k_from']})"
            cases.setdefault(title, []).append(trial)
    names = [trial["optimiser"] for trial in next(iter(cases.values()))]
    key = [Line2D([], [], color=colour(at), label=name) for at, name in enumerate(names)]
    figure, panels = _grid(len(cases), key, "step", "cost above the lowest")
    for (title, trials), axes in zip(cases.items(), panels, strict=True):
        lowest = min(min(trial["cost"]) for trial in trials)
        for at, trial in enumerate(trials):
            steps = max(map(len, trial["history"]))
            padded = [np.pad(each, (0, steps - len(each)), "edge") for each in trial["history"]]
            excess = 100 * (np.mean(padded, axis=0) - lowest) / (lowest or 1)
            axes.plot(excess, color=colour(at), marker="o", markevery=[-1], clip_on=False)
        axes.set_title(title)
        axes.set_yscale("symlog", linthresh=0.1, linscale=0.6)
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    save_figure(figure, path)


def _grid(count: int, key: list[Line2D], across: str, up: str) -> tuple[Figure, list[Axes]]:
    rows = -(-count // _ACROSS)
    height = _HEAD_INCHES + rows * _ROW_INCHES - 0.3
    figure = new_figure(10, height)
    cells = figure.add_gridspec(
        rows,
        _ACROSS,
        left=0.08,
        right=0.98,
        top=1 - _HEAD_INCHES / height,
        bottom=_FOOT_INCHES / height,
        wspace=0.24,
        hspace=0.42,
    )
    figure.legend(handles=key, loc="upper left", ncols=len(key), bbox_to_anchor=(0.02, 1))
    panels = [figure.add_subplot(cells[at]) for at in range(count)]
    for at, axes in enumerate(panels):
        axes.set(xlabel=across, ylabel="" if at % _ACROSS else up)
        axes.grid(axis="y")
    return figure, panels
