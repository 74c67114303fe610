"""Documents from the rows of one or more tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.arrays import as_text, blank_to_null, is_bytes, spell
from amscluster.corpus import limits
from amscluster.corpus.batch import Batch, corpus_table
from amscluster.corpus.decode import decode
from amscluster.corpus.log import log
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read.date_column import DateColumn
from amscluster.corpus.read.roles import assign_roles, named_columns
from amscluster.corpus.tables.grid import stream_grid
from amscluster.corpus.tables.names import USUAL_NAMES
from amscluster.corpus.tables.rows import Grid
from amscluster.errors import InputError

_TOTAL = re.compile(r"(?i)((grand )?totals?|[合总總共] *[计計])[:：]?")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    path: Path
    name: str = ""  # its relative path, if it is one of a folder's


def read_rows(files: Sequence[File], share: slice, options: ReadOptions) -> Iterator[Batch]:
    """The batches of `files[share]`. The first of all the files decides the columns for each."""
    grids = _grids(files[share], options)
    if not (first := next(grids, None)):
        return
    model_file, model = next(_grids(files, options)) if share.start else first
    roles = assign_roles(model, options, model_file.path)
    # A title that serves as the text is still worth showing.
    left_out = {roles["text"], roles.get("id")} - {roles.get("title")}
    own = pa.schema([field for field in model.table.schema if field.name not in left_out])
    extra = tuple(name for name in own.names if name not in roles.values())
    renamed = {} if model.has_header else {name: role for role, name in roles.items()}
    if not share.start:
        used = ", ".join(f"{role} {roles[role]!r}" for role in USUAL_NAMES if role in roles)
        log.info("Columns used: %s.%s", used, "" if "id" in roles else " Ids count the rows.")
    for file, stretches in groupby(chain([first], grids), itemgetter(0)):
        days, count = DateColumn(f"{file.path}, column {roles.get('date')!r}"), 0
        counts_anew = False
        for _, whole in stretches:
            if not _fits(whole.table, model.table.column_names, own):
                raise InputError(
                    f"{file.path} has other columns than {model_file.name}. Give the folder's "
                    "tables the same columns, or read one file."
                )
            for grid in _cut(_without_notes(whole, roles, file.path)):
                columns = _documents(grid, roles, file, count, options.encoding)
                if not count and file != model_file:
                    counts_anew = _starts_at_one(grid, roles) and _starts_at_one(model, roles)
                if counts_anew:  # as 序号 does in each day's export
                    columns["id"] = pc.utf8_replace_slice(columns["id"], 0, 0, f"{file.name}:")
                if "date" in roles:
                    columns["date"] = days.read(grid.table[roles["date"]])
                theirs = grid.table.select(own.names)
                if own.names:
                    theirs = theirs.cast(own).rename_columns([renamed.get(n, n) for n in own.names])
                count += len(grid.table)
                yield Batch(corpus_table(columns), theirs, extra, "id" not in roles)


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


def _fits(table: pa.Table, names: list[str], own: pa.Schema) -> bool:
    try:
        table.select(own.names).cast(own)
    except (KeyError, pa.ArrowException):
        return False
    return sorted(table.column_names) == sorted(names)


def _documents(
    grid: Grid, roles: dict[str, str], file: File, before: int, encoding: str | None
) -> dict[str, pa.Array]:
    size = len(grid.table)
    columns = {"text": _texts(grid, roles["text"], encoding, file.path)}
    if "id" in roles:
        columns["id"] = _ids(grid, roles["id"], file.path)
    else:
        numbers = pa.arange(before + 1, before + size + 1).cast(pa.large_string())
        columns["id"] = pc.utf8_replace_slice(numbers, 0, 0, file.name and f"{file.name}:")
    if folder := re.match(r"[^/=]+(?=/)", file.name):
        columns["label"] = pa.repeat(folder[0], size)
    for role in roles.keys() & {"label", "title", "url"}:
        columns[role] = blank_to_null(as_text(grid.table[roles[role]]))
    return columns


def _starts_at_one(grid: Grid, roles: dict[str, str]) -> bool:
    """The first row may be one of units, or a count may start at 0."""
    return any(_cell(grid, roles.get("id"), row) == "1" for row in range(len(grid.table))[:2])


def _without_notes(grid: Grid, roles: dict[str, str], path: Path) -> Grid:
    """A first row of units or a last one of totals has no text, and is no document."""
    for at in (len(grid.table) - 1, 0) if len(grid.table) > 1 and grid.has_header else ():
        text, title, key = (_cell(grid, roles.get(role), at) for role in ("text", "title", "id"))
        is_nameless = "id" in roles and not (key or title)
        if not text and (is_nameless or _TOTAL.fullmatch(_cell(grid, 0, at))):
            row = grid.row_numbers[at]
            log.warning("%s: skipped row %d, which has no text and is no document.", path, row)
            grid = grid.without({at})
    return grid


def _cell(grid: Grid, column: str | int | None, row: int) -> str:
    return "" if column is None else (spell(grid.table[column][row].as_py()) or "").strip()


def _cut(grid: Grid) -> Iterator[Grid]:
    size = len(grid.table)
    pieces = max(-(-size // limits.BATCH_ROWS), round(grid.table.nbytes / limits.BATCH_BYTES), 1)
    step = max(-(-size // pieces), 1)
    for start in range(0, size, step):
        yield Grid(grid.table.slice(start, step), grid.row_numbers[start : start + step])


def _texts(grid: Grid, name: str, encoding: str | None, path: Path) -> pa.Array:
    column = grid.table[name]
    if is_bytes(column.type):
        texts = pa.array([decode(data or b"", encoding) for data in column.to_pylist()])
    elif pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        paragraphs = column.cast(pa.list_(pa.string()))
        texts = as_text(pc.binary_join(paragraphs, "\n"))
    else:
        texts = as_text(column)
    texts = texts.fill_null("")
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
