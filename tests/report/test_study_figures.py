import os
import re
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image
from report import samples

from amscluster.report.figures.canvas import Canvas, save_figure
from amscluster.report.figures.latex import scores_table
from amscluster.report.figures.similarity import similarity_figure
from amscluster.report.figures.study import ensemble_size_figure, selector_figure, variants_figure
from amscluster.report.scores import ScoreGrid

# Matplotlib warns of each glyph that its fonts lack.
pytestmark = pytest.mark.filterwarnings("error")


def draw(function, *arguments, language="en"):
    """A figure and its text, which must be legible: inside it, apart, and 7 points or more."""
    canvas = Canvas(language)
    function(canvas, *arguments)
    figure = canvas.figure
    FigureCanvasAgg(figure).draw()
    hidden = {text for axes in figure.axes if not axes.axison for text in axes.findobj(Text)}
    texts = [
        t for t in figure.findobj(Text) if t.get_visible() and t.get_text() and t not in hidden
    ]
    boxes = {text: text.get_window_extent() for text in texts}
    for text, box in boxes.items():
        assert figure.bbox.count_contains(box.corners()) == 4, text
        assert text.get_fontsize() >= 7
    for first, second in combinations(boxes, 2):
        assert not boxes[first].padded(-2).overlaps(boxes[second].padded(-2)), (first, second)
    return figure, "\n".join(text.get_text() for text in texts)


def test_chinese_renders_with_no_system_font(tmp_path):
    code = """
import sys
from pathlib import Path
from matplotlib.font_manager import fontManager
from amscluster.report.figures.canvas import save_figure
assert all("mpl-data" in font.fname for font in fontManager.ttflist)
text = "教育 體育 饕餮 $_$ −1"
save_figure(lambda canvas: canvas.write(0.1, 0.5, text), [], Path(sys.argv[1]), "zh")
assert "matplotlib.pyplot" not in sys.modules
"""
    hidden = "import matplotlib.font_manager as m; m.fontManager.ttflist[:] = "
    hidden += "[font for font in m.fontManager.ttflist if 'mpl-data' in font.fname]"
    (tmp_path / "matplotlibrc").write_text("text.usetex: True")
    command = [sys.executable, "-W", "error::UserWarning", "-c", hidden + code, tmp_path / "a.png"]
    subprocess.run(command, check=True, env=os.environ | {"MATPLOTLIBRC": str(tmp_path)})
    assert np.asarray(Image.open(tmp_path / "a.png").convert("L")).min() < 100


@pytest.mark.parametrize(("language", "font"), [("en", b"/CIDFontType2"), ("zh", b"/Type3")])
def test_a_figure_is_one_column_wide_in_one_language(tmp_path, language, font):
    save_figure(selector_figure, [ScoreGrid(samples.scores())], tmp_path / "a.png", language)
    with Image.open(tmp_path / "a.png") as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert image.width / 300 * 25.4 == pytest.approx(86, abs=0.5)
    assert font in (tmp_path / "a.pdf").read_bytes()
    own, other = ((tmp_path / file).read_text("utf-8") for file in ("a.svg", "translated/a.svg"))
    english, chinese = (own, other) if language == "en" else (other, own)
    assert ("Consensus" in english, "Consensus" in chinese) == (True, False)
    assert (bool(re.search("[一-鿿]", english)), "共识" in chinese) == (False, True)


def test_faint_blocks_show_with_the_label_free_selector_first():
    groups = [("體育", 60), ("$_$", 40)]
    matrices = {"chi": np.zeros((100, 100))} | samples.similarities(groups, ["tfidf"])
    figure, text = draw(similarity_figure, matrices, groups, {"chi": True, "tfidf": False})
    assert text.index("tfidf\n") < text.index("chi†")
    assert "體育\n$_$" in text
    red = figure.axes[0].images[0].get_array()[..., 0]
    edge = len(red) * 60 // 100  # between the two groups
    assert red[:edge, edge:].mean() - red[:edge, :edge].mean() > 50


