"""Counting the terms of documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from scipy import sparse

from amscluster.text.clauses import batches
from amscluster.text.options import TextOptions
from amscluster.text.segment import spacer
from amscluster.text.terms import terms_of
from amscluster.util.parallel import map_threads

DROPPED = -1
TITLE_WEIGHT = 3  # a word in a title counts as this many in the body


@dataclass(frozen=True)
class Counts:
    """A matrix of how often each document has each term, and the terms."""

    matrix: sparse.csr_array
    terms: pa.StringArray

    def columns(self, columns: np.ndarray) -> "Counts":
        return Counts(self.matrix[:, columns], self.terms.take(columns))

    def over(self, vocabulary: pa.StringArray) -> sparse.csr_array:
        """The counts over another vocabulary; terms outside it are dropped."""
        places = pc.index_in(self.terms, vocabulary).fill_null(DROPPED)
        return self.renumbered(places.to_numpy(), len(vocabulary))

    def renumbered(self, places: np.ndarray, width: int) -> sparse.csr_array:
        """The matrix with other columns. `places` has each term's new column, or DROPPED."""
        columns = places.take(self.matrix.indices)
        kept = np.flatnonzero(columns != DROPPED)
        starts = kept.searchsorted(self.matrix.indptr).astype(np.int32)
        shape = self.matrix.shape[0], width
        matrix = sparse.csr_array((self.matrix.data[kept], columns[kept], starts), shape=shape)
        # Sorted by a round trip, which takes linear time. Sums then run in one order in any batch.
        return matrix if matrix.has_sorted_indices else matrix.tocsc().tocsr()


@dataclass(frozen=True)
class Tokens:
    """The documents' terms in order, as numbers into `terms`. A title's come before its body's.

    A numeral, such as 2024, is no term. Numerals are listed apart, with their hashes.
    """

    numbers: np.ndarray
    starts: np.ndarray  # of each document, and then the end
    terms: pa.StringArray
    body_starts: np.ndarray
    numeral_hashes: np.ndarray
    numeral_rows: np.ndarray  # the document that each is in
    numeral_places: np.ndarray  # how many of `numbers` come before each

    @cached_property
    def rows(self) -> np.ndarray:
        """The document that each token is in."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def spellings(self) -> list[bytes]:
        """The terms in UTF-8, to be hashed."""
        return self.terms.view(pa.binary()).to_pylist()

    @cached_property
    def hashes(self) -> np.ndarray:
        """A hash of each term. Unlike its number, it is the same in any batch of documents."""
        return _hashes(self.spellings)

    def counts(self, title_weight: float = 1) -> Counts:
        weights = np.ones(len(self.numbers), np.float32)
        if title_weight != 1:
            weights[np.arange(len(weights)) < self.body_starts[self.rows]] = title_weight
        return Counts(self.summed(weights), self.terms)

    def summed(self, weights: np.ndarray) -> sparse.csr_array:
        """Documents by terms, given a weight for each token."""
        entries = weights, self.numbers, self.starts.astype(np.int32)
        shape = len(self.starts) - 1, len(self.terms)
        # By column, repeats lie side by side, and add up without a sort.
        by_term = sparse.csr_array(entries, shape=shape).tocsc()
        by_term.sum_duplicates()
        return by_term.tocsr()


def tokenise(
    bodies: Sequence[str], options: TextOptions, titles: Sequence[str] | None = None
) -> Tokens:
    """Segment the documents. Terms are words, and Chinese characters that stand alone."""
    space = spacer(options)
    fields = [titles, bodies] if titles and any(titles) else [bodies]
    texts = [*chain.from_iterable(zip(*fields, strict=True))]
    spaced = map_threads(space, (batch for _, batch in batches(texts)))
    # Arrow numbers the tokens several times faster than a dict, and leaves out the spaces.
    lines = pa.array(chain.from_iterable(spaced), pa.large_string(), size=len(texts))
    split = pc.ascii_split_whitespace(lines)
    numbered_tokens = split.values.dictionary_encode()
    terms = terms_of(numbered_tokens.dictionary.cast(pa.string()), options)
    wanted = terms.is_valid().to_numpy(zero_copy_only=False)
    numbers = np.where(wanted, wanted.cumsum() - 1, DROPPED).astype(np.int32)
    indices = numbered_tokens.indices.to_numpy()
    numbers = numbers.take(indices)
    kept = np.flatnonzero(numbers != DROPPED)
    offsets = split.offsets.to_numpy()
    starts = kept.searchsorted(offsets)
    step = len(fields)
    is_numeral = pc.ascii_is_decimal(numbered_tokens.dictionary).to_numpy(zero_copy_only=False)
    numerals = np.flatnonzero(is_numeral.take(indices))
    hashes = _hashes(numbered_tokens.dictionary.filter(is_numeral).cast(pa.binary()).to_pylist())
    return Tokens(
        numbers[kept],
        starts[::step],
        terms.drop_null(),
        starts[step - 1 : -1 : step],
        hashes[is_numeral.cumsum()[indices[numerals]] - 1],
        offsets[::step].searchsorted(numerals, "right") - 1,
        kept.searchsorted(numerals),
    )


def _hashes(spellings: list[bytes]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, spellings), np.uint64)


def merge_counts(parts: Sequence[Counts]) -> Counts:
    """Stack the parts' documents over their sorted terms, in which row order leaves no trace."""
    every = pa.chunked_array([part.terms for part in parts], pa.string())
    met = every.combine_chunks().dictionary_encode()
    order = pc.sort_indices(met.dictionary).to_numpy()
    places = order.argsort().astype(np.int32).take(met.indices.to_numpy())
    own = np.split(places, np.cumsum([len(part.terms) for part in parts], dtype=int))
    blocks = map_threads(lambda n: parts[n].renumbered(own[n], len(order)), range(len(parts)))
    matrix = sparse.vstack(blocks or [sparse.csr_array((0, 0), dtype="f4")], format="csr")
    return Counts(matrix, met.dictionary.take(order))
