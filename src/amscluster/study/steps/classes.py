"""The study's classes, and so its K: the labels if there are any, else the delivered topics."""

from pathlib import Path

import numpy as np

from amscluster.study.classes import Classes
from amscluster.topics.settings import MAX_CLUSTERS
from amscluster.util.errors import InputError
from amscluster.util.parquet_files import read_table


def run(corpus: Path, output: Path, delivered: Path | None = None) -> None:
    documents = read_table(corpus, ["id", "label"])
    labels = documents["label"].to_pylist()
    names = sorted(set(labels) - {None})
    if len(names) == 1:
        raise InputError(
            f"The corpus has only one label, {names[0]!r}, and the study compares categories. "
            "Give it two or more, or none: for a folder, name the one that holds the files."
        )
    if len(names) > MAX_CLUSTERS:
        raise InputError(
            f"The corpus has {len(names):,} different labels, and the study makes a cluster for "
            f"each, {MAX_CLUSTERS} at most. Set label_column to the column of categories."
        )
    if names:
        number_of = {None: -1} | {name: number for number, name in enumerate(names)}
        classes = Classes(np.array([number_of[label] for label in labels]), names, True)
    elif delivered:
        classes = Classes.inferred(read_table(delivered, ["cluster"])["cluster"].to_numpy())
    else:
        raise InputError(f"{corpus} has no labels. Name its assignments with --delivered.")
    if len(classes.names) < 2:
        raise InputError(
            "The study needs two or more clusters, but there is one: either n_clusters is 1, or "
            "the documents are all alike. `amscluster cluster` accepts that."
        )
    classes.write(output, documents["id"])
