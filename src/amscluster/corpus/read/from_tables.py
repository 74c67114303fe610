"""Reading documents from the rows of one table, or of a folder of tables."""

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
from amscluster.corpus.read.roles import ROLES, assign_roles, named_columns
from amscluster.corpus.read.weights import WeightColumn
from amscluster.corpus.schema import MAIN_COLUMNS
from amscluster.corpus.tables.cells import TOTAL
from amscluster.corpus.tables.formats import stream_raw_tables
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import as_text, blank_to_null, is_bytes, is_text
from amscluster.util.errors import InputError

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    """A table to read."""

    path: Path
    name: str = ""  # its relative path, if it is one of a folder's


def read_rows(files: Sequence[File], share: slice, options: ReadOptions) -> Iterator[Batch]:
    """The batches of `files[share]`. The first of all the files decides the columns for each."""
    raws = _raw_tables(files[share], options)
    if not (first := next(raws, None)):
        return
    first_table = _FirstTable(
        *(next(_raw_tables(files, options)) if share.start else first), options
    )
    if not share.start:
        roles = first_table.roles
        used = ", ".join(f"{role} {roles[role]!r}" for role in ROLES if role in roles)
        log.info("Columns used: %s.%s", used, "" if "id" in roles else " Ids count the rows.")
    date = first_table.roles.get("date", "")
    in_file = cache(partial(_date_orders, date, options))
    order = None
    for file, chunks in groupby(chain([first], raws), itemgetter(0)):
        dates = DateColumn(
            f"{file.path}, column {date!r}",
            options.date_order,
            partial(in_file, file),
            lambda: set().union(*map(in_file, files)),
        )
        for batch in _batches(
            file, map(itemgetter(1), chunks), first_table, dates, options.encoding
        ):
            order = dates.shown_order or order
            yield replace(batch, date_order=order)


def _date_orders(column: str, options: ReadOptions, file: File) -> set[str]:
    """The orders of day and month in the first chunk of a file that shows any."""
    with quietly(), suppress(InputError, KeyError):  # the real reading names any fault
        for _, raw in _raw_tables([file], options):
            if orders := shown_orders(raw.table[column]):
                return orders
    return set()


class _FirstTable:
    """The first table's columns, which the others must have too."""

    def __init__(self, file: File, raw: RawTable, options: ReadOptions) -> None:
        self.file, self._names = file, sorted(raw.table.column_names)
        self.roles = roles = assign_roles(raw, options, file.path)
        self.starts_at_one = _starts_at_one(raw, roles)
        # A title that serves as the text is still worth showing.
        left_out = {roles["text"], roles.get("id")} - {roles.get("title")}
        self._own = pa.schema([field for field in raw.table.schema if field.name not in left_out])
        main = {name: role for role, name in roles.items() if role in MAIN_COLUMNS}
        self.extra = tuple(name for name in self._own.names if name not in main)
        renamed = {} if raw.has_header else main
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
    file: File,
    raws: Iterable[RawTable],
    first_table: _FirstTable,
    dates: DateColumn,
    encoding: str | None,
) -> Iterator[Batch]:
    roles, count, counts_anew = first_table.roles, 0, False
    weights = WeightColumn(f"{file.path}, column {roles.get('weight')!r}")
    for whole in raws:
        first_table.check(whole.table, file)
        for raw in _cut(_without_notes(whole, roles, file.path)):
            columns = _documents(raw, roles, file, count, encoding)
            if not count and file != first_table.file:
                counts_anew = first_table.starts_at_one and _starts_at_one(raw, roles)
            if counts_anew:  # as 序号 does in each day's export
                columns["id"] = _within(file, columns["id"])
            if "date" in roles:
                columns["date"], columns["time"] = dates.moments(raw.table[roles["date"]])
            if "date" in roles and "time" in roles:
                columns["time"] = pc.coalesce(read_times(raw.table[roles["time"]]), columns["time"])
            if "weight" in roles:
                columns["weight"] = weights.read(raw.table[roles["weight"]])
            count += len(raw.table)
            own = first_table.own_columns(raw.table)
            yield Batch(corpus_table(columns), own, first_table.extra, "id" not in roles)


def _raw_tables(files: Sequence[File], options: ReadOptions) -> Iterator[tuple[File, RawTable]]:
    """The files' chunks. In a dataset, a folder named such as year=2023 stands for a column."""
    for file in files:
        parts = [part.split("=", 1) for part in file.name.split("/")[:-1] if "=" in part]
        for raw in stream_raw_tables(file.path, options.encoding, named_columns(options).values()):
            table = raw.table
            for name, value in (map(unquote, part) for part in parts):
                if name not in table.column_names:
                    cell = pa.scalar(None if value == _NO_PARTITION else value, pa.large_string())
                    table = table.append_column(name, pa.repeat(cell, len(table)))
            yield file, replace(raw, table=table)


