"""The sample of a stream of documents that the model learns from."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow as pa

from amscluster.topics.documents import lengths, with_hashes
from amscluster.util.errors import InputError
from amscluster.util.parallel import overlapped
from amscluster.util.progress import Progress

_SAMPLE_BYTES = 400_000_000


def draw_sample(tables: Iterable[pa.Table], limit: int, seed: int, progress: Progress) -> pa.Table:
    """The distinct texts with the lowest hashes, in that order, with their `occurrences`."""
    held: list[pa.Table] = []
    ceiling, added_rows, added_bytes = np.iinfo(np.uint64).max, 0, 0
    for piece in overlapped(partial(with_hashes, seed=seed), tables):
        progress.advance(len(piece))
        piece = piece.filter(piece["hash"].to_numpy() <= ceiling)
        held.append(piece.append_column("occurrences", pa.array(np.ones(len(piece), np.int64))))
        added_rows, added_bytes = added_rows + len(piece), added_bytes + piece.nbytes
        if added_rows > limit or added_bytes > _SAMPLE_BYTES:
            held, added_rows, added_bytes = [_lowest(held, limit)], 0, 0
            if len(held[0]) == limit or lengths(held[0]).sum() >= _SAMPLE_BYTES:
                ceiling = held[0]["hash"][-1].as_py()
    if not sum(map(len, held)):
        raise InputError("There are no documents to cluster.")
    return _lowest(held, limit)


def _lowest(held: list[pa.Table], limit: int) -> pa.Table:
    table = pa.concat_tables(held)
    _, first, which = np.unique(table["hash"].to_numpy(), return_index=True, return_inverse=True)
    occurrences = np.bincount(which, table["occurrences"].to_numpy()).astype(np.int64)
    count = min(limit, np.cumsum(lengths(table)[first]).searchsorted(_SAMPLE_BYTES) + 1)
    table = table.drop_columns("occurrences").take(first[:count])
    return table.append_column("occurrences", pa.array(occurrences[:count]))
