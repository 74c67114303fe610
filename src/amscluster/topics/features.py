"""What the model sees of a document: its words, its characters if it is short, and its vector."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from amscluster.cluster.groups import renumbered
from amscluster.embed.rows import Rows
from amscluster.text.count import Counts
from amscluster.text.normalise import code_points, is_han
from amscluster.text.weights import (
    NO_SHARED_WORDS,
    document_frequencies,
    inverse_frequencies,
    shared_terms,
    weigh,
    words_of,
)
from amscluster.util.errors import InputError
from amscluster.util.norms import unit_rows

_MAX_WORDS = 60_000
# Headlines share few words but many characters. The characters' weight by the median number of
# terms in a document:
_CHARACTER_WEIGHT = (25, 60), (0.9, 0.0)
# Vectors are far more alike than term rows, so at this weight the two count about equally.
_VECTOR_WEIGHT = np.float32(0.33)
_SCRIPT_STARTS = 0x370, 0x2E80, 0xAC00  # after Latin: other alphabets, Chinese and kana, Korean


@dataclass(frozen=True)
class Features:
    """The vocabulary and the weights that turn a document's counts into a row of numbers."""

    terms: list[str]  # words, then characters
    n_words: int
    idf: np.ndarray
    character_weight: float
    vector_mean: np.ndarray  # empty without vectors

    @classmethod
    def fit(cls, counts: Counts, vectors: np.ndarray) -> "Features":
        length = np.median(np.diff(counts.matrix.indptr))
        weight = float(np.interp(length, *_CHARACTER_WEIGHT))
        blocks = [shared_terms(words_of(counts), _MAX_WORDS)]
        if weight:
            blocks.append(shared_terms(_characters_of(counts)))
        terms = [term for block in blocks for term in block.terms.to_pylist()]
        if not terms:
            raise InputError(NO_SHARED_WORDS)
        frequencies = np.concatenate([document_frequencies(block.matrix) for block in blocks])
        idf = inverse_frequencies(frequencies, counts.matrix.shape[0])
        return cls(terms, len(blocks[0].terms), idf, weight, unit_rows(vectors).mean(axis=0))

    def rows(self, counts: Counts, vectors: np.ndarray) -> Rows:
        if vectors.shape[1] != len(self.vector_mean):
            raise InputError(
                f"The model was fitted with vectors of {len(self.vector_mean)} numbers, but these "
                f"documents have {vectors.shape[1]}. Give both the same kind, or none."
            )
        words = self._vocabulary[: self.n_words]
        terms = unit_rows(weigh(counts.over(words), self.idf[: self.n_words]))
        if len(self.terms) > self.n_words:
            characters = _characters_of(counts).over(self._vocabulary[self.n_words :])
            characters = unit_rows(weigh(characters, self.idf[self.n_words :]))
            both = [terms, characters * np.float32(self.character_weight)]
            terms = unit_rows(sparse.hstack(both, format="csr"))
        return Rows(terms, _VECTOR_WEIGHT * unit_rows(unit_rows(vectors) - self.vector_mean))

    def words(self, rows: Rows) -> sparse.csr_array:
        """The rows' terms without the characters, unless there are no words."""
        return rows.terms[:, : self.n_words or None]

    def scripts(self, rows: Rows) -> np.ndarray:
        """A number for the script that carries most of each row's weight."""
        initials = np.array(self.terms, "U1").view(np.uint32)
        scripts = np.searchsorted(_SCRIPT_STARTS, initials, "right")
        return (rows.terms @ np.eye(len(_SCRIPT_STARTS) + 1, dtype="f4")[scripts]).argmax(axis=1)

    @cached_property
    def _vocabulary(self) -> pa.StringArray:
        return pa.array(self.terms, pa.string())


def _characters_of(counts: Counts) -> Counts:
    """The counts of the Chinese characters in the terms."""
    letters = code_points("".join(counts.terms.to_pylist()))
    owners = np.repeat(np.arange(len(counts.terms)), pc.utf8_length(counts.terms))
    names, columns = [*map(chr, np.flatnonzero(np.bincount(letters)))], renumbered(letters)
    spelling = sparse.csr_array(
        (np.ones(len(owners), np.float32), (owners, columns)), shape=(len(counts.terms), len(names))
    )
    every = Counts(counts.matrix @ spelling, pa.array(names, pa.string()))
    return every.columns(np.flatnonzero([*map(is_han, names)]))
