"""Reading documents from the rows of one table, or of a folder of tables."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus import limits
from amscluster.corpus.batch import Batch, corpus_table
from amscluster.corpus.decode import decode
from amscluster.corpus.ids import SeenIds
from amscluster.corpus.log import log, quietly
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read.date_column import DateColumn, read_times, shown_orders
from amscluster.corpus.read.file_names import dates_in_names
from amscluster.corpus.read.roles import CHINESE_ROLES, ROLES, assign_roles
from amscluster.corpus.read.table_files import File, TableFiles
from amscluster.corpus.read.weights import WeightColumn
from amscluster.corpus.schema import MAIN_COLUMNS
from amscluster.corpus.tables.cells import TOTAL
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import as_text, blank_to_null, is_bytes, is_text
from amscluster.util.errors import InputError
from amscluster.util.language import worded

_NO_TEXT = r"(?i)^[\s\pZ]*(?:nan|null|none|n/a|[-—/]+|无|無|暂无)?[\s\pZ]*$"


def read_rows(files: Sequence[File], options: ReadOptions, literal: bool) -> Iterator[Batch]:
    """The documents of these tables, in order."""
    tables = TableFiles(files, options, literal)
    if tables.sample is not None:
        yield from _RowReader(tables, tables.sample, options, literal).batches()


class _RowReader:
    """The reader of an input's rows, which knows the role of each column."""

    def __init__(
        self, tables: TableFiles, sample: RawTable, options: ReadOptions, literal: bool
    ) -> None:
        self._tables, self._options, self._literal = tables, options, literal
        self._roles = roles = assign_roles(sample, options, tables.first_file.path, literal)
        self._names = names = roles.columns
        # A title that serves as the text is still worth showing, and a guess may be wrong.
        left_out = {names["text"], names.get("id")} - {names.get("title"), *roles.guessed}
        self._own = [name for name in sample.table.column_names if name not in left_out]
        main = {name: role for role, name in names.items() if role in MAIN_COLUMNS}
        self._extra = tuple(name for name in self._own if name not in main or name in roles.guessed)
        self._shown = [name if sample.has_header else main.get(name, name) for name in self._own]
        self._ids = SeenIds(is_lenient=names.get("id") in roles.guessed)
        files = [] if "date" in names else tables.files
        self._days = dates_in_names([file.name or file.path.name for file in files])
        self._orders: dict[File, set[str]] = {}
        self._order: str | None = None

    def batches(self) -> Iterator[Batch]:
        log.info("%s", self._columns_used())
        for file, chunks in groupby(self._tables.chunks(), itemgetter(0)):
            yield from self._file_batches(file, map(itemgetter(1), chunks))
        first = self._tables.first_file
        self._ids.report(first.path.parents[first.name.count("/")] if first.name else first.path)

    def _columns_used(self) -> str:
        names = self._names
        used = worded(", ", "，").join(
            f"{worded(role, CHINESE_ROLES[role])} {names[role]!r}"
            for role in ROLES
            if role in names
        )
        line = worded(f"Columns used: {used}.", f"所用的列：{used}。")
        for name in self._roles.other_texts:
            line += worded(f" Where the text is empty: {name!r}.", f"正文为空时改用 {name!r}。")
        if "id" not in names:
            line += worded(" Ids count the rows.", "以行号作为编号。")
        if self._days:
            line += worded(" Each file's name gives its date.", "日期取自各文件的文件名。")
        return line

    def _file_batches(self, file: File, chunks: Iterable[RawTable]) -> Iterator[Batch]:
        names, count = self._names, 0
        dates = DateColumn(
            f"{file.path}, column {names.get('date')!r}",
            self._options.date_order,
            lambda: self._date_orders(file),
            lambda: set().union(*map(self._date_orders, self._tables.files)),
        )
        weights = WeightColumn(f"{file.path}, column {names.get('weight')!r}")
        self._ids.start_file(file.path, file.name)
        for chunk in chunks:
            for raw in _cut(_without_notes(chunk, names, self._roles.guessed, file.path)):
                columns = self._words(raw, file) | self._moments(raw.table, file, dates)
                columns["id"] = self._given_ids(raw, file, count)
                if "weight" in names:
                    columns["weight"] = weights.read(raw.table[names["weight"]])
                count += len(raw.table)
                self._order = dates.shown_order or self._order
                documents = corpus_table(columns)
                if "id" in names:
                    ids, repeats = self._ids.add(documents)
                    documents = documents.set_column(0, "id", ids)
                    documents = RawTable(documents, raw.row_numbers).without(set(repeats)).table
                    raw = raw.without(set(repeats))
                own = raw.table.select(self._own)
                own = own.rename_columns(self._shown) if self._own else own
                if len(documents):
                    facts = "id" not in names, self._order, bool(self._days)
                    yield Batch(documents, own, self._extra, *facts)

    def _words(self, raw: RawTable, file: File) -> dict[str, pa.Array]:
        """The text, label, title, address and source."""
        names, encoding = self._names, self._options.encoding
        texts = _strings(raw.table[names["text"]], encoding).fill_null("")
        for name in self._roles.other_texts:
            other = blank_to_null(_strings(raw.table[name], encoding))
            is_empty = pc.match_substring_regex(texts, _NO_TEXT)
            texts = pc.if_else(is_empty, pc.coalesce(other, texts), texts)
        sizes = pc.binary_length(texts).to_numpy()
        row = raw.row_numbers[int(sizes.argmax())]
        limits.check_document(sizes.max(), f"{file.path}, row {row},")
        columns = {"text": texts}
        if folder := re.match(r"[^/=]+(?=/)", file.name):
            columns["label"] = pa.repeat(folder[0], len(texts))
        for role in names.keys() & {"label", "title", "url"}:
            columns[role] = blank_to_null(_strings(raw.table[names[role]], encoding))
        if "source" in names:
            coded = _strings(raw.table[names["source"]], encoding).dictionary_encode()
            outlets = pa.array(map(_outlet, coded.dictionary.to_pylist()), pa.large_string())
            columns["source"] = blank_to_null(outlets).take(coded.indices)
        return columns

    def _moments(self, table: pa.Table, file: File, dates: DateColumn) -> dict[str, pa.Array]:
        """The date and the time of day."""
        if "date" in self._names:
            days, times = dates.moments(table[self._names["date"]])
        else:
            day = pa.scalar(self._days.get(file.name or file.path.name), pa.date32())
            days, times = pa.repeat(day, len(table)), pa.nulls(len(table), pa.time32("s"))
        if "time" in self._names:
            times = pc.coalesce(read_times(table[self._names["time"]]), times)
        return {"date": days, "time": times}

    def _given_ids(self, raw: RawTable, file: File, before: int) -> pa.Array:
        """The ids in the id column, or else the rows' numbers."""
        numbers = pa.arange(before + 1, before + len(raw.table) + 1).cast(pa.large_string())
        numbers = pc.utf8_replace_slice(numbers, 0, 0, file.name and f"{file.name}:")
        if (name := self._names.get("id")) is None:
            return numbers
        ids = as_text(raw.table[name])
        present = blank_to_null(ids)
        if present.null_count and name not in self._roles.guessed:
            row = raw.row_numbers[present.to_pylist().index(None)]
            raise InputError(
                f"{file.path}, row {row}, has no id in the column {name!r}. Give it one, or name "
                "another column with --id-column."
            )
        ids = pc.utf8_trim(ids, "\t")  # exports add a tab, lest Excel round a long id
        ids = pc.if_else(present.is_null(), numbers, ids)
        return ids if self._literal else _as_whole_numbers(ids)

    def _date_orders(self, file: File) -> set[str]:
        """The orders of day and month in the first chunk of a file that shows any."""
        if file not in self._orders:
            self._orders[file] = set()
            with quietly(), suppress(InputError):  # the real reading names any fault
                shown = map(shown_orders, self._tables.column(file, self._names["date"]))
                self._orders[file] = next(filter(None, shown), set())
        return set(self._orders[file])


