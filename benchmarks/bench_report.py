"""The report written and searched, the map's layout, and paper 1's figures."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import rjieba
from playwright.sync_api import sync_playwright
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.manifold import TSNE, trustworthiness
from sklearn.preprocessing import normalize
from synthetic import synthetic_corpus
from timing import Row, data_folder, paired, run_process

from amscluster.embed.layout import map_layout
from amscluster.report.html.catalogue import catalogue_of
from amscluster.report.html.run_page import write_report
from amscluster.report.html.texts import write_texts
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.results.comparison import find_groupings
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import read_overview
from amscluster.run.store import Run

TESTS = Path(__file__).parents[1] / "tests"

# Seconds from Enter until the hits are drawn, and the longest that the page went without a frame.
_SEARCH = """async word => {
    const start = performance.now();
    let [last, stall] = [start, 0];
    query.value = word;
    query.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    while (!heading.textContent.endsWith(word)) {
        await new Promise(requestAnimationFrame);
        [last, stall] = [performance.now(), Math.max(stall, performance.now() - last)];
    }
    return [(last - start) / 1000, stall / 1000, tally.firstChild.textContent];
}"""
_OPENED = """new MutationObserver(() => {
    if (document.querySelector("#explore[aria-busy=false]")) window.opened ??= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] })"""
_STUDY = """
from pathlib import Path
from report import samples
groups = [(name, 100) for name in "abcde"]
matrices, scores = samples.similarities(groups), samples.scores()
"""
_FIGURES = """
from amscluster.report.figures.canvas import save_figure
from amscluster.report.scores import ScoreGrid
from amscluster.report.figures.similarity import similarity_figure
from amscluster.report.figures.study import ensemble_size_figure, selector_figure
data = [matrices, groups, dict.fromkeys(matrices, True)]
save_figure(similarity_figure, data, Path("4.png"), "en")
save_figure(selector_figure, [ScoreGrid(scores)], Path("5.png"), "en")
save_figure(ensemble_size_figure, [ScoreGrid(scores)], Path("6.png"), "en")
"""
_PLAIN_FIGURES = """
from matplotlib import pyplot
def values(method, selector):
    return [row["nmi"] for row in scores if (row["method"], row["selector"]) == (method, selector)]
def save(name):
    for suffix in ("png", "pdf", "svg"):
        figure.savefig(f"{name}.{suffix}", dpi=300)
methods = "ams", "mean", "best_cosine", "consensus"
figure, panels = pyplot.subplots(3, 2, figsize=(3.4, 4.9), layout="constrained")
for axes, matrix in zip(panels.flat, matrices.values()):
    axes.imshow(matrix, vmax=0.1)
save(4)
figure, panels = pyplot.subplots(1, 2, figsize=(3.4, 3.4), layout="constrained")
for axes in panels:
    for method in methods:
        axes.plot([values(method, each)[-1] for each in matrices], list(matrices), "o")
save(5)
figure, panels = pyplot.subplots(5, 2, figsize=(3.4, 6.1), sharex=True, layout="constrained")
for axes, selector in zip(panels.flat, 2 * list(matrices)):
    for method in methods:
        axes.plot(values(method, selector), "o-")
save(6)
"""


def rows() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:

        def run(code: str) -> None:
            run_process([sys.executable, "-c", code], Path(name), {"PYTHONPATH": str(TESTS)})

        out, sogou9 = Path(name) / "out", data_folder() / "corpora/sogou9.parquet"
        found = []
        for label, corpus in [("sogou9", sogou9), ("100,000", synthetic_corpus(100_000))]:
            run_process([sys.executable, "-m", "amscluster", "cluster", corpus, "--out", out])
            found += [_writing_row(label, corpus, out), *_search_rows(label, corpus, out)]
        figures = paired(
            lambda: run(_STUDY + _FIGURES), lambda: run(_STUDY + _PLAIN_FIGURES), rounds=2
        )
    return [
        _layout_row(),
        *found,
        Row("figures 4, 5 and 6", "the same panels, unlabelled, in pyplot", *figures),
    ]


def _writing_row(label: str, corpus: Path, out: Path) -> Row:
    run, overview = Run.open(out), read_overview(out)
    with tempfile.TemporaryDirectory() as name:
        staging = Path(name) / "work/new"
        staging.mkdir(parents=True)
        corrected = FolderEdits(out).apply(run, out / "model", staging, [])
        edited = EditedRun.of(run, corrected)

        def ours() -> None:
            catalogue = catalogue_of(
                edited, overview, find_groupings(edited), write_texts(edited, staging)
            )
            write_report(overview, catalogue, staging / "report.html")

        def theirs() -> None:
            pd.read_parquet(corpus).to_json(staging / "texts.json", force_ascii=False)

        times = paired(ours, theirs, rounds=2)
    return Row(f"report.html and report/, {label}", "the texts alone by pandas' to_json", *times)


def _search_rows(label: str, corpus: Path, out: Path) -> list[Row]:
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(_OPENED)
        page.goto((out / "report.html").as_uri())
        page.wait_for_selector("#explore[aria-busy=false]")
        opened = page.evaluate("window.opened") / 1000
        searches = [page.evaluate(_SEARCH, word) for word in ("高考", "中国")]
    (first, stall, count), (second, later_stall, _) = searches
    texts = pd.read_parquet(corpus).text
    reading, scanning = paired(
        lambda: pd.read_parquet(corpus).text.str.contains("高考", case=False),
        lambda: texts.str.contains("中国", case=False),
        rounds=1,
    )
    assert count == f"{texts.str.contains('高考').sum():,} documents"
    note = f"opens in {opened:.1f} s; longest pause {max(stall, later_stall):.2f} s"
    return [
        Row(f"the page's first search, {label}", "pandas, from Parquet", first, reading, note=note),
        Row(f"a later search, {label}", "pandas, in memory", second, scanning),
    ]


def _layout_row() -> Row:
    texts = pq.read_table(data_folder() / "corpora/sogou5.parquet")["text"].to_pylist()
    words = [[word for word in rjieba.cut(text) if len(word) > 1] for text in texts]
    weights = TfidfVectorizer(analyzer=list, min_df=2, sublinear_tf=True).fit_transform(words)
    points = normalize(TruncatedSVD(20, random_state=0).fit_transform(weights)).astype(np.float32)
    labels = KMeans(5, n_init=3, random_state=0).fit_predict(points)
    (ours,) = paired(lambda: map_layout(points, labels, 0))
    start = time.perf_counter()
    rival = TSNE(random_state=0).fit_transform(points)
    theirs = time.perf_counter() - start
    trust = [trustworthiness(points, each) for each in (map_layout(points, labels, 0), rival)]
    note = f"trustworthiness {trust[0]:.3f} against {trust[1]:.3f}"
    return Row("the map's layout, sogou5", "scikit-learn's t-SNE", ours, theirs, note=note)


if __name__ == "__main__":
    print(*rows(), sep="\n")
