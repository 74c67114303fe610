"""Where a run keeps its tables and JSON: in its folder, or in an estimator's memory."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from amscluster.corpus.limits import BATCH_ROWS
from amscluster.run.index import ARCHIVE, FORMAT, FOUND_FILE, INDEX_FILE, KINDS, NAMES_FILE
from amscluster.util.atomic import read_json, share_file, write_json
from amscluster.util.parquet_files import read_table, read_tables, take_across, write_tables

Content: TypeAlias = pa.Table | Path  # a small table, or the path of a large one
_SMALL = 200_000  # bytes; a run of daily batches would otherwise open each such file many times


class Storage(ABC):
    """Files by their names within a run, such as archive/000001.parquet.

    Reading one that is not there raises FileNotFoundError.
    """

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The files in one of the run's folders, in order."""

    @abstractmethod
    def content(self, name: str) -> Content: ...

    @abstractmethod
    def write(self, name: str, tables: Iterable[pa.Table], compress: bool = True) -> None: ...

    @abstractmethod
    def read_json(self, name: str) -> Any: ...

    @abstractmethod
    def write_json(self, name: str, content: Any) -> None: ...

    @abstractmethod
    def delete(self, name: str) -> None: ...

    def read(self, name: str, columns: list[str] | None = None) -> pa.Table:
        return read(self.content(name), columns)

    def keep_rows(self, name: str, kept: np.ndarray, compress: bool = True) -> None:
        """Write a table again with only the rows that `kept` flags."""
        if not kept.all():
            content = self.content(name)
            self.write(
                name, filtered(stream(content), kept) if kept.any() else [empty(content)], compress
            )


class FolderStorage(Storage):
    """A run's folder, seen through the changes that wait in `staging`. It is itself not touched."""

    def __init__(self, folder: Path, staging: Path) -> None:
        self.folder, self.staging = folder, staging
        self.deleted: set[str] = set()
        self._contents: dict[str, Content] = {}

    def path(self, name: str) -> Path:
        is_changed = name in self.deleted or (self.staging / name).exists()
        return (self.staging if is_changed else self.folder) / name

    def names(self, folder: str) -> list[str]:
        files = (f for root in (self.folder, self.staging) for f in root.glob(f"{folder}/[!.]*.*"))
        return sorted({f"{folder}/{file.name}" for file in files} - self.deleted)

    def content(self, name: str) -> Content:
        if name not in self._contents:
            path = self.path(name)
            self._contents[name] = read_table(path) if path.stat().st_size < _SMALL else path
        return self._contents[name]

    def write(self, name: str, tables: Iterable[pa.Table], compress: bool = True) -> None:
        # Small groups, since an update reads only those that hold documents like its own.
        groups = (t.slice(n, BATCH_ROWS) for t in tables for n in range(0, len(t) or 1, BATCH_ROWS))
        version = pa.schema([], {"amscluster.run": str(FORMAT)})
        write_tables(self.staging / name, groups, version, compress)
        if name.startswith(ARCHIVE):  # it may be the only copy, and must outlast a power cut
            with (self.staging / name).open("r+b") as file:
                os.fsync(file.fileno())
        self._changed(name)

    def link(self, name: str, file: Path) -> None:
        """Take over a file that was written elsewhere."""
        share_file(file, self.staging / name)
        self._changed(name)

    def read_json(self, name: str) -> Any:
        return read_json(self.path(name))

    def write_json(self, name: str, content: Any) -> None:
        write_json(self.staging / name, content, indent=1)
        self._changed(name)

    def delete(self, name: str) -> None:
        (self.staging / name).unlink(missing_ok=True)
        self._changed(name)
        self.deleted.add(name)

    def _changed(self, name: str) -> None:
        self._contents.pop(name, None)
        self.deleted.discard(name)


