"""Documents from the rows of one or more tables."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus import limits
from amscluster.corpus.batch import Batch, corpus_table
from amscluster.corpus.decode import decode
from amscluster.corpus.log import log, quietly
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read.date_column import DateColumn, read_times, shown_orders
from amscluster.corpus.read.notes import without_notes
from amscluster.corpus.read.roles import ROLES, assign_roles, named_columns
from amscluster.corpus.read.weights import WeightColumn
from amscluster.corpus.schema import MAIN_COLUMNS
from amscluster.corpus.tables.formats import stream_grid
from amscluster.corpus.tables.grid import Grid
from amscluster.util.arrays import as_text, blank_to_null, is_bytes, is_text
from amscluster.util.errors import InputError

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    path: Path
    name: str = ""  # its relative path, if it is one of a folder's


def read_rows(files: Sequence[File], share: slice, options: ReadOptions) -> Iterator[Batch]:
    """The batches of `files[share]`. The first of all the files decides the columns for each."""
    grids = _grids(files[share], options)
    if not (first := next(grids, None)):
        return
    model = _Model(*(next(_grids(files, options)) if share.start else first), options)
    if not share.start:
        roles = model.roles
        used = ", ".join(f"{role} {roles[role]!r}" for role in ROLES if role in roles)
        log.info("Columns used: %s.%s", used, "" if "id" in roles else " Ids count the rows.")
    date = model.roles.get("date", "")
    in_file = cache(partial(_date_orders, date, options))
    order = None
    for file, stretches in groupby(chain([first], grids), itemgetter(0)):
        dates = DateColumn(
            f"{file.path}, column {date!r}",
            options.date_order,
            partial(in_file, file),
            lambda: set().union(*map(in_file, files)),
        )
        for batch in _batches(file, map(itemgetter(1), stretches), model, dates, options.encoding):
            order = dates.shown_order or order
            yield replace(batch, date_order=order)


def _date_orders(column: str, options: ReadOptions, file: File) -> set[str]:
    """The orders of day and month in the first stretch of a file that shows any."""
    with quietly(), suppress(InputError, KeyError):  # the real reading names any fault
        for _, grid in _grids([file], options):
            if orders := shown_orders(grid.table[column]):
                return orders
    return set()


class _Model:
    """The first table's columns, which the others must have too."""

    def __init__(self, file: File, grid: Grid, options: ReadOptions) -> None:
        self.file, self._names = file, sorted(grid.table.column_names)
        self.roles = roles = assign_roles(grid, options, file.path)
        self.starts_at_one = _starts_at_one(grid, roles)
        # A title that serves as the text is still worth showing.
        left_out = {roles["text"], roles.get("id")} - {roles.get("title")}
        self._own = pa.schema([field for field in grid.table.schema if field.name not in left_out])
        main = {name: role for role, name in roles.items() if role in MAIN_COLUMNS}
        self.extra = tuple(name for name in self._own.names if name not in main)
        renamed = {} if grid.has_header else main
        self._shown = [renamed.get(name, name) for name in self._own.names]

    def check(self, table: pa.Table, file: File) -> None:
        with suppress(KeyError, pa.ArrowException):
            self.own_columns(table)
            if sorted(table.column_names) == self._names:
                return
        raise InputError(
            f"{file.path} has other columns than {self.file.name}. Give the folder's "
            "tables the same columns, or read one file."
        )

    def own_columns(self, table: pa.Table) -> pa.Table:
        own = table.select(self._own.names)
        return own.cast(self._own).rename_columns(self._shown) if self._shown else own


def _batches(
    file: File, grids: Iterable[Grid], model: _Model, dates: DateColumn, encoding: str | None
) -> Iterator[Batch]:
    roles, count, counts_anew = model.roles, 0, False
    weights = WeightColumn(f"{file.path}, column {roles.get('weight')!r}")
    for whole in grids:
        model.check(whole.table, file)
        for grid in _cut(without_notes(whole, roles, file.path)):
            columns = _documents(grid, roles, file, count, encoding)
            if not count and file != model.file:
                counts_anew = model.starts_at_one and _starts_at_one(grid, roles)
            if counts_anew:  # as 序号 does in each day's export
                columns["id"] = _within(file, columns["id"])
            if "date" in roles:
                columns["date"], columns["time"] = dates.moments(grid.table[roles["date"]])
            if "date" in roles and "time" in roles:
                columns["time"] = pc.coalesce(
                    read_times(grid.table[roles["time"]]), columns["time"]
                )
            if "weight" in roles:
                columns["weight"] = weights.read(grid.table[roles["weight"]])
            count += len(grid.table)
            own = model.own_columns(grid.table)
            yield Batch(corpus_table(columns), own, model.extra, "id" not in roles)


