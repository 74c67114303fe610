"""Add a later batch of documents to the stored run, as its next part."""

from pathlib import Path

from amscluster.cli.reading import later_batches, named_columns
from amscluster.corpus.corpus_file import as_batch, corpus_rows
from amscluster.corpus.options import ReadOptions
from amscluster.run.arrivals import arrivals
from amscluster.run.model_folder import load_model
from amscluster.run.parts import FilePart
from amscluster.run.source import as_documents
from amscluster.run.store import Origin, Run
from amscluster.run.update import add_part
from amscluster.run.vectors_file import VectorsFile
from amscluster.util.errors import InputError
from amscluster.util.parquet_files import read_table


def run(
    store: Path,
    batch: int,
    reading: ReadOptions,
    source: Path | None = None,
    corpus: Path | None = None,
    vectors: Path | None = None,
) -> None:
    """The documents are in a user's `source`, or in a `corpus` that a rule made."""
    plain = ReadOptions(encoding=reading.encoding)
    batches = later_batches(source, plain, named_columns(reading)) if source else []
    tables = [read_table(corpus)] if corpus else map(corpus_rows, batches)
    earlier = Run([FilePart(store, number) for number in range(batch)], Origin("cluster", ""))
    model, has_ids = load_model(store / "model"), not (batches and batches[0].numbered)
    if vectors and not (has_ids and VectorsFile(vectors).has_ids):
        raise InputError(
            f"{vectors} serves the source too, so it and {source or corpus} both need ids."
        )
    documents = as_documents(map(as_batch, tables), vectors)
    arrived = arrivals(earlier, documents, has_ids, model.summary.seed)
    arrived.report(source or corpus)
    add_part(earlier, model, FilePart(store, batch), arrived.documents)
