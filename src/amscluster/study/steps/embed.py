"""Rank the terms by one selector, and embed the documents by the best of them."""

from pathlib import Path

import numpy as np
import xxhash

from amscluster.embed.isomap import fit_isomap
from amscluster.study.classes import Classes
from amscluster.study.matrices import read_counts, write_matrix
from amscluster.text.selectors import rank_terms, term_scores
from amscluster.util.parquet_files import read_ids, write_table


def run(
    corpus: Path,
    weights: Path,
    selector: str,
    n_terms: int,
    neighbors: int,
    dimensions: int,
    ranking: Path,
    selected: Path,
    embedding: Path,
    classes: Path | None = None,
    seed: int = 0,
) -> None:
    every = read_counts(weights)
    if classes:
        known = Classes.read(classes)
        rows = np.flatnonzero(known.numbers >= 0)
        scores = term_scores(every.matrix[rows], selector, known.numbers[rows])
        uses_labels = known.are_labels
    else:
        scores, uses_labels = term_scores(every.matrix, selector, None), False
    order = rank_terms(scores)
    ranks, terms = np.arange(1, len(order) + 1), every.terms.take(order)
    write_table(ranking, {"rank": ranks, "term": terms, "score": scores[order]})
    best = every.columns(np.sort(order[:n_terms]))
    del every
    write_matrix(selected, best, "weight", uses_labels=uses_labels)

    # In a small corpus 30 neighbours would be everyone, and 20 dimensions mostly noise.
    most = max(2, best.matrix.shape[0] // 3)
    neighbors, dimensions = min(neighbors, most), min(dimensions, most)
    _, points = fit_isomap(best.matrix, neighbors, dimensions, seed=seed)
    axes = {f"x{n}": axis for n, axis in enumerate(points.T.astype(np.float32, order="C"))}
    columns = {"id": read_ids(corpus), **axes}
    kept = {
        "n_terms": len(best.terms),
        "terms": xxhash.xxh3_64_hexdigest("\n".join(best.terms.to_pylist()).encode()),
    }
    write_table(
        embedding,
        columns,
        uses_labels=uses_labels,
        neighbors=neighbors,
        dimensions=len(axes),
        **kept,
    )
