"""Classes for `selector_labels: inferred`: a label-free clustering at the study's K."""

from pathlib import Path

import pyarrow as pa

from amscluster.study.classes import Classes
from amscluster.text.word_lists import WordFiles
from amscluster.topics.counting import count_sample
from amscluster.topics.fit import fit_model
from amscluster.topics.settings import SAMPLE_SIZE, FitSettings
from amscluster.util.parquet_files import read_ids, read_tables


def run(
    corpus: Path,
    classes: Path,
    output: Path,
    words: WordFiles,
    seed: int = 0,
    sample_size: int = SAMPLE_SIZE,
) -> None:
    found = Classes.read(classes)
    if found.are_labels:
        settings = FitSettings(len(found.names), seed, words.read(), None, sample_size)
        fit = fit_model(count_sample(read_tables(corpus), settings), settings)
        assigned = fit.model.assign(read_tables(corpus), fit.known)
        clusters = pa.concat_tables(each.select(["cluster"]) for each in assigned)["cluster"]
        found = Classes.inferred(clusters.to_numpy())
    found.write(output, read_ids(classes))
