"""Paper 1's figure 4: each selector's cosine similarities, the documents ordered by category."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from PIL import Image

from amscluster.report.figures.canvas import MARGIN, WIDTH, Canvas, shortened
from amscluster.report.figures.study import READS_LABELS
from amscluster.report.palette import ACCENT, CAUTION, INK, MUTED

_BLUES = LinearSegmentedColormap.from_list("blues", ["#ffffff", "#a9c8e6", ACCENT, "#0d2340"], 32)
_NAME_LETTERS = 11
_PIXELS = 200  # of a matrix's side; finer noise would only swell the files


def similarity_figure(
    canvas: Canvas,
    similarities: Mapping[str, np.ndarray],
    groups: Sequence[tuple[str, int]],
    reads_labels: Mapping[str, bool],
) -> None:
    selectors = sorted(similarities, key=reads_labels.__getitem__)
    left, gap, head = 0.8, 0.1, 0.17
    side = (WIDTH - left - MARGIN - gap) / 2
    pitch = head + side + 0.06
    bottom = canvas.begin(math.ceil(len(selectors) / 2) * pitch + 0.46)
    edges = np.cumsum([0, *(count for _, count in groups)])
    edges = edges / max(edges[-1], 1)
    for place, selector in enumerate(selectors):
        row, column = divmod(place, 2)
        x, y = left + column * (side + gap), MARGIN + head + row * pitch
        reads = reads_labels[selector]
        canvas.write(x, y - 0.05, selector + "†" * reads, color=CAUTION if reads else INK)
        ceiling = _matrix(canvas.panel(x, y, side, side), similarities[selector], edges)
        canvas.write(x + side, y - 0.05, f"s = {ceiling:g}", size=7, ha="right")
        if not column:
            _name_groups(canvas, x, y + side * edges, groups)
        bottom = y + side
    _paste(canvas.panel(left + 0.1, bottom + 0.12, 0.6, 0.08), np.linspace(0, 1, 32)[None])
    canvas.write(left, bottom + 0.2, "0", size=7)
    canvas.write(
        left + 0.75, bottom + 0.2, canvas.say("≥ s   cosine similarity", "≥ s   余弦相似度"), size=7
    )
    if any(reads_labels.values()):
        canvas.write(left, bottom + 0.4, canvas.say(*READS_LABELS), size=7, color=CAUTION)


def _matrix(axes: Axes, matrix: np.ndarray, edges: np.ndarray) -> float:
    """Draw to a ceiling of its own, and return that: selectors differ tenfold in similarity."""
    pairs = matrix[~np.eye(len(matrix), dtype=bool)]
    pairs = pairs[pairs > 0]
    ceiling = float(f"{np.quantile(pairs, 0.95):.2g}") if len(pairs) else 1.0
    shades = Image.fromarray(np.clip(matrix / ceiling, 0, 1).astype(np.float32))
    _paste(axes, np.asarray(shades.resize((_PIXELS, _PIXELS), Image.Resampling.BOX)))
    frames = [[(a, a), (a, b), (b, b), (b, a), (a, a)] for a, b in [(0, 1), *pairwise(edges)]]
    axes.add_collection(LineCollection(frames, colors=MUTED, linewidths=0.4, clip_on=False))
    return ceiling


def _paste(axes: Axes, shades: np.ndarray) -> None:
    colours = _BLUES(shades, bytes=True)
    axes.imshow(colours, extent=(0, 1, 1, 0), aspect="auto", interpolation="none")
    axes.set_axis_off()


def _name_groups(
    canvas: Canvas, x: float, edges: np.ndarray, groups: Sequence[tuple[str, int]]
) -> None:
    """From the largest, those for which there is room."""
    written: list[float] = []
    for at in sorted(range(len(groups)), key=lambda at: -groups[at][1]):
        middle = (edges[at] + edges[at + 1]) / 2
        if all(abs(middle - other) > 0.105 for other in written):
            written.append(middle)
            name = shortened(groups[at][0], _NAME_LETTERS)
            canvas.write(x - 0.04, middle, name, size=7, ha="right", va="center")