def _as_whole_numbers(ids: pa.Array) -> pa.Array:
    """1001 for 1001.0, which pandas writes once a column has had a gap. 1.0 beside 1.1 stays."""
    dotted = ids.filter(pc.match_substring(ids, "."))
    if not len(dotted) or not pc.all(pc.match_substring_regex(dotted, r"^\d+\.0+$")).as_py():
        return ids
    return pc.replace_substring_regex(ids, r"\.0+$", "")


def _outlet(cell: str) -> str:
    """The outlet's name, which a site may label (来源：新华社) and an API may put in a record."""
    if cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            record = json.loads(cell)
            return str(record.get("name") or record.get("title") or cell)
    return re.sub(r"(?i)^\s*(?:[来來]源|source)\s*[:：]", "", cell)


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


def _without_notes(raw: RawTable, names: dict[str, str], guessed: set[str], path: Path) -> RawTable:
    """The table less its totals and notes: rows with no text, and "Total" or no id and title."""
    table = raw.table
    if not (raw.has_header and is_text(table[names["text"]].type)):
        return raw
    is_empty = pc.match_substring_regex(as_text(table[names["text"]]), r"^[\s\pZ]*$")
    if not (empty := pc.indices_nonzero(is_empty.fill_null(True)).to_pylist()):
        return raw

    def cells(column: str | int | None) -> list[str | None]:
        if column is None:
            return [None] * len(table)
        return blank_to_null(as_text(table[column])).to_pylist()

    firsts, ids, titles = map(cells, (0, names.get("id"), names.get("title")))
    has_ids = "id" in names and names["id"] not in guessed
    notes = [
        at
        for at in empty
        if TOTAL.fullmatch(firsts[at] or "") or (has_ids and not (ids[at] or titles[at]))
    ]
    if notes:
        rows = ", ".join(str(raw.row_numbers[at]) for at in notes[:10]) + "…" * (len(notes) > 10)
        log.warning("%s: skipped the totals or notes in row %s.", path, rows)
    return raw.without(set(notes))
