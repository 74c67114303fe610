import os
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image
from report import samples

from amscluster.report import study_figures
from amscluster.report.canvas import DPI, save_figure

# Matplotlib warns of each glyph that its fonts lack.
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def draw(monkeypatch, tmp_path):
    """Draw and save a figure, check that its text is inside it, and return it with that text."""
    saved = []

    def keep(figure, path):
        save_figure(figure, path)
        saved.append(figure)

    def drawn(function, *arguments):
        function(*arguments, tmp_path / "figure.png")
        figure = saved[-1]
        texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
        for text in texts:
            box = text.get_window_extent()
            assert figure.bbox.count_contains(box.corners()) == 4, text
        return figure, "\n".join(text.get_text() for text in texts)

    monkeypatch.setattr(study_figures, "save_figure", keep)
    return drawn


def test_chinese_renders_with_no_system_font(tmp_path):
    code = """
import sys
from pathlib import Path
from matplotlib.font_manager import fontManager
from amscluster.report.canvas import new_figure, save_figure
assert all("mpl-data" in font.fname for font in fontManager.ttflist)
figure = new_figure(4, 1)
figure.text(0.1, 0.5, "教育 體育 財經 饕餮 $_$ −1")
save_figure(figure, Path(sys.argv[1]))
assert "matplotlib.pyplot" not in sys.modules
"""
    hidden = "import matplotlib.font_manager as m; m.fontManager.ttflist[:] = "
    hidden += "[font for font in m.fontManager.ttflist if 'mpl-data' in font.fname]"
    (tmp_path / "matplotlibrc").write_text("text.usetex: True")
    command = [sys.executable, "-W", "error::UserWarning", "-c", hidden + code, tmp_path / "a.png"]
    subprocess.run(command, check=True, env=os.environ | {"MATPLOTLIBRC": str(tmp_path)})
    assert np.asarray(Image.open(tmp_path / "a.png")).min() < 100


def test_faint_blocks_show_with_the_label_free_selector_first(draw, tmp_path):
    groups = [("體育", 60), ("$_$", 40)]
    matrices = samples.similarities(groups, ["tfidf"])
    matrices = {"chi": np.zeros((100, 100))} | matrices
    reads = {"chi": True, "tfidf": False}
    _, text = draw(study_figures.similarity_figure, matrices, groups, reads)
    assert text.index("tfidf\nlabel-free") < text.index("chi\nreads labels")
    assert "體育\n$_$" in text
    grey = np.asarray(Image.open(tmp_path / "figure.png").convert("L"))
    first_rows = grey[int(1.1 * DPI) : int(2.4 * DPI)]
    within, between = (first_rows[:, int(x * DPI) :][:, :100].mean() for x in (1.4, 3.0))
    assert between - within > 50


def test_many_long_category_names_fit(draw):
    groups = [(f"{number}WWWW{'长' * 30}", 2) for number in range(200)]
    matrices = samples.similarities(groups, ["tfidf"])
    _, text = draw(study_figures.similarity_figure, matrices, groups, {"tfidf": False})
    assert 10 < text.count("…") < 25


def test_the_bars_are_the_scores_at_the_largest_ensemble(draw):
    scores = samples.scores(("chi", "tfidf"), (40, 80))
    scores[0]["nmi"] = 0.1
    figure, text = draw(study_figures.selector_figure, scores)
    nmi = figure.axes[0]
    widths = [[bar.get_width() for bar in bars] for bars in nmi.containers]
    assert widths == [pytest.approx([0.81, 0.8]), pytest.approx([0.71, 0.7])]
    assert nmi.lines[-1].get_xdata()[0] == 0.777
    assert "T = 80" in text


def test_the_lines_are_the_scores_over_t_with_their_spread(draw):
    scores = samples.scores(("chi", "tfidf"), (40, 80), spread=0.02)
    scores[0]["nmi"] = 0.1
    figure, text = draw(study_figures.ensemble_size_figure, scores)
    chi = figure.axes[1]
    mean, ams, delivered = (list(line.get_ydata()) for line in chi.lines)
    assert (mean, ams, delivered) == ([0.7, 0.7], [0.1, 0.8], [0.777, 0.777])
    assert chi.collections[1].get_segments()[0][:, 1] == pytest.approx([0.08, 0.12])
    assert chi.get_ylim()[0] < 0.08
    assert "±1 SD" in text


@pytest.mark.parametrize("name", ["selector_figure", "ensemble_size_figure"])
def test_one_cell_of_an_unlabelled_study_with_no_delivered_row(draw, name):
    scores = samples.scores(["mi"], [40], labelled=False)[:-1]
    scores[0]["silhouette"], scores[1]["silhouette"] = -0.2, None
    _, text = draw(getattr(study_figures, name), scores)
    assert "Silhouette" in text
    assert not any(word in text for word in ("NMI", "reads labels", "Delivered", "±", "nan"))
