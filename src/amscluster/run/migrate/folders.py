"""Run folders of formats 1 and 2.

Format 1 (release 0.1.0) holds no texts, but says where its input was. Format 2 (release 0.2.0)
holds each batch in documents/, beside results that know a document by its row in the whole run.
"""

import html
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.batch import corpus_table
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read import read_batches
from amscluster.corpus.schema import CORPUS_SCHEMA
from amscluster.run.archive import Archive, batch_file, first_key, with_bookkeeping
from amscluster.run.index import KINDS, Index, Origin, workflow_folder_of
from amscluster.run.inputs import as_documents
from amscluster.run.migrate.formats import (
    FORMER_FOLDERS,
    SOURCE_FILE,
    is_format_1,
    is_format_2,
    stored_index,
)
from amscluster.run.pipeline import delete_part, start_results, store_assignments
from amscluster.run.storage import FolderStorage
from amscluster.run.store import Findings, by_key, part_file
from amscluster.topics.changes import TopicChanges
from amscluster.topics.documents import COLUMNS
from amscluster.util.atomic import read_json
from amscluster.util.errors import InputError
from amscluster.util.out_folder import ARCHIVE
from amscluster.util.parquet_files import count_rows, read_ids, read_table, read_tables

if TYPE_CHECKING:
    from amscluster.topics.model import Model


def convert(
    archive: Archive,
    storage: FolderStorage,
    moved_input: Path | None,
    load_model: Callable[[], "Model"],
) -> None:
    """Fill the empty archive and the results from the folder's files of an old format."""
    if archive.index.batches:
        return
    if is_format_2(storage.folder):
        _convert_format_2(archive, storage)
    elif is_format_1(storage.folder):
        _convert_format_1(archive, storage.folder, moved_input, load_model())
    else:
        raise InputError(
            f"{storage.folder} has lost its {ARCHIVE}/, which held the documents. Put that back "
            "from a copy, or cluster them again."
        )


def _convert_format_2(archive: Archive, storage: FolderStorage) -> None:
    folder, findings = storage.folder, Findings()
    index = archive.index = stored_index(folder) or Index()
    keys, is_whole = np.zeros(0, np.int64), True
    for number in range(index.latest + 1):
        file = folder / f"documents/{number:06}.parquet"
        own = first_key(number) + np.arange(count_rows(file))
        keys = np.concatenate([keys, own])
        if len(own):
            storage.write(batch_file(number), _archived(file, number))
            index.batches.append(number)
        # The results from a damaged part on are left out, and made again as for any run.
        is_whole = is_whole and _convert_part(storage, number, keys, own, findings)
        if not (is_whole and len(own)):
            delete_part(storage, number)
    index.first_size = int(np.count_nonzero(keys < first_key(1)))
    archive.save_index()
    findings.write(storage)
    for name in (name for each in FORMER_FOLDERS for name in storage.names(each)):
        storage.delete(name)


def _archived(file: Path, number: int) -> Iterator[pa.Table]:
    """An id such as 2-5 was made from the input's 5."""

    def as_given(table: pa.Table) -> pa.Table:
        columns = dict(zip(table.column_names, table.columns, strict=True))
        columns["id"] = pc.replace_substring_regex(
            table["id"], f"^{number}-+" if number else "^$", ""
        )
        ours = corpus_table(columns)
        return pa.table(dict(zip(CORPUS_SCHEMA.names, ours.columns, strict=True)) | columns)

    ids = read_ids(file)
    for table in with_bookkeeping(map(as_given, read_tables(file)), number, has_ids=True):
        yield table.set_column(table.column_names.index("id"), "id", ids[: len(table)])
        ids = ids[len(table) :]


def _convert_part(
    storage: FolderStorage, number: int, keys: np.ndarray, own: np.ndarray, findings: Findings
) -> bool:
    """Whether its files could be read. `keys` are those of all rows so far."""
    assigned, stories, headlines = (storage.folder / part_file(kind, number) for kind in KINDS)
    try:
        topics = TopicChanges.from_json(read_json(storage.folder / f"found/{number:06}.json"))
        named = read_table(headlines)
        if len(own):
            renamed = {"key": "hash"}
            tables = (table.rename_columns(renamed) for table in read_tables(assigned))
            store_assignments(storage, number, own, tables)
            entries = (
                by_key(table.rename_columns(renamed), keys) for table in read_tables(stories)
            )
            storage.write(part_file("stories", number), entries, compress=False)
            storage.write(part_file("headlines", number), [by_key(named, keys)])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return False
    findings.topics[number] = topics
    findings.story_counts[number] = findings.story_counts.get(number - 1, 0) + len(named)
    return True


def _convert_format_1(
    archive: Archive, folder: Path, moved_input: Path | None, model: "Model"
) -> None:
    """Each document keeps its topic and its confidence."""
    shown = read_json(folder / "overview.json")
    by_workflow = bool(workflow_folder_of(folder))
    origin = Origin(shown["kind"], shown["source"], shown["model_written"], None, by_workflow)
    archive.start(_input_again(folder, moved_input), True, Index(origin))
    assigned = pa.concat_tables(model.assign(archive.current().tables(COLUMNS)))
    stored = read_table(folder / "assignments.parquet", ["cluster", "confidence"])
    for name in stored.column_names:
        at = assigned.column_names.index(name)
        assigned = assigned.set_column(at, name, stored[name].cast(assigned[name].type, safe=False))
    start_results(archive, model, TopicChanges(model.topics), known=assigned)


def _input_again(folder: Path, moved_to: Path | None) -> Iterator[pa.Table]:
    """The run's documents in the order of its assignments, read from its input once more."""
    try:
        source = read_json(folder / SOURCE_FILE)
        del source["format"]
        path, vectors = moved_to or folder / source["path"], source.pop("vectors")
        reading = ReadOptions(**{key: value for key, value in source.items() if key != "path"})
        ids = read_ids(folder / "assignments.parquet")
        shown = read_json(folder / "overview.json")["map"]["documents"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not the output folder of a run on documents.") from error
    if not path.exists():
        raise InputError(f"The run's input is no longer at {path}. Name it with --run-input.")
    batches = list(read_batches(path, reading, literal=True))
    table = pa.concat_tables(as_documents(batches, vectors and folder / vectors))
    rows = pc.index_in(ids, table["id"].combine_chunks())
    if rows.null_count:
        lost = ids.filter(rows.is_null())[0].as_py()
        raise InputError(f"{path} no longer has the document {lost!r}.")
    if batches[0].numbered:
        _check_unshifted(table, {each["id"]: each["excerpt"] for each in shown}, path)
    return (pa.table(batch) for batch in table.take(rows).to_batches(2000))


def _check_unshifted(table: pa.Table, excerpts: dict[str, str], path: Path) -> None:
    """Row numbers name other documents once a row is added, but the report kept their openings."""
    shown = table.filter(pc.is_in(table["id"], pa.array(list(excerpts), pa.string())))
    for row in shown.select(["id", "text"]).to_pylist():
        text = "".join(html.unescape(row["text"]).replace("\0", "").split())
        if not text.startswith("".join(excerpts[row["id"]].split()).removesuffix("…")[:40]):
            raise InputError(
                f"{path} has no id column, and its document {row['id']} is not the one that the "
                "run saw. Name the file as it was with --run-input, or cluster it again."
            )
