"""A run: its documents in parts that are never changed.

Every other file in its folder is worked out from these, its model and the user's edits.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from amscluster.run.parts import FORMAT, FOUND, KINDS, FilePart, Kind, Part
from amscluster.stories.history import History
from amscluster.topics.changes import TopicChanges
from amscluster.topics.documents import digests
from amscluster.util.arrays import as_text
from amscluster.util.atomic import read_json, write_json
from amscluster.util.errors import InputError
from amscluster.util.out_folder import RESULT_NAMES, settle
from amscluster.util.parquet_files import count_rows, take_across

RUN_FILE = "run.json"
STORED = (*KINDS, FOUND, "model")  # the folders that an update only adds to
_DERIVED = ("topics.parquet", "trends.csv", "timeline.csv", "report")
RUN_NAMES = (*RESULT_NAMES, *STORED, *_DERIVED, RUN_FILE)
OWN = "input:"  # before the names of the input's own columns


@dataclass(frozen=True)
class Origin:
    """What was clustered."""

    kind: Literal["cluster", "predict", "split"]
    name: str
    model_written: bool = False
    columns: dict[str, str] = field(default_factory=dict)  # that the user named, by option
    by_command: bool = False  # `amscluster update` has added to it, and not only the workflow
    input_at: str | None = None  # "." or "..", if the run was written into its input's folder


@dataclass(frozen=True)
class Run:
    parts: list[Part]
    origin: Origin

    @classmethod
    def open(cls, folder: Path) -> "Run":
        settle(folder)
        if not (folder / RUN_FILE).exists():
            cause = f"it has no {RUN_FILE}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not the output folder of a run on documents: {cause}.")
        try:
            content = read_json(folder / RUN_FILE)
            is_readable = content["format"] == FORMAT
            if is_readable:
                FilePart(folder, content["parts"] - 1).source(FOUND).stat()  # the count may be wild
                parts = [FilePart(folder, number) for number in range(content["parts"])]
                run = cls([*parts], Origin(**content["origin"]))
                if any(part.size != count_rows(part.source("assigned")) for part in parts):
                    raise ValueError("its documents and their topics do not match")
                run.found  # noqa: B018, since a damaged file should show here
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{folder} is not the whole output folder of a run on documents ({error})."
            ) from error
        if not is_readable:
            raise InputError(f"{folder} has format {content['format']}. Upgrade amscluster.")
        return run

    def record(self, folder: Path) -> None:
        content = {"format": FORMAT, "origin": asdict(self.origin), "parts": len(self.parts)}
        write_json(folder / RUN_FILE, content, indent=1)

    @cached_property
    def found(self) -> TopicChanges:
        """The topics of the fit and of every update, before any edit."""
        return sum((part.found for part in self.parts), TopicChanges([]))

    @cached_property
    def starts(self) -> np.ndarray:
        """Each part's first row, and then the number of documents."""
        return np.cumsum([0, *(part.size for part in self.parts)])

    @cached_property
    def history(self) -> History:
        """Of its stories. Every part must have had its stories found."""
        return History([part.content("stories") for part in self.parts])

    def headlines(self) -> pa.Table:
        """Each story's `id`, `name`, `keywords`, the `row` that it is named after, and `added`."""
        tables = [part.read("headlines") for part in self.parts]
        added = np.repeat([part.number for part in self.parts], [len(table) for table in tables])
        return pa.concat_tables(tables).append_column("added", pa.array(added, pa.int32()))

    def columns(self, kind: Kind, names: list[str]) -> pa.Table:
        """These columns for every document, oldest first."""
        return pa.concat_tables(part.read(kind, names) for part in self.parts)

    def digests(self, seed: int) -> np.ndarray:
        """Of each document's title and text, the same in any run. `seed` is this one's."""
        return digests(self.columns("assigned", ["hash"])["hash"].to_numpy(), seed)

    def take(self, kind: Kind, rows: np.ndarray, names: list[str]) -> pa.Table:
        """These columns for a few documents, in the order of `rows`."""
        sources = [part.content(kind) for part in self.parts]
        return take_across(sources, [part.size for part in self.parts], rows, names)

    def documents(self, ours: list[str] | None = None) -> Iterator[pa.Table]:
        """Every document, with some or all of our columns, and the own columns of any input."""
        kinds: dict[str, pa.DataType] = {}
        for each in (each for part in self.parts for each in part.schema("documents")):
            if ours is None or each.name in ours or each.name.startswith(OWN):
                is_same = kinds.setdefault(each.name, each.type) == each.type
                kinds[each.name] = each.type if is_same else pa.large_string()
        for table in (t for part in self.parts for t in part.tables("documents", list(kinds))):
            yield pa.table({name: _as_kind(table, name, kind) for name, kind in kinds.items()})


def _as_kind(table: pa.Table, name: str, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if name not in table.column_names:
        return pa.nulls(len(table), kind)
    return table[name] if table[name].type == kind else as_text(table[name])


def updated_run(folder: Path) -> Run | None:
    """The folder's run, if `amscluster update` has added to it: it may be the only copy."""
    try:
        run = Run.open(folder)
    except InputError:
        return None
    return run if run.origin.by_command else None


def run_folder(path: Path) -> Path:
    """A run's folder, given it or the workflow's results folder that holds it."""
    settle(path)
    if (path / RUN_FILE).exists() or not (path / "clusters").is_dir():
        return path
    settle(path / "clusters")
    return path / "clusters"
