"""Join the shards' counts, and weight the words that documents share."""

from pathlib import Path

from amscluster.study.matrices import read_counts, write_matrix
from amscluster.text.count import Counts, merge_counts
from amscluster.text.weights import NO_SHARED_WORDS, shared_terms, tfidf, words_of
from amscluster.util.errors import InputError


def run(counts: list[Path], output: Path) -> None:
    shared = shared_terms(merge_counts([words_of(read_counts(path)) for path in counts]))
    if not len(shared.terms):
        raise InputError(NO_SHARED_WORDS)
    write_matrix(output, Counts(tfidf(shared.matrix), shared.terms), "weight")
