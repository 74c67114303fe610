"""The documents that stories were found in so far, as one part for each batch."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from amscluster.stories.signature import SIGNATURE_SCHEMA, as_rows
from amscluster.stories.vectors import ANCHORS
from amscluster.util.atomic import atomic
from amscluster.util.parquet_files import read_table, take_across

NO_STORY = -1
# An entry for each of a batch's documents, and a second one for each earlier document that the
# batch drew into a story. Their order depends on dates and texts alone.
PART_SCHEMA = pa.schema(
    [
        ("row", pa.int64()),  # the document's place among all so far
        ("story", pa.int32()),
        ("original", pa.int64()),  # the row that it reprints, or its own
        ("day", pa.int32()),
        ("anchors", pa.binary(4 * ANCHORS)),
        *SIGNATURE_SCHEMA,
    ],
    metadata={"amscluster.stories": "1"},
)
HEADLINE_SCHEMA = pa.schema(
    {
        "id": pa.int32(),
        "row": pa.int64(),  # of the document whose headline it is
        "name": pa.string(),
        "keywords": pa.list_(pa.string()),
    }
)
_GROUP_ROWS = 2000  # an update reads only the groups that hold documents like its own

Part: TypeAlias = pa.Table | Path


def write_part(entries: Iterable[pa.Table], path: Path) -> None:
    plain = {"use_dictionary": False, "compression": "none"}  # hashes neither repeat nor shrink
    with (
        atomic(path) as scratch,
        pq.ParquetWriter(scratch, PART_SCHEMA, write_statistics=False, **plain) as writer,
    ):
        for table in entries:
            writer.write_table(table, _GROUP_ROWS)


class History:
    """Parts, oldest first, read as one sequence of entries."""

    def __init__(self, parts: Sequence[Part] = ()) -> None:
        self._parts = [PART_SCHEMA.empty_table(), *parts]
        light = ["row", "story", "original", "day"]
        tables = [_read(part, light) for part in self._parts]
        self._sizes = [len(table) for table in tables]
        whole = pa.concat_tables(tables)
        self._columns = {name: whole[name].to_numpy() for name in light}
        rows = self.column("row")
        self.entries = np.zeros(rows.max(initial=-1) + 1, np.int64)  # each document's latest
        np.maximum.at(self.entries, rows, np.arange(len(rows)))

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def stories(self) -> np.ndarray:
        """Each document's story, or NO_STORY."""
        return self.column("story")[self.entries]

    @cached_property
    def originals(self) -> np.ndarray:
        """For each document the row of the one that it reprints, or its own."""
        return self.column("original")[self.entries]

    @cached_property
    def reports(self) -> np.ndarray:
        """The entries of the documents that reprint no other, ascending."""
        is_report = np.zeros(len(self.column("row")), bool)
        is_report[self.entries] = self.originals == np.arange(len(self))
        return np.flatnonzero(is_report)

    def column(self, name: str) -> np.ndarray:
        """Every entry's `row`, `story`, `original` or `day`."""
        return self._columns[name]

    def anchors(self, entries: np.ndarray) -> np.ndarray:
        return as_rows(self.take(entries, ["anchors"])["anchors"], np.uint32)

    def take(self, entries: np.ndarray, columns: list[str]) -> pa.Table:
        return take_across(self._parts, self._sizes, entries, columns)


def _read(part: Part, columns: list[str]) -> pa.Table:
    return read_table(part, columns) if isinstance(part, Path) else part.select(columns)