def test_many_long_category_names_fit():
    groups = [(f"{number}WWWW{'长' * 30}", 2) for number in range(200)]
    matrices = samples.similarities(groups, ["tfidf"])
    _, text = draw(similarity_figure, matrices, groups, {"tfidf": False})
    assert 5 < text.count("…") < 15


def test_the_dots_are_the_scores_at_the_largest_ensemble_with_each_k():
    scores = samples.scores(("chi", "tfidf"), (40, 80))
    scores[0]["nmi"] = 0.1
    figure, text = draw(selector_figure, ScoreGrid(scores))
    *dots, delivered = (list(line.get_xdata()) for line in figure.axes[0].lines[2:])
    np.testing.assert_allclose(dots, [[0.81, 0.8], [0.71, 0.7], [0.76, 0.75], [0.81, 0.8]])
    assert delivered[0] == 0.777
    assert "T = 80; K = 5, from the labels" in text
    assert "K = 6, found without labels" in text


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_lines_are_the_scores_over_t_with_their_spread(language):
    scores = samples.scores(("chi", "tfidf"), (40, 80), spread=0.02)
    scores[0]["nmi"] = 0.1
    figure, text = draw(ensemble_size_figure, ScoreGrid(scores), language=language)
    chi = figure.axes[2]
    ams, mean, *_, delivered = (list(line.get_ydata()) for line in chi.lines)
    assert (mean, ams, delivered) == ([0.7, 0.7], [0.1, 0.8], [0.777, 0.777])
    assert chi.collections[0].get_segments()[0][:, 1] == pytest.approx([0.08, 0.12])
    assert chi.get_ylim()[0] < 0.08
    assert "±1" in text


def test_variants_with_different_selectors_and_sizes():
    grids = {"few": samples.scores(("tfidf", "chi"), (40,)), "长" * 40: samples.scores(["chi"])}
    figure, text = draw(variants_figure, {name: ScoreGrid(rows) for name, rows in grids.items()})
    dots = [(x, int(y)) for line in figure.axes[0].lines[2:] for x, y in line.get_xydata()]
    assert dots == [(0.8, 0), (0.81, 1), (0.8, 1)]
    assert "few (T = 40)" in text


@pytest.mark.parametrize("function", [selector_figure, ensemble_size_figure])
def test_one_cell_of_an_unlabelled_study_with_no_delivered_row(function):
    scores = samples.scores(["mi"], [40], labelled=False)[:-1]
    scores[0]["silhouette"], scores[1]["ss"] = -0.2, None
    _, text = draw(function, ScoreGrid(scores))
    assert "Silhouette" in text
    assert not any(word in text for word in ("NMI", "†", "Delivered", "±", "nan"))


def test_the_latex_table_sets_the_best_in_bold_whoever_it_is():
    scores = samples.scores(("chi", "tfidf"), [40], spread=0.02)
    scores[0]["nmi"] = 0.1
    table = scores_table(ScoreGrid(scores), "en")
    assert r"\textit{NMI} & tfidf & chi$^\dagger$ \\" in table
    assert r"AMS & $\mathbf{0.810}_{\pm0.020}$ & $0.100_{\pm0.020}$ \\" in table
    assert "$K=5$ from the labels" in table
    assert table.isascii()


def test_each_selectors_own_strongest_run_is_drawn():
    scores = samples.scores(("chi", "tfidf"), (40,))
    other = [row | {"method": "best_euclidean"} for row in scores if row["method"] == "best_cosine"]
    other[0]["nmi"], other[1]["nmi"] = 0.85, 0.1  # it beats AMS with chi, and is poor on average
    grid = ScoreGrid(scores + other)
    assert list(draw(selector_figure, grid)[0].axes[0].lines[4].get_xdata()) == [0.76, 0.85]
    panels = draw(ensemble_size_figure, grid)[0].axes[::2]
    assert [axes.lines[2].get_ydata()[0] for axes in panels] == [0.76, 0.85]
