"""archive/: every document that has entered a run, in numbered batches as they arrived.

It may be the user's only copy. No rule has it as an output, it opens without any other file of
the run, and a document leaves it only by `undo` or `remove`. A batch's file is an ordinary Parquet
table. A document's permanent `key` is its batch's number and its row in that batch's input, so
keys ascend through the archive. A revised document is a later row that `replaces` an earlier key.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.identity import (
    EVIDENCE_COLUMNS,
    EVIDENCE_SCHEMA,
    count_rows,
    evidence_table,
    text_digests,
)
from amscluster.run.index import ARCHIVE, INDEX_FILE, REMOVED_FILE, Index, NewerFormatError, Origin
from amscluster.run.storage import KeyedRows, Storage, empty, filtered
from amscluster.util.arrays import as_text, beside
from amscluster.util.errors import InputError
from amscluster.util.language import worded

OWN = "input:"  # before the names of the input's own columns
BOOKKEEPING = ["key", "replaces", "given_id", "counts_rows", "text_digest"]
EARLIER_INPUTS = f"{ARCHIVE}/earlier"
_ROW_BITS = 32
_log = logging.getLogger("amscluster")


def batch_file(number: int) -> str:
    return f"{ARCHIVE}/{number:06}.parquet"


def batch_of(keys: np.ndarray) -> np.ndarray:
    return keys >> _ROW_BITS


def first_key(batch: int) -> int:
    return batch << _ROW_BITS


def with_bookkeeping(tables: Iterable[pa.Table], batch: int, has_ids: bool) -> Iterator[pa.Table]:
    """An input's documents with the archive's own columns. None replaces another yet."""
    key, counts_rows = first_key(batch), None
    for table in tables:
        if counts_rows is None and len(table):
            counts_rows = not has_ids or count_rows(table["id"])
        columns = {
            "key": np.arange(key, key + len(table), dtype=np.int64),
            "replaces": pa.nulls(len(table), pa.int64()),
            "given_id": table["id"] if has_ids else pa.nulls(len(table), pa.string()),
            "counts_rows": np.full(len(table), bool(counts_rows)),
            "text_digest": text_digests(table),
        }
        key += len(table)
        yield pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


class Archive:
    def __init__(self, storage: Storage) -> None:
        self.storage, self.index = storage, _read_index(storage)

    def save_index(self) -> None:
        self.storage.write_json(INDEX_FILE, self.index.to_json())

    @cached_property
    def versions(self) -> KeyedRows:
        """Every stored row, those that a later one replaces too. A table for each batch."""
        contents = []
        for number in self.index.batches:
            try:
                contents.append(self.storage.content(batch_file(number)))
            except FileNotFoundError:
                raise InputError(
                    f"The run's {batch_file(number)} is missing, and it held documents. Put it "
                    f"back from a copy. To go on without them, delete {INDEX_FILE} too."
                ) from None
        return KeyedRows.of(contents, np.zeros(0, np.int64))

    @cached_property
    def _revisions(self) -> pa.Table:
        later = self.versions.part(slice(int(0 in self.index.batches), None))
        if not later.contents:
            return pa.table({name: np.zeros(0, np.int64) for name in ("key", "replaces")})
        return later.read(["key", "replaces"]).drop_null()

    def current(self, last: int | None = None) -> KeyedRows:
        """Each document's latest version, as things stood after the batch `last`."""
        last = self.index.latest if last is None else last
        rows = self.versions.part(slice(sum(number <= last for number in self.index.batches)))
        keys, replaced = (column.to_numpy() for column in self._revisions.columns)
        return KeyedRows(rows.contents, rows.stored_keys, replaced[batch_of(keys) <= last])

    def documents(self) -> Iterator[pa.Table]:
        """The current documents, in one schema."""
        return documents(self.current())

    def append(self, number: int, tables: Iterable[pa.Table]) -> None:
        """Store the next batch, which has its bookkeeping."""
        self.storage.write(batch_file(number), tables)
        self.index.batches.append(number)
        self.index.latest = number
        self._changed()

    def start(self, tables: Iterable[pa.Table], has_ids: bool, index: Index) -> None:
        """Begin a run with these documents. Those of an earlier run that they lack are kept too."""
        earlier = self.current() if self.index.batches else None
        numbers, self.index = self.index.batches, index
        self.storage.write(batch_file(0), with_bookkeeping(tables, 0, has_ids))
        if earlier:
            self._keep_earlier(earlier)
        for number in set(numbers) - {0}:
            self.storage.delete(batch_file(number))
        index.batches, index.first_size = [0], len(self.storage.read(batch_file(0), ["key"]))
        self._changed()

    def start_as(self, other: "Archive", origin: Origin) -> None:
        """Begin a run with another's current documents, its options and what it has removed."""
        self.start(other.documents(), True, Index(origin, dict(other.index.reading)))
        if len(removed := other.removed()):
            self.storage.write(REMOVED_FILE, [pa.concat_tables([self.removed(), removed])])

    def erase(self, keys: np.ndarray) -> None:
        """Take the rows with these keys out of their files, and note how to know them again."""
        rows = np.flatnonzero(np.isin(self.versions.keys, keys))
        evidence = evidence_table(self.versions.take(rows, EVIDENCE_COLUMNS))
        self.storage.write(REMOVED_FILE, [pa.concat_tables([self.removed(), evidence])])
        for number, held in zip([*self.index.batches], self.versions.stored_keys, strict=True):
            if (kept := ~np.isin(held, keys)).any():
                self.storage.keep_rows(batch_file(number), kept)
            else:
                self._delete(number)
        self.index.first_removed += int(np.count_nonzero(batch_of(keys) == 0))
        self.index.differs_from_input = True
        self._changed()

    def drop_latest(self) -> None:
        """Take the last batch away. The versions that it replaced are current again."""
        if self.index.latest in self.index.batches:
            self._delete(self.index.latest)
        self.index.latest -= 1
        self.index.fitted = min(self.index.fitted, self.index.latest)
        self.index.latest_input = None
        self._changed()

    def removed(self) -> pa.Table:
        """The evidence of the documents that were removed."""
        try:
            return self.storage.read(REMOVED_FILE).cast(EVIDENCE_SCHEMA)
        except FileNotFoundError:
            return EVIDENCE_SCHEMA.empty_table()

    def _keep_earlier(self, earlier: KeyedRows) -> None:
        held = self.storage.read(batch_file(0), ["text_digest"])["text_digest"].combine_chunks()
        is_lacking = ~pc.is_in(earlier.read(["text_digest"])["text_digest"], held).to_numpy()
        if is_lacking.any():
            names = (f"{EARLIER_INPUTS}/{number}.parquet" for number in count(1))
            name = next(each for each in names if each not in self.storage.names(EARLIER_INPUTS))
            self.storage.write(name, map(_as_input, filtered(documents(earlier), is_lacking)))
            _log.warning(
                worded(
                    f"This input lacks {is_lacking.sum():,} documents of the folder's earlier run. "
                    f"They are kept in {name}, which `amscluster update` can add again.",
                    f"此输入缺少该文件夹原有的 {is_lacking.sum():,} 篇文档。"
                    f"它们保存在 {name} 中，可用 `amscluster update` 重新加入。",
                )
            )

    def _delete(self, number: int) -> None:
        self.storage.delete(batch_file(number))
        self.index.batches.remove(number)

    def _changed(self) -> None:
        for name in ("versions", "_revisions"):
            vars(self).pop(name, None)
        self.save_index()


