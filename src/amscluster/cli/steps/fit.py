"""Fit the model of the delivered clustering, and keep its sample's assignments."""

from pathlib import Path

from amscluster.cli.fit_flags import FitFlags
from amscluster.corpus.corpus_file import corpus_batches
from amscluster.run.inputs import as_documents, examples_in
from amscluster.run.model_folder import save_model
from amscluster.topics.counting import count_sample
from amscluster.topics.fit import fit_model
from amscluster.util.parquet_files import write_tables


def run(
    corpus: Path, model: Path, known: Path, flags: FitFlags, vectors: Path | None = None
) -> None:
    settings = flags.read()
    examples = examples_in(as_documents(corpus_batches(corpus), vectors), settings, True)
    documents = as_documents(corpus_batches(corpus), vectors)
    sample = count_sample(documents, settings, examples=examples and examples.documents)
    fit = fit_model(sample, settings, examples=examples)
    save_model(fit.model, model)
    write_tables(known, [fit.known])
