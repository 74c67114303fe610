"""Matplotlib figures for one column of a journal, with a Chinese font of their own.

Lengths are in inches from the top left, and margins are set by hand: layout engines draw twice.
"""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text
from pylopdf_fonts_zh_cn import sans_path

from amscluster.report.figures.files import PRINT_FORMATS, translation
from amscluster.report.palette import INK, MUTED, PALETTE, RULE
from amscluster.util.atomic import atomic
from amscluster.util.language import LANGUAGES

DPI = 300
WIDTH = 3.4  # 86 mm
MARGIN = 0.06
LINE = 0.15  # of a legend
_LATIN = "DejaVu Sans"
_STYLE: dict[Any, Any] = {
    "font.family": [_LATIN, "Noto Sans SC"],
    "font.size": 7.5,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a user's category is a dollar sign
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.5,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.8,
    "svg.hashsalt": "amscluster",  # ids that are the same at each run
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": 7 for axis in "xy"},
    **{f"{axis}tick.major.size": 2 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.5 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
}
_SAVING: dict[str, dict[str, Any]] = {
    ".png": {"pil_kwargs": {"compress_level": 2}},
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
}


class Canvas:
    """A figure that grows downwards, in one language."""

    def __init__(self, language: str) -> None:
        _use_style()
        self._language = LANGUAGES.index(language)
        self.figure = Figure(figsize=(WIDTH, 1), dpi=DPI)

    def say(self, *words: str) -> str:
        """The canvas's own, of an English and a Chinese text."""
        return words[self._language]

    def begin(self, height: float, keys: Sequence[Artist] = (), across: int = 1) -> float:
        """Make room for a legend and for `height` below it, and return where that starts."""
        top = MARGIN + LINE * -(-len(keys) // across)
        self.figure.set_figheight(top + height)
        if keys:
            self.figure.legend(
                handles=keys,
                loc="upper left",
                bbox_to_anchor=self._place(MARGIN, MARGIN),
                ncols=across,
                borderpad=0,
                borderaxespad=0,
                labelspacing=0.4,
                columnspacing=1,
                handlelength=1.8,
                handletextpad=0.5,
            )
        return top

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        self.figure.text(*self._place(x, y), text, **style)

    def panel(self, x: float, y: float, width: float, height: float) -> Axes:
        size = width / WIDTH, height / self.figure.get_figheight()
        return self.figure.add_axes((*self._place(x, y + height), *size))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x / WIDTH, 1 - y / self.figure.get_figheight()


def save_figure(draw: Callable[..., None], data: Sequence[Any], png: Path, language: str) -> None:
    """Write what `draw(canvas, *data)` draws in every format, and once in the other language."""
    for each in LANGUAGES:
        canvas = Canvas(each)
        draw(canvas, *data)
        printed = [png, *map(png.with_suffix, PRINT_FORMATS)]
        for path in printed if each == language else [translation(png)]:
            _save(canvas.figure, path)


def shortened(name: str, letters: int) -> str:
    """A user's text on one line of about this many Latin letters."""
    name = " ".join(str(name).split())
    widths = accumulate(_width(each) for each in name)
    fitting = sum(width <= letters for width in widths)
    return name if fitting == len(name) else name[: fitting - 1] + "…"


def _width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@%":
        return 1.7
    return 1.25 if letter.isupper() else 1


def _save(figure: Figure, path: Path) -> None:
    # Publishers ask for TrueType, but the Chinese font has other outlines, which need Type 3.
    is_true_type = path.suffix == ".pdf" and _is_latin(figure)
    with matplotlib.rc_context({"pdf.fonttype": 42 if is_true_type else 3}), atomic(path) as file:
        figure.savefig(file, **_SAVING[path.suffix])


def _is_latin(figure: Figure) -> bool:
    font = get_font(findfont(_LATIN))
    letters = {letter for text in figure.findobj(Text) for letter in text.get_text()} - {"\n"}
    return all(font.get_char_index(ord(letter)) for letter in letters)


@cache
def _use_style() -> None:
    fontManager.addfont(sans_path())
    matplotlib.rcdefaults()  # whatever a matplotlibrc says
    matplotlib.rcParams.update(_STYLE)