def documents(rows: KeyedRows, ours: list[str] | None = None) -> Iterator[pa.Table]:
    """Archived rows in one schema: some or all of our columns, and the own columns of any input."""
    kinds: dict[str, pa.DataType] = {}
    for each in (each for content in rows.contents for each in empty(content).schema):
        is_wanted = each.name not in BOOKKEEPING if ours is None else each.name in ours
        if is_wanted or each.name.startswith(OWN):
            is_same = kinds.setdefault(each.name, each.type) == each.type
            kinds[each.name] = each.type if is_same else pa.large_string()
    for table in rows.tables(list(kinds)):
        yield pa.table({name: _as_kind(table, name, kind) for name, kind in kinds.items()})


def _as_kind(table: pa.Table, name: str, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if name not in table.column_names:
        return pa.nulls(len(table), kind)
    return table[name] if table[name].type == kind else as_text(table[name])


def _as_input(table: pa.Table) -> pa.Table:
    """Documents as a user's table, with the input's own columns under their own names."""
    ours = [name for name in table.column_names if not name.startswith(OWN)]
    theirs = [name for name in table.column_names if name.removeprefix(OWN) not in ours]
    names = [name.removeprefix(OWN) for name in theirs]
    return beside(table.select(ours), table.select(theirs).rename_columns(names))


def _read_index(storage: Storage) -> Index:
    """The stored index, or else what the batches' files alone can tell."""
    try:
        return Index.from_json(storage.read_json(INDEX_FILE))
    except NewerFormatError:
        raise
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass
    numbers = []
    for name in storage.names(ARCHIVE):
        with suppress(ValueError):
            numbers.append(int(name.removeprefix(f"{ARCHIVE}/").removesuffix(".parquet")))
    if numbers:
        _log.warning(f"The run's {INDEX_FILE} is lost, and with it the options that it was given.")
    has_removed = REMOVED_FILE in storage.names(ARCHIVE)
    return Index(batches=numbers, latest=max(numbers, default=0), differs_from_input=has_removed)
