"""Fit the model of the delivered clustering, and keep its sample's assignments."""

from pathlib import Path

from amscluster.cli.fit_flags import FitFlags
from amscluster.corpus.corpus_file import corpus_batches
from amscluster.run.inputs import as_documents
from amscluster.run.model_folder import save_model
from amscluster.topics.counting import count_sample
from amscluster.topics.fit import fit_model
from amscluster.util.parquet_files import write_tables


def run(
    corpus: Path, model: Path, known: Path, flags: FitFlags, vectors: Path | None = None
) -> None:
    settings = flags.read()
    fit = fit_model(count_sample(as_documents(corpus_batches(corpus), vectors), settings), settings)
    save_model(fit.model, model)
    write_tables(known, [fit.known])
