"""Checking that each id names one document."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.util.errors import InputError


def check_unique_ids(ids: pa.ChunkedArray, source: object) -> None:
    """Refuse ids that repeat, naming the first that comes twice."""
    ids = ids.cast(pa.large_string())
    if len(pc.unique(ids)) == len(ids):
        return
    # Codes are given in order of appearance, so the first that falls behind is a repeat.
    codes = ids.combine_chunks().dictionary_encode().indices.to_numpy()
    again = int(np.argmax(codes != np.arange(len(codes))))
    raise InputError(
        f"{source} has the duplicate id {ids[again].as_py()!r}, in documents {codes[again] + 1} "
        f"and {again + 1}. Make the ids unique, or name another column with --id-column."
    )


class SeenIds:
    """The ids of a stream, checked each time they have grown fourfold so that faults show early."""

    def __init__(self, source: object) -> None:
        self._source = source
        self._chunks: list[pa.Array] = []
        self._count = self._checked = 0

    def add(self, ids: pa.ChunkedArray) -> None:
        self._chunks += ids.chunks
        self._count += len(ids)
        if self._count >= 4 * self._checked:
            self.check()

    def check(self) -> None:
        if self._count > self._checked:
            check_unique_ids(pa.chunked_array(self._chunks), self._source)
            self._checked = self._count
