"""Fit the model of the delivered clustering, and keep its sample's assignments."""

from pathlib import Path

from amscluster.corpus.corpus_file import corpus_batches
from amscluster.run.model_folder import save_model
from amscluster.run.source import as_documents
from amscluster.text.word_lists import WordFiles
from amscluster.topics.counting import count_sample
from amscluster.topics.fit import fit_model
from amscluster.topics.settings import SAMPLE_SIZE, FitSettings
from amscluster.util.parquet_files import write_tables


def run(
    corpus: Path,
    model: Path,
    known: Path,
    words: WordFiles,
    n_clusters: int | None = None,
    seed: int = 0,
    sample_size: int = SAMPLE_SIZE,
    embedding_model: str | None = None,
    embedding_prompt: str | None = None,
    vectors: Path | None = None,
) -> None:
    settings = FitSettings(
        n_clusters, seed, words.read(), embedding_model, sample_size, embedding_prompt
    )
    fit = fit_model(count_sample(as_documents(corpus_batches(corpus), vectors), settings), settings)
    save_model(fit.model, model)
    write_tables(known, [fit.known])
