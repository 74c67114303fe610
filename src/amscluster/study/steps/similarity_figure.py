"""Figure 4: each selector's similarities among a sample of documents, ordered by class."""

from pathlib import Path

import numpy as np

from amscluster.report.figures.canvas import save_figure
from amscluster.report.figures.similarity import similarity_figure
from amscluster.study.classes import Classes
from amscluster.study.matrices import read_matrix
from amscluster.util.norms import unit_rows
from amscluster.util.parquet_files import read_facts

_DOCUMENTS = 400


def run(
    selectors: list[str],
    selected: list[Path],
    classes: Path,
    output: Path,
    figure_language: str = "en",
) -> None:
    known = Classes.read(classes)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(known.numbers >= 0))[:_DOCUMENTS]
    rows = rows[np.argsort(known.numbers[rows], kind="stable")]
    sizes = np.bincount(known.numbers[rows]).tolist()
    groups = [(known.names[number], size) for number, size in enumerate(sizes) if size]
    similarities, reads_labels = {}, {}
    for selector, path in zip(selectors, selected, strict=True):
        sample = unit_rows(read_matrix(path)[rows])
        similarities[selector] = (sample @ sample.T).toarray()
        reads_labels[selector] = read_facts(path)["uses_labels"]
    save_figure(similarity_figure, [similarities, groups, reads_labels], output, figure_language)
