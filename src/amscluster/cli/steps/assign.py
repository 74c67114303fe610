"""Assign one shard of the corpus to the delivered clusters."""

from pathlib import Path

from amscluster.corpus.corpus_file import corpus_batches
from amscluster.run.inputs import as_documents
from amscluster.run.model_folder import load_model
from amscluster.util.parquet_files import read_table, shard_rows, write_tables


def run(
    corpus: Path,
    model: Path,
    output: Path,
    known: Path | None = None,
    vectors: Path | None = None,
    shard: int = 0,
    shards: int = 1,
) -> None:
    rows = shard_rows(corpus, shard, shards)
    documents = as_documents(corpus_batches(corpus, rows), vectors, rows.start)
    write_tables(output, load_model(model).assign(documents, known and read_table(known)))
