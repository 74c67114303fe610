"""One batch of a run's documents and what was made of them, in files or in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Final, Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from amscluster.stories.history import write_part
from amscluster.topics.changes import TopicChanges
from amscluster.util.atomic import read_json, share_file, write_json
from amscluster.util.parquet_files import (
    count_rows,
    read_table,
    read_tables,
    take_rows,
    write_tables,
)

FORMAT = 2
# Row for row, a batch's documents and what the model made of them; then its entries in the
# history of stories, and the headlines of the stories that it started.
Kind = Literal["documents", "assigned", "stories", "headlines"]
KINDS: tuple[Kind, ...] = get_args(Kind)
FOUND: Final = "found"  # the topics that it brought
_SMALL = 200_000  # bytes; a run of daily batches would otherwise open each such file many times


class _Readable(ABC):
    @abstractmethod
    def content(self, kind: Kind) -> pa.Table | Path: ...

    def schema(self, kind: Kind) -> pa.Schema:
        held = self.content(kind)
        return pq.read_schema(held) if isinstance(held, Path) else held.schema

    def read(self, kind: Kind, columns: list[str] | None = None) -> pa.Table:
        held = self.content(kind)
        return read_table(held, columns) if isinstance(held, Path) else _selected(held, columns)

    def tables(self, kind: Kind, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Of `columns`, those that the part has."""
        if isinstance(held := self.content(kind), Path):
            return read_tables(held, None, columns)
        return iter([_selected(held, columns)] if len(held) else [])

    def take(self, kind: Kind, rows: np.ndarray, columns: list[str]) -> Iterable[pa.Table]:
        """`rows` ascend."""
        if isinstance(held := self.content(kind), Path):
            return take_rows(held, rows, columns)
        return [_selected(held, columns).take(rows)]


class FilePart(_Readable):
    def __init__(self, folder: Path, number: int = 0) -> None:
        self.folder, self.number = folder, number
        self._contents: dict[Kind, pa.Table | Path] = {}

    def content(self, kind: Kind) -> pa.Table | Path:
        """A small file's table, which is read once, or a large one's path."""
        if kind not in self._contents:
            path = self.source(kind)
            self._contents[kind] = read_table(path) if path.stat().st_size < _SMALL else path
        return self._contents[kind]

    def source(self, kind: str) -> Path:
        return self.folder / kind / f"{self.number:06}.{'json' if kind == FOUND else 'parquet'}"

    def write(self, kind: Kind, tables: Iterable[pa.Table]) -> None:
        if kind == "stories":
            write_part(tables, self.source(kind))
        else:
            write_tables(self.source(kind), tables, pa.schema([], {"amscluster.run": str(FORMAT)}))
        self._contents.pop(kind, None)

    @cached_property
    def size(self) -> int:
        return count_rows(self.source("documents"))

    @cached_property
    def found(self) -> TopicChanges:
        return TopicChanges.from_json(read_json(self.source("found")))

    def keep(self, found: TopicChanges) -> None:
        write_json(self.source("found"), found.to_json())

    def share_with(self, folder: Path) -> None:
        for kind in (*KINDS, "found"):
            share_file(self.source(kind), FilePart(folder, self.number).source(kind))


class MemoryPart(_Readable):
    def __init__(self, number: int = 0) -> None:
        self.number, self.found = number, TopicChanges([])
        self._tables: dict[Kind, pa.Table] = {}

    @classmethod
    def copy_of(cls, part: "Part") -> "MemoryPart":
        copy = cls(part.number)
        copy._tables, copy.found = {kind: part.read(kind) for kind in KINDS}, part.found
        return copy

    def content(self, kind: Kind) -> pa.Table:
        return self._tables[kind]

    def write(self, kind: Kind, tables: Iterable[pa.Table]) -> None:
        self._tables[kind] = pa.concat_tables(tables)

    @property
    def size(self) -> int:
        return len(self._tables["documents"])

    def keep(self, found: TopicChanges) -> None:
        self.found = found


Part = FilePart | MemoryPart


def _selected(table: pa.Table, columns: list[str] | None) -> pa.Table:
    names = table.column_names
    return table.select([name for name in columns or names if name in names])
