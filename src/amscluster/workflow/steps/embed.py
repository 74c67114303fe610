"""Rank the terms by one selector, and embed the documents by the best of them."""

import numpy as np

from amscluster.embed.isomap import fit_isomap
from amscluster.text.selectors import rank_terms, term_scores
from amscluster.workflow.classes import Classes
from amscluster.workflow.job import Job
from amscluster.workflow.matrices import read_counts, write_matrix
from amscluster.workflow.stores import read_ids, write_table


def run(job: Job) -> None:
    weights, selector = read_counts(job.input("weights")), job.settings["selector"]
    if job.inputs["classes"]:
        classes = Classes.read(job.input("classes"))
        rows = np.flatnonzero(classes.numbers >= 0)
        scores = term_scores(weights.matrix[rows], selector, classes.numbers[rows])
        uses_labels = classes.are_labels
    else:
        scores, uses_labels = term_scores(weights.matrix, selector, None), False
    ranking = rank_terms(scores)
    ranks = np.arange(1, len(ranking) + 1)
    terms = [weights.terms[column] for column in ranking.tolist()]
    write_table(job.output("ranking"), {"rank": ranks, "term": terms, "score": scores[ranking]})
    selected = weights.columns(np.sort(ranking[: job.settings["n_terms"]]))
    del weights
    write_matrix(job.output("selected"), selected, "weight", uses_labels=uses_labels)

    # In a small corpus 30 neighbours would be everyone, and 20 dimensions mostly noise.
    documents, isomap = selected.matrix.shape[0], job.settings["isomap"]
    neighbours = min(isomap["neighbors"], max(2, documents // 3))
    dimensions = min(isomap["dimensions"], max(2, documents // 3))
    _, points = fit_isomap(selected.matrix, neighbours, dimensions, seed=job.settings["seed"])
    columns = {f"x{n}": axis for n, axis in enumerate(points.T.astype(np.float32, order="C"))}
    write_table(
        job.output("embedding"),
        {"id": read_ids(job.input("corpus")), **columns},
        uses_labels=uses_labels,
        neighbors=neighbours,
    )