class MemoryStorage(Storage):
    def __init__(self) -> None:
        self._files: dict[str, Any] = {}

    @classmethod
    def copy_of(cls, other: Storage) -> "MemoryStorage":
        """A run's archive and results. Tables are never changed in place, so they are shared."""
        copy = cls()
        for name in (name for folder in (ARCHIVE, *KINDS) for name in other.names(folder)):
            if name.endswith(".parquet"):
                copy.write(name, [other.read(name).replace_schema_metadata()])
        for name in (INDEX_FILE, FOUND_FILE):
            copy.write_json(name, other.read_json(name))
        with suppress(FileNotFoundError, ValueError):
            copy.write_json(NAMES_FILE, other.read_json(NAMES_FILE))
        return copy

    def names(self, folder: str) -> list[str]:
        return sorted(name for name in self._files if name.rpartition("/")[0] == folder)

    def content(self, name: str) -> Content:
        if name not in self._files:
            raise FileNotFoundError(name)
        return self._files[name]

    def write(self, name: str, tables: Iterable[pa.Table], compress: bool = True) -> None:
        table = pa.concat_tables(tables)
        # Parquet has no times in seconds, and a loaded run's tables must join its later ones.
        kinds = [pa.time32("ms") if kind == pa.time32("s") else kind for kind in table.schema.types]
        self._files[name] = table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))

    def read_json(self, name: str) -> Any:
        return deepcopy(self.content(name))

    def write_json(self, name: str, content: Any) -> None:
        self._files[name] = deepcopy(content)

    def delete(self, name: str) -> None:
        self._files.pop(name, None)


@dataclass(frozen=True)
class KeyedRows:
    """Stored tables that have a `key` column, read as one, and without the keys in `hidden`."""

    contents: list[Content]
    stored_keys: list[np.ndarray]  # of each table
    hidden: np.ndarray

    @classmethod
    def of(cls, contents: list[Content], hidden: np.ndarray) -> "KeyedRows":
        return cls(contents, [read(each, ["key"])["key"].to_numpy() for each in contents], hidden)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def keys(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.int64), *self.stored_keys])[self._is_shown]

    def part(self, tables: slice) -> "KeyedRows":
        return KeyedRows(self.contents[tables], self.stored_keys[tables], self.hidden)

    def read(self, columns: list[str]) -> pa.Table:
        table = pa.concat_tables(read(each, columns) for each in self.contents)
        return table if len(table) == len(self) else table.filter(self._is_shown)

    def take(self, rows: np.ndarray, columns: list[str]) -> pa.Table:
        """These columns for a few rows, in the order of `rows`."""
        places = rows if self._is_shown.all() else np.flatnonzero(self._is_shown)[rows]
        return take_across(self.contents, [*map(len, self.stored_keys)], places, columns)

    def tables(self, columns: list[str] | None = None, first: int = 0) -> Iterator[pa.Table]:
        """The rows from `first` on, a few at a time, with those `columns` that each table has."""
        tables = (table for each in self.contents for table in stream(each, columns))
        return filtered(tables, self._is_shown & (self._is_shown.cumsum() > first))

    @cached_property
    def _is_shown(self) -> np.ndarray:
        return ~np.isin(np.concatenate([np.zeros(0, np.int64), *self.stored_keys]), self.hidden)


def read(content: Content, columns: list[str] | None = None) -> pa.Table:
    if isinstance(content, Path):
        return read_table(content, columns)
    return content.select(
        [name for name in columns or content.column_names if name in content.column_names]
    )


def stream(content: Content, columns: list[str] | None = None) -> Iterator[pa.Table]:
    if isinstance(content, Path):
        return read_tables(content, None, columns)
    table = read(content, columns)
    return (table.slice(first, BATCH_ROWS) for first in range(0, len(table), BATCH_ROWS))


def empty(content: Content) -> pa.Table:
    """The table's columns, with no rows."""
    return (pq.read_schema(content) if isinstance(content, Path) else content.schema).empty_table()


def filtered(tables: Iterable[pa.Table], wanted: np.ndarray) -> Iterator[pa.Table]:
    """The rows of consecutive tables that `wanted` flags."""
    for table in tables:
        own, wanted = wanted[: len(table)], wanted[len(table) :]
        if own.any():
            yield table if own.all() else table.filter(own)
