"""Figure 4: each selector's similarities among a sample of documents, ordered by class."""

import numpy as np

from amscluster.report.study_figures import similarity_figure
from amscluster.text.weights import unit_rows
from amscluster.workflow.classes import Classes
from amscluster.workflow.job import Job
from amscluster.workflow.matrices import read_matrix
from amscluster.workflow.stores import read_facts

_DOCUMENTS = 400


def run(job: Job) -> None:
    classes = Classes.read(job.input("classes"))
    rows = np.random.default_rng(0).permutation(np.flatnonzero(classes.numbers >= 0))[:_DOCUMENTS]
    rows = rows[np.argsort(classes.numbers[rows], kind="stable")]
    sizes = np.bincount(classes.numbers[rows]).tolist()
    groups = [(classes.names[number], size) for number, size in enumerate(sizes) if size]
    similarities, reads_labels = {}, {}
    for selector, path in zip(job.settings["selectors"], job.inputs["selected"], strict=True):
        sample = unit_rows(read_matrix(path)[rows])
        similarities[selector] = (sample @ sample.T).toarray()
        reads_labels[selector] = read_facts(path)["uses_labels"]
    similarity_figure(similarities, groups, reads_labels, job.output("figure"))