def _grids(files: Sequence[File], options: ReadOptions) -> Iterator[tuple[File, Grid]]:
    """In a dataset, a folder named such as year=2023 stands for a column."""
    for file in files:
        parts = [part.split("=", 1) for part in file.name.split("/")[:-1] if "=" in part]
        for grid in stream_grid(file.path, options.encoding, named_columns(options).values()):
            table = grid.table
            for name, value in (map(unquote, part) for part in parts):
                if name not in table.column_names:
                    cell = pa.scalar(None if value == _NO_PARTITION else value, pa.large_string())
                    table = table.append_column(name, pa.repeat(cell, len(table)))
            yield file, replace(grid, table=table)


def _documents(
    grid: Grid, roles: dict[str, str], file: File, before: int, encoding: str | None
) -> dict[str, pa.Array]:
    size = len(grid.table)
    columns = {"text": _texts(grid, roles["text"], encoding, file.path)}
    if "id" in roles:
        columns["id"] = _ids(grid, roles["id"], file.path)
    else:
        numbers = pa.arange(before + 1, before + size + 1).cast(pa.large_string())
        columns["id"] = _within(file, numbers)
    if folder := re.match(r"[^/=]+(?=/)", file.name):
        columns["label"] = pa.repeat(folder[0], size)
    for role in roles.keys() & {"label", "title", "url"}:
        columns[role] = blank_to_null(_strings(grid.table[roles[role]], encoding))
    if "source" in roles:
        coded = _strings(grid.table[roles["source"]], encoding).dictionary_encode()
        outlets = pa.array(map(_outlet, coded.dictionary.to_pylist()), pa.large_string())
        columns["source"] = blank_to_null(outlets).take(coded.indices)
    return columns


def _outlet(cell: str) -> str:
    """The outlet's name, which a site may label (来源：新华社) and an API may put in a record."""
    if cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            record = json.loads(cell)
            return str(record.get("name") or record.get("title") or cell)
    return re.sub(r"(?i)^\s*(?:[来來]源|source)\s*[:：]", "", cell)


def _starts_at_one(grid: Grid, roles: dict[str, str]) -> bool:
    """The first row may be one of units, or a count may start at 0."""
    return "id" in roles and "1" in blank_to_null(as_text(grid.table[roles["id"]][:2])).to_pylist()


def _within(file: File, numbers: pa.Array) -> pa.Array:
    return pc.utf8_replace_slice(numbers, 0, 0, file.name and f"{file.name}:")


def _cut(grid: Grid) -> Iterator[Grid]:
    size = len(grid.table)
    pieces = max(-(-size // limits.BATCH_ROWS), round(grid.table.nbytes / limits.BATCH_BYTES), 1)
    step = max(-(-size // pieces), 1)
    for start in range(0, size, step):
        yield grid.slice(start, start + step)


def _strings(column: pa.ChunkedArray, encoding: str | None) -> pa.Array:
    """As `as_text`, but bytes are decoded, and a list of paragraphs is joined."""
    kind = column.type
    if is_bytes(kind):
        cells = [decode(data or b"", encoding) for data in column.to_pylist()]
    elif isinstance(kind, pa.ListType | pa.LargeListType) and is_text(kind.value_type):
        cells = ["\n".join(filter(None, parts or ())) for parts in column.to_pylist()]
    else:
        return as_text(column)
    return pa.array(cells, pa.large_string())


def _texts(grid: Grid, name: str, encoding: str | None, path: Path) -> pa.Array:
    texts = _strings(grid.table[name], encoding).fill_null("")
    sizes = pc.binary_length(texts).to_numpy()
    limits.check_document(sizes.max(), f"{path}, row {grid.row_numbers[int(sizes.argmax())]},")
    return texts


def _ids(grid: Grid, name: str, path: Path) -> pa.Array:
    ids = as_text(grid.table[name])
    present = blank_to_null(ids)
    if present.null_count:
        row = grid.row_numbers[present.to_pylist().index(None)]
        raise InputError(
            f"{path}, row {row}, has no id in the column {name!r}. Give it one, or name another "
            "column with --id-column."
        )
    return pc.utf8_trim(ids, "\t")  # exports add a tab, lest Excel round a long id
