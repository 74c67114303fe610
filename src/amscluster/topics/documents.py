"""Documents as the model sees them: Arrow tables of a text, a title and perhaps a vector."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from amscluster.util.errors import InputError

# No other column, and so no label, reaches the model.
COLUMNS = ["text", "title", "vector"]
# Below this much text, segmenting in one process ends before workers have started.
WORTH_PROCESSES = 12_000_000
_PIECE_BYTES = 4_000_000
_PIECE_DOCUMENTS = 5000


def pieces(tables: Iterable[pa.Table], seed: int) -> Iterator[pa.Table]:
    """The documents, `with_hashes`, in pieces of a size that suits a worker."""
    for table in tables:
        yield from cut(with_hashes(table, seed))


def with_hashes(table: pa.Table, seed: int) -> pa.Table:
    """The model's columns, and each document's `hash`."""
    table = table.select([name for name in (*COLUMNS, "hash") if name in table.column_names])
    has_hash = "hash" in table.column_names
    return table if has_hash else table.append_column("hash", pa.array(text_hashes(table, seed)))


def cut(table: pa.Table, multiple: int = 1) -> Iterator[pa.Table]:
    """The table in pieces of about one size: a single one, or a number that `multiple` divides."""
    ends = np.cumsum(lengths(table) + _PIECE_BYTES // _PIECE_DOCUMENTS)
    count = 1 + ends.max(initial=0) // _PIECE_BYTES
    count += -count % multiple if count > 1 else 0
    cuts = ends.searchsorted(ends.max(initial=0) * np.arange(1, count) // count, "right")
    for rows in np.split(np.arange(len(table)), cuts):
        if len(rows):
            yield table.take(rows)  # a slice would be sent to a worker with all of its table


def lengths(table: pa.Table) -> np.ndarray:
    """The length of each text in bytes."""
    return pc.binary_length(table["text"]).to_numpy()


def cost(table: pa.Table) -> int:
    """How much work it is to segment the documents, counted in bytes of text."""
    return int(lengths(table).sum()) + 200 * len(table)


def as_lists(matrix: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])


def as_matrix(table: pa.Table, name: str = "vector") -> np.ndarray:
    """A column of lists as rows of numbers, which are empty if there is no such column."""
    if name not in table.column_names:
        return np.zeros((len(table), 0), np.float32)
    lists = table[name].combine_chunks()
    numbers = lists.flatten().to_numpy(zero_copy_only=False, writable=True)
    return numbers.reshape(len(lists), lists.type.list_size)


def strings(table: pa.Table, name: str) -> list[str]:
    """A column of text, which is empty where it is null or missing."""
    if name not in table.column_names:
        return [""] * len(table)
    return [text or "" for text in table[name].to_pylist()]


def text_hashes(table: pa.Table, seed: int) -> np.ndarray:
    """Hashes of title and text, whose order the seed shuffles."""
    texts = table["text"].cast(pa.large_binary()).to_pylist()
    pairs = zip(map(str.encode, strings(table, "title")), texts, strict=True)
    both = (title + b"\0" + text if title else text for title, text in pairs)
    return seeded(np.fromiter(map(xxhash.xxh3_64_intdigest, both), np.uint64), seed)


def seeded(digests: np.ndarray, seed: int) -> np.ndarray:
    """The hashes that these digests become under a seed."""
    return digests * np.uint64(_shuffler(seed))


def digests(hashes: np.ndarray, seed: int) -> np.ndarray:
    """The hashes as they are under any seed."""
    return hashes * np.uint64(pow(_shuffler(seed), -1, 2**64))


def _shuffler(seed: int) -> int:
    return (2 * seed * 0x9E3779B97F4A7C15 + 1) % 2**64


def checked_vectors(vectors: Any, source: object, first_row: int = 0) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            numbers = np.array(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} must hold only numbers, in rows of one length.") from error
    if numbers.ndim != 2:
        raise InputError(f"{source} must be documents by numbers, not of shape {numbers.shape}.")
    bad = np.flatnonzero(~np.isfinite(numbers).all(axis=1))
    if len(bad):
        raise InputError(
            f"{source} has a missing or infinite value in row {first_row + bad[0] + 1}."
        )
    return numbers
