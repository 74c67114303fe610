"""Signatures weighted by how rare their terms are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from amscluster.stories.signature import TERM_BITS, highest, pack, term_part, unpack
from amscluster.util.norms import unit_rows

ANCHORS = 12  # stored for each document
ANCHOR_SCALE = 30  # spreads the entries of a unit row over the packed weights' range
# A large story makes its own words common, so rarity counts for less here than in TF-IDF.
_RARITY_POWER = 0.55
_BLOCK = 4000  # rows, so that temporary arrays stay in the processor's cache


@dataclass(frozen=True)
class Vectors:
    """Documents' signatures as sparse rows, in which rare terms weigh more."""

    rows: sparse.csr_array  # scaled so that a document's terms have unit length
    terms: np.ndarray  # each column's term number
    rarity: np.ndarray  # of each column
    lengths: np.ndarray  # the number of terms in each document

    @classmethod
    def of(cls, packed: np.ndarray, background: Sequence[np.ndarray]) -> "Vectors":
        """The vectors of documents, from their packed terms.

        Rarity is judged in `background`, which has the packed terms of these documents or others.
        """
        frequencies, used = np.zeros(2**TERM_BITS, np.int32), np.zeros(2**TERM_BITS, bool)
        for block in chain.from_iterable(map(_blocks, background)):
            np.add.at(frequencies, term_part(block[block != 0]), np.int32(1))
        for block in _blocks(packed):
            used[term_part(block)] = True
        terms = np.flatnonzero(used)
        odds = (sum(map(len, background)) + 2) / np.maximum(frequencies[terms], 1)
        rarity = (np.log(np.maximum(odds, 1.1)) ** _RARITY_POWER).astype(np.float32)
        column_of = frequencies
        column_of[terms] = np.arange(len(terms))

        def weighted(block: sparse.csr_array) -> sparse.csr_array:
            columns = column_of.take(block.indices)
            entries = block.data * rarity.take(columns), columns, block.indptr
            return unit_rows(sparse.csr_array(entries, (block.shape[0], len(terms))))

        blocks = map(weighted, map(unpack, _blocks(packed)))
        rows = _stacked(blocks, int(np.count_nonzero(packed)), len(terms))
        return cls(rows, terms, rarity, np.diff(rows.indptr))

    def among(self, chosen: np.ndarray) -> "Vectors":
        """Some rows, less the terms that only one of them has, which can link nothing."""
        frequencies = np.zeros(len(self.terms), np.int32)
        for block in _blocks(chosen):
            np.add.at(frequencies, self.rows[block].indices, np.int32(1))
        shared = np.flatnonzero(frequencies > 1)
        # Side by side, the common terms stay in the processor's cache.
        shared = shared[np.argsort(-frequencies[shared], kind="stable")]
        column_of = np.full(len(self.terms), -1, np.int32)
        column_of[shared] = np.arange(len(shared))

        def narrowed(block: sparse.csr_array) -> sparse.csr_array:
            columns = column_of.take(block.indices)
            kept = np.flatnonzero(columns >= 0)
            entries = block.data[kept], columns[kept], kept.searchsorted(block.indptr).astype("i4")
            return sparse.csr_array(entries, (block.shape[0], len(shared)))

        blocks = (narrowed(self.rows[block]) for block in _blocks(chosen))
        rows = _stacked(blocks, frequencies[shared].sum(), len(shared))
        return Vectors(rows, self.terms[shared], self.rarity[shared], self.lengths[chosen])

    def anchors(self, count: int = ANCHORS) -> np.ndarray:
        """The packed terms by which each document is looked up."""
        return self.heaviest(self.rows, count, self.terms)

    def heaviest(self, rows: sparse.csr_array, count: int, names: np.ndarray) -> np.ndarray:
        """Each row's heavy columns, and above all its rare ones, packed as their `names`."""
        found = []
        for block in _blocks(rows):
            block.data = block.data * self.rarity.take(block.indices)
            packed = pack(names.take(block.indices), unit_rows(block).data * ANCHOR_SCALE)
            found.append(highest(packed, block.indptr, count))
        return np.vstack(found)


def _stacked(blocks: Iterable[sparse.csr_array], entries: int, columns: int) -> sparse.csr_array:
    """The blocks as one matrix. It needs half the memory of `sparse.vstack`."""
    data, indices = np.empty(entries, np.float32), np.empty(entries, np.int32)
    starts, done = [np.zeros(1, np.int32)], 0
    for block in blocks:
        starts.append(block.indptr[1:] + done)
        own, done = slice(done, done + block.nnz), done + block.nnz
        data[own], indices[own] = block.data, block.indices
    indptr = np.concatenate(starts)
    return sparse.csr_array((data, indices, indptr), (len(indptr) - 1, columns))


def _blocks(rows: Any) -> Iterator[Any]:
    """The rows in blocks. There is at least one, which may be empty."""
    return (rows[start : start + _BLOCK] for start in range(0, max(rows.shape[0], 1), _BLOCK))