def _documents(
    raw: RawTable, roles: dict[str, str], file: File, before: int, encoding: str | None
) -> dict[str, pa.Array]:
    size = len(raw.table)
    columns = {"text": _texts(raw, roles["text"], encoding, file.path)}
    if "id" in roles:
        columns["id"] = _ids(raw, roles["id"], file.path)
    else:
        numbers = pa.arange(before + 1, before + size + 1).cast(pa.large_string())
        columns["id"] = _within(file, numbers)
    if folder := re.match(r"[^/=]+(?=/)", file.name):
        columns["label"] = pa.repeat(folder[0], size)
    for role in roles.keys() & {"label", "title", "url"}:
        columns[role] = blank_to_null(_strings(raw.table[roles[role]], encoding))
    if "source" in roles:
        coded = _strings(raw.table[roles["source"]], encoding).dictionary_encode()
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


def _starts_at_one(raw: RawTable, roles: dict[str, str]) -> bool:
    """The first row may be one of units, or a count may start at 0."""
    return "id" in roles and "1" in blank_to_null(as_text(raw.table[roles["id"]][:2])).to_pylist()


def _within(file: File, numbers: pa.Array) -> pa.Array:
    return pc.utf8_replace_slice(numbers, 0, 0, file.name and f"{file.name}:")


def _cut(raw: RawTable) -> Iterator[RawTable]:
    size = len(raw.table)
    pieces = max(-(-size // limits.BATCH_ROWS), round(raw.table.nbytes / limits.BATCH_BYTES), 1)
    step = max(-(-size // pieces), 1)
    for start in range(0, size, step):
        yield raw.slice(start, start + step)


def _strings(column: pa.ChunkedArray, encoding: str | None) -> pa.Array:
    """A column as strings, in which bytes are decoded and a list of paragraphs is joined."""
    kind = column.type
    if is_bytes(kind):
        cells = [decode(data or b"", encoding) for data in column.to_pylist()]
    elif isinstance(kind, pa.ListType | pa.LargeListType) and is_text(kind.value_type):
        cells = ["\n".join(filter(None, parts or ())) for parts in column.to_pylist()]
    else:
        return as_text(column)
    return pa.array(cells, pa.large_string())


def _texts(raw: RawTable, name: str, encoding: str | None, path: Path) -> pa.Array:
    texts = _strings(raw.table[name], encoding).fill_null("")
    sizes = pc.binary_length(texts).to_numpy()
    limits.check_document(sizes.max(), f"{path}, row {raw.row_numbers[int(sizes.argmax())]},")
    return texts


def _ids(raw: RawTable, name: str, path: Path) -> pa.Array:
    ids = as_text(raw.table[name])
    present = blank_to_null(ids)
    if present.null_count:
        row = raw.row_numbers[present.to_pylist().index(None)]
        raise InputError(
            f"{path}, row {row}, has no id in the column {name!r}. Give it one, or name another "
            "column with --id-column."
        )
    return pc.utf8_trim(ids, "\t")  # exports add a tab, lest Excel round a long id


def _without_notes(raw: RawTable, roles: dict[str, str], path: Path) -> RawTable:
    """The table less its totals and notes: rows with no text, and "Total" or no id and title."""
    table = raw.table
    if not (raw.has_header and is_text(table[roles["text"]].type)):
        return raw
    is_empty = pc.match_substring_regex(as_text(table[roles["text"]]), r"^[\s\pZ]*$")
    if not (empty := pc.indices_nonzero(is_empty.fill_null(True)).to_pylist()):
        return raw

    def cells(column: str | int | None) -> list[str | None]:
        if column is None:
            return [None] * len(table)
        return blank_to_null(as_text(table[column])).to_pylist()

    firsts, ids, titles = map(cells, (0, roles.get("id"), roles.get("title")))
    notes = [
        at
        for at in empty
        if TOTAL.fullmatch(firsts[at] or "") or ("id" in roles and not (ids[at] or titles[at]))
    ]
    if notes:
        rows = ", ".join(str(raw.row_numbers[at]) for at in notes[:10]) + "…" * (len(notes) > 10)
        log.warning("%s: skipped the totals or notes in row %s.", path, rows)
    return raw.without(set(notes))
