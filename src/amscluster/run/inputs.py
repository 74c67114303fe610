"""A user's file or folder, read as documents for a run's archive."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from amscluster.corpus.batch import Batch
from amscluster.corpus.corpus_file import as_batch, corpus_rows
from amscluster.corpus.digests import path_digest
from amscluster.corpus.options import EmptyInputError, MissingColumnError, ReadOptions
from amscluster.corpus.read import read_batches
from amscluster.corpus.tables.names import find_column, role_of
from amscluster.run.archive import OWN, Archive
from amscluster.run.index import Index
from amscluster.run.new_documents import BatchCounts, add_batch
from amscluster.run.vectors_file import VectorsFile
from amscluster.topics.documents import as_lists
from amscluster.topics.examples import CategoryExamples, read_examples
from amscluster.topics.settings import FitSettings
from amscluster.util.errors import InputError
from amscluster.util.progress import SILENT, Progress


def as_documents(
    batches: Iterable[Batch], vectors_file: Path | None, first_row: int | None = None
) -> Iterator[pa.Table]:
    """The corpus's columns, the input's own, and the user's vectors.

    `first_row` says that the batches are only a part of the input, and where it starts.
    """
    vectors = None if vectors_file is None else VectorsFile(vectors_file)
    row = first_row or 0
    for batch in batches:
        table = batch.documents
        for name, column in zip(batch.columns.column_names, batch.columns.columns, strict=True):
            table = table.append_column(OWN + name, column)
        if vectors is not None:
            table = table.append_column("vector", as_lists(vectors.take(table["id"], row)))
        row += len(table)
        yield table
    if vectors is not None and first_row is None:
        vectors.check_count(row)


def examples_in(
    tables: Iterable[pa.Table], settings: FitSettings, by_workflow: bool
) -> CategoryExamples | None:
    """The examples of the user's categories among some documents, or None without categories."""

    def labels(table: pa.Table, wanted: str) -> pa.ChunkedArray:
        own = {n.removeprefix(OWN): table[n] for n in table.column_names if n.startswith(OWN)}
        # Folders may give labels with no column, and corpus.parquet renames the column of labels.
        is_label = role_of(wanted) == "label" if by_workflow else wanted == "label"
        if is_label and wanted not in own:
            return table["label"]
        return own[find_column(wanted, "--learn-from", [*own], "The input, beside its text,")]

    column = settings.learn_from
    return read_examples(((t, labels(t, column)) for t in tables) if column else [], settings)


def remembered_options(options: ReadOptions) -> dict[str, Any]:
    """Those that a run keeps for later inputs. The encoding may differ from file to file."""
    return {name: value for name, value in vars(options).items() if value and name != "encoding"}


def start_from(
    archive: Archive,
    batches: Iterable[Batch],
    vectors: Path | None,
    index: Index,
    progress: Progress = SILENT,
) -> None:
    """Begin a run with these documents."""
    batches = _noting_date_order(batches, index)
    if (first := next(batches, None)) is None:
        raise InputError("There are no documents to cluster.")
    documents = progress.counting(as_documents(chain([first], batches), vectors))
    archive.start(documents, not first.numbered, index)


def add_input(
    archive: Archive,
    path: Path,
    options: ReadOptions,
    vectors: Path | None = None,
    *,
    new_ids: bool = False,
    restore: bool = False,
    shared_vectors: bool = False,
    for_refit: bool = False,
) -> BatchCounts:
    """Add the documents at `path` to the archive, read as the run's first input was.

    `new_ids` says that their ids mean nothing, and `shared_vectors` that the file of `vectors`
    serves other inputs too.
    """
    path = path.expanduser()
    digest, batches = path_digest(path), _later_batches(path, options, archive.index.reading)
    batches = [replace(batch, numbered=batch.numbered or new_ids) for batch in batches]
    is_by_id = not any(batch.numbered for batch in batches)
    if vectors and shared_vectors and not (is_by_id and VectorsFile(vectors).has_ids):
        raise InputError(f"{vectors} serves the source too, so it and {path} both need ids.")
    if options.date_order:
        archive.index.reading["date_order"] = options.date_order
    counts = add_batches(archive, batches, vectors, restore, for_refit)
    return record_input(archive, counts, digest, path)


def add_batches(
    archive: Archive,
    batches: list[Batch],
    vectors: Path | None,
    restore: bool = False,
    for_refit: bool = False,
) -> BatchCounts:
    """Add an input that has been read."""
    batches = [*_noting_date_order(batches, archive.index)]
    has_ids = not any(batch.numbered for batch in batches)
    has_dates = not any(batch.dated_by_name for batch in batches)
    if archive.index.origin.by_workflow:  # so that all batches have the same columns
        batches = [as_batch(corpus_rows(batch)) for batch in batches]
    documents = as_documents(batches, vectors if batches else None)
    return add_batch(archive, documents, has_ids, restore, has_dates, for_refit)


def record_input(archive: Archive, counts: BatchCounts, digest: str, path: Path) -> BatchCounts:
    """Note that an input has been read, whatever it added."""
    index = archive.index
    index.received[digest] = path.name
    if counts.stored:
        index.latest_input = digest
    # The same file again is only a second try at the last update, which `undo` may take back.
    index.last_added_nothing = digest != index.latest_input
    archive.save_index()
    return counts


def _later_batches(path: Path, given: ReadOptions, earlier: dict[str, Any]) -> list[Batch]:
    """Also by each column that was named for the run's first input, if this one has it."""
    usual = {key: name for key, name in earlier.items() if getattr(given, key) is None}
    while True:
        try:
            return [*read_batches(path, replace(given, **usual))]
        except EmptyInputError:
            return []
        except MissingColumnError as error:
            if not usual.pop(error.option.removeprefix("--").replace("-", "_"), None):
                raise


def _noting_date_order(batches: Iterable[Batch], index: Index) -> Iterator[Batch]:
    """One day's file seldom shows whether the day or the month comes first."""
    for batch in batches:
        if batch.date_order:
            index.reading.setdefault("date_order", batch.date_order)
        yield batch
