"""The documents that stories were found in so far, as one part for each batch."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from amscluster.stories.signature import SIGNATURE_SCHEMA, as_rows
from amscluster.stories.vectors import ANCHORS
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
    ]
)
HEADLINE_SCHEMA = pa.schema(
    {
        "id": pa.int32(),
        "row": pa.int64(),  # of the document whose headline it is
        "name": pa.string(),
        "keywords": pa.list_(pa.string()),
    }
)
Part: TypeAlias = pa.Table | Path


class History:
    """Parts, oldest first, read as one sequence of entries.

    Stored parts have a `key` in place of the `row`, and a key as the `original`. For those, `keys`
    are the current documents' keys, ascending, and the entries of any others are passed over.
    `story_count` is the number of ids that stories have had, if some may be gone.
    """

    def __init__(
        self, parts: Sequence[Part] = (), keys: np.ndarray | None = None, story_count: int = 0
    ) -> None:
        self._parts = list(parts) or [PART_SCHEMA.empty_table()]
        names = ["row" if keys is None else "key", "story", "original", "day"]
        tables = [_read(part, names) for part in self._parts]
        self._sizes = [len(table) for table in tables]
        rows, stories, originals, days = (c.to_numpy() for c in pa.concat_tables(tables).columns)
        if keys is not None:
            rows, originals = _as_rows(keys, rows, originals)
        self._columns = {"row": rows, "story": stories, "original": originals, "day": days}
        self.story_count = max(story_count, int(stories.max(initial=NO_STORY)) + 1)
        self.entries = np.zeros(rows.max(initial=-1) + 1, np.int64)  # each document's latest
        current = np.flatnonzero(rows >= 0)
        np.maximum.at(self.entries, rows[current], current)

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


def _as_rows(
    keys: np.ndarray, own: np.ndarray, originals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of entries' keys, or -1. An original that is gone yields to its first reprint."""

    def rows_of(wanted: np.ndarray) -> np.ndarray:
        places = keys.searchsorted(wanted)
        return np.where(np.append(keys, -1)[places] == wanted, places, -1)

    rows = rows_of(own)
    sources, reprints = rows.copy(), np.flatnonzero(own != originals)
    sources[reprints] = rows_of(originals[reprints])
    orphans = np.flatnonzero((rows >= 0) & (sources < 0))
    _, first, which = np.unique(originals[orphans], return_index=True, return_inverse=True)
    sources[orphans] = rows[orphans[first]][which]
    return rows, sources
