"""Run folders of format 1, which hold no texts but say where their input was."""

import html
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read import read_batches
from amscluster.run.delivery import deliver
from amscluster.run.model_folder import load_model
from amscluster.run.parts import Part
from amscluster.run.source import as_documents
from amscluster.run.store import RUN_FILE, Origin, Run
from amscluster.topics.changes import TopicChanges
from amscluster.topics.documents import COLUMNS
from amscluster.util.atomic import read_json
from amscluster.util.errors import InputError
from amscluster.util.parquet_files import read_ids, read_table

if TYPE_CHECKING:
    from amscluster.topics.model import Model

_SOURCE_FILE = "source.json"


def is_run(folder: Path) -> bool:
    return (folder / _SOURCE_FILE).exists() and not (folder / RUN_FILE).exists()


def upgraded(folder: Path, moved_to: Path | None, part: Part) -> tuple[Run, "Model"]:
    """The run with its texts, in `part`. Each document keeps its topic and confidence."""
    model = load_model(folder / "model")
    part.write("documents", documents(folder, moved_to))
    shown = read_json(folder / "overview.json")
    run = Run([part], Origin(shown["kind"], shown["source"], shown["model_written"]))
    assigned = pa.concat_tables(model.assign(part.tables("documents", COLUMNS)))
    stored = read_table(folder / "assignments.parquet", ["cluster", "confidence"])
    for name in stored.column_names:
        at = assigned.column_names.index(name)
        assigned = assigned.set_column(at, name, stored[name].cast(assigned[name].type, safe=False))
    deliver(run, [assigned], TopicChanges(model.topics), model.options)
    return run, model


def documents(folder: Path, moved_to: Path | None) -> Iterator[pa.Table]:
    """The run's documents in the order of its assignments, read from its input once more."""
    try:
        source = read_json(folder / _SOURCE_FILE)
        del source["format"]
        path, vectors = moved_to or folder / source["path"], source.pop("vectors")
        reading = ReadOptions(**{key: value for key, value in source.items() if key != "path"})
        ids = read_ids(folder / "assignments.parquet")
        shown = read_json(folder / "overview.json")["map"]["documents"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not the output folder of a run on documents.") from error
    if not path.exists():
        raise InputError(f"The run's input is no longer at {path}. Name it with --run-input.")
    batches = list(read_batches(path, reading))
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
