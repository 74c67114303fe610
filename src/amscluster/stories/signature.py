"""All that stories need of a document's text. Workers import this module, so it has no Numba."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from scipy import sparse

from amscluster.text.count import Tokens
from amscluster.text.reprints import BINS, sketches

TERM_BITS = 22
WIDTH = 64  # terms kept of a document
_WEIGHT_BITS = 32 - TERM_BITS
WEIGHT_STEP = 1 / 32
# A term at the very start, where the title is, counts five times; fifteen terms on, three times.
_LEAD_WEIGHT, _LEAD_LENGTH = 4, 15
_CHARACTER_WEIGHT = 0.7

SIGNATURE_SCHEMA = pa.schema(
    [
        ("hash", pa.uint64()),  # the text's hash
        ("terms", pa.binary(4 * WIDTH)),  # packed, strongest first; zeros fill the rest
        ("sketch", pa.binary(2 * BINS)),  # by which its reprints are found
    ]
)


def signed(documents: pa.Table, tokens: Tokens) -> pa.Table:
    """The documents with their `terms` and `sketch`, on which no other document has a bearing."""
    places = np.arange(len(tokens.rows)) - tokens.starts[tokens.rows]
    counts = tokens.summed(1 + _LEAD_WEIGHT / (1 + places / _LEAD_LENGTH))
    worth = np.where(pc.utf8_length(tokens.terms).to_numpy() > 1, 1, _CHARACTER_WEIGHT)
    weights = np.sqrt(counts.data) * worth.take(counts.indices)
    packed = pack(term_numbers(tokens).take(counts.indices), weights)
    terms, sketch = highest(packed, counts.indptr, WIDTH), sketches(tokens)
    documents = documents.append_column("terms", as_column(terms))
    return documents.append_column("sketch", as_column(sketch))


def term_numbers(tokens: Tokens) -> np.ndarray:
    """The number of each of the tokens' terms.

    It is a hash, so a word needs no place in any vocabulary.
    """
    return spelt_term_numbers(tokens.spellings)


def spelt_term_numbers(spellings: Iterable[bytes]) -> np.ndarray:
    """The numbers of terms that are given in UTF-8."""
    return np.fromiter(map(xxhash.xxh32_intdigest, spellings), np.uint32) >> _WEIGHT_BITS


def pack(terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A term and its weight in one number, which sorts by the weight."""
    steps = np.clip(np.rint(weights / WEIGHT_STEP), 1, 2**_WEIGHT_BITS - 1).astype(np.uint32)
    return steps << TERM_BITS | terms.astype(np.uint32)


def term_part(packed: np.ndarray) -> np.ndarray:
    return (packed & (2**TERM_BITS - 1)).view(np.int32)


def weight_steps(packed: np.ndarray) -> np.ndarray:
    return packed >> TERM_BITS


def unpack(packed: np.ndarray, columns: int = 2**TERM_BITS) -> sparse.csr_array:
    """Rows of packed terms as a matrix of their weights."""
    filled = packed != 0
    entries = packed[filled]
    weights = weight_steps(entries).astype(np.float32) * np.float32(WEIGHT_STEP)
    starts = np.concatenate([[0], np.count_nonzero(filled, axis=1).cumsum()]).astype(np.int32)
    return sparse.csr_array((weights, term_part(entries), starts), shape=(len(packed), columns))


def highest(values: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """The highest of each row's 32-bit values, descending, and zeros where it has too few."""
    lengths = np.diff(starts)
    rows = np.repeat(np.arange(len(lengths), dtype=np.uint64), lengths)
    ordered = ~np.sort(rows << np.uint64(32) | ~values).astype(np.uint32)
    result = np.zeros((len(lengths), width), np.uint32)
    places = np.arange(width)
    filled = places < lengths[:, None]
    result[filled] = ordered[(starts[:-1, None] + places)[filled]]
    return result


def as_column(rows: np.ndarray) -> pa.Array:
    """Each row's bytes as one value, which Parquet reads far faster than a list."""
    kind = pa.binary(rows.shape[1] * rows.itemsize)
    return pa.Array.from_buffers(kind, len(rows), [None, pa.py_buffer(rows.ravel())])


def as_rows(column: pa.ChunkedArray, dtype: type) -> np.ndarray:
    """A column that `as_column` made, as a matrix again."""
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    width = column.type.byte_width // np.dtype(dtype).itemsize
    flat: np.ndarray = np.frombuffer(values.buffers()[1] or b"", dtype)
    return flat[values.offset * width :][: len(values) * width].reshape(len(values), width)
