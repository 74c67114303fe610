"""Join the shards' counts, and weight the words that documents share."""

from amscluster.errors import InputError
from amscluster.text.count import Counts, merge_counts
from amscluster.text.weights import NO_SHARED_WORDS, shared_terms, tfidf, words_of
from amscluster.workflow.job import Job
from amscluster.workflow.matrices import read_counts, write_matrix


def run(job: Job) -> None:
    counts = shared_terms(merge_counts([words_of(read_counts(p)) for p in job.inputs["counts"]]))
    if not counts.terms:
        raise InputError(NO_SHARED_WORDS)
    write_matrix(job.output("weights"), Counts(tfidf(counts.matrix), counts.terms), "weight")
