"""Reading one table, or a folder of tables, as chunks that all have the same columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from amscluster.corpus import limits
from amscluster.corpus.log import log
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read.roles import named_columns
from amscluster.corpus.tables.formats import stream_raw_tables
from amscluster.corpus.tables.names import PROSE_ROLES, SOURCE_NAMES, plain, role_of
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import as_text
from amscluster.util.errors import InputError

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    """A table to read."""

    path: Path
    name: str = ""  # its relative path, if it is one of a folder's


class TableFiles:
    """The tables of one input, read as if they were one.

    Their columns are all those that the first batch's worth of rows have, and a file that lacks
    one has it empty. `sample` holds those rows, and is None if there are no rows at all.
    """

    def __init__(self, files: Sequence[File], options: ReadOptions, literal: bool) -> None:
        self.files, self._options, self._literal = files, options, literal
        self._rest = ((file, raw) for file in files for raw in self._read(file))
        self._start: list[tuple[File, RawTable]] = []
        self._types: dict[str, pa.DataType] = {}
        self._late: dict[str, None] = {}
        size = 0
        for file, raw in self._rest:
            self._start.append((file, raw))
            for field in self._renamed(raw.table).schema:
                self._types[field.name] = _common_type(self._types.get(field.name), field.type)
            size += raw.table.nbytes + 5000  # a small table's overhead
            if len(files) == 1 or size > limits.BATCH_BYTES:
                break
        self.sample: RawTable | None = None
        if self._start:
            self.first_file, first = self._start[0]
            self._first_names, self._has_header = first.table.column_names, first.has_header
            self._start = [(file, self._aligned(file, raw)) for file, raw in self._start]
            table = pa.concat_tables(raw.table for _, raw in self._start)
            self.sample = replace(first, table=table, row_numbers=range(1, len(table) + 1))

    def chunks(self) -> Iterator[tuple[File, RawTable]]:
        """Every chunk with its file, once."""
        rest = ((file, self._aligned(file, raw)) for file, raw in self._rest)
        start, self._start = iter(self._start), []
        yield from chain(start, rest)
        if self._late:
            log.warning("Did not read %s, which the first tables lack.", [*self._late][:10])

    def column(self, file: File, name: str) -> Iterator[pa.ChunkedArray]:
        """One column of one file, in chunks, read anew."""
        tables = (self._renamed(raw.table) for raw in self._read(file))
        return (table[name] for table in tables if name in table.column_names)

    def _read(self, file: File) -> Iterator[RawTable]:
        """A file's chunks. In a dataset, a folder named such as year=2023 stands for a column."""
        parts = [part.split("=", 1) for part in file.name.split("/")[:-1] if "=" in part]
        wanted = named_columns(self._options).values()
        for raw in stream_raw_tables(
            file.path, self._options.encoding, wanted, literal=self._literal
        ):
            table = raw.table
            for name, value in (map(unquote, part) for part in parts):
                if name not in table.column_names:
                    cell = pa.scalar(None if value == _NO_PARTITION else value, pa.large_string())
                    table = table.append_column(name, pa.repeat(cell, len(table)))
            yield replace(raw, table=table)

    def _renamed(self, table: pa.Table) -> pa.Table:
        """The table with the earlier tables' names for its columns, such as 正文 for content."""
        names = table.column_names
        if not (lacking := self._types.keys() - names):
            return table
        free = {_meaning(name): name for name in reversed(self._types) if name in lacking}
        known = (name if name in self._types else free.pop(_meaning(name), name) for name in names)
        return table.rename_columns([*known])

    def _aligned(self, file: File, raw: RawTable) -> RawTable:
        table = self._renamed(raw.table)
        if table.schema == pa.schema(self._types):
            return replace(raw, table=table)
        if not self._is_alike(table, raw.has_header):
            raise self._other_columns(file)
        self._late |= {name: None for name in table.column_names if name not in self._types}
        try:
            columns = {name: _as_type(table, name, kind) for name, kind in self._types.items()}
        except pa.ArrowException:
            raise self._other_columns(file) from None
        return replace(raw, table=pa.table(columns))

    def _is_alike(self, table: pa.Table, has_header: bool) -> bool:
        """Whether a table holds the same kind of rows as the first, and not, say, their totals."""
        names, first = set(table.column_names), set(self._first_names)
        if not (has_header and self._has_header):
            return names == first
        if prose := {name for name in first if role_of(name) in PROSE_ROLES}:
            return bool(names & prose or (len(table) == 1 and names & first))
        return 2 * len(names & first) > len(first)

    def _other_columns(self, file: File) -> InputError:
        return InputError(
            f"{file.path} has other columns than {self.first_file.name}. Give the folder's "
            "tables the same columns, or read one file."
        )


def _meaning(name: str) -> str:
    return role_of(name) or ("source" if plain(name) in SOURCE_NAMES.split() else plain(name))


def _common_type(known: pa.DataType | None, new: pa.DataType) -> pa.DataType:
    """A type that holds the values of both: the wider kind of number, say, or else text."""
    if known is None or known == new:
        return new
    try:
        schemas = [pa.schema({"both": kind}) for kind in (known, new)]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.large_string()


def _as_type(table: pa.Table, name: str, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if name not in table.column_names:
        return pa.nulls(len(table), kind)
    return as_text(table[name]) if kind == pa.large_string() else table[name].cast(kind)
