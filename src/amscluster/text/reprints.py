"""Finding reprints: documents that share most of their pairs of consecutive words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from amscluster.text.count import Tokens

_BINS = 32
_EMPTY = np.iinfo(np.uint64).max
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SHARED = 0.55  # Jaccard similarity


def sketches(tokens: Tokens) -> np.ndarray:
    """A row a document: a fingerprint of all its word pairs, then their MinHash in _BINS bins."""
    # Terms are hashed by spelling: their numbers depend on the order in which they were met.
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, tokens.spellings), np.uint64)
    words, rows = hashes.take(tokens.numbers), tokens.rows
    before = np.roll(words, 1) * (np.diff(rows, prepend=-1) == 0)
    pairs = (before * _MIXER ^ words) * _MIXER
    sketch = np.full((len(tokens.starts) - 1, 1 + _BINS), _EMPTY, np.uint64)
    cells = rows * (1 + _BINS)
    np.add.at(sketch.ravel(), cells, pairs)
    bins = (pairs >> np.uint64(32)).astype(np.intp) % _BINS
    np.minimum.at(sketch.ravel(), cells + 1 + bins, pairs)
    return sketch


def distinct(sketch: np.ndarray) -> np.ndarray:
    """One document for each sequence of words, in an order that depends on the words alone."""
    return np.unique(sketch[:, 0], return_index=True)[1]


def is_reprint(sketch: np.ndarray) -> np.ndarray:
    """Which documents mostly repeat an earlier one."""
    minima = sketch[:, 1:]
    reprint = np.zeros(len(minima), bool)
    for band in range(0, _BINS, 2):
        buckets = minima[:, band] * _MIXER + minima[:, band + 1]
        first = pc.index_in(buckets, pa.array(buckets)).to_numpy()  # the first row in each's bucket
        later = np.flatnonzero((first != np.arange(len(minima))) & ~reprint)
        own, earlier = minima[later], minima[first[later]]
        filled = (own != _EMPTY) | (earlier != _EMPTY)
        reprint[later] = (filled & (own == earlier)).sum(axis=1) >= _SHARED * filled.sum(axis=1)
    return reprint
