"""Counting the terms of documents."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

import numpy as np
from scipy import sparse

from amscluster.text.options import TextOptions
from amscluster.text.segment import joined, segmenter, spelling

DROPPED = -1
LONGEST_TERM = 40
_REMEMBERED_TOKENS = 1_000_000
# The English stop list was made for web search; these are words of the news.
_TOPICAL = {"ai", "bill", "computer", "fire", "microsoft", "novel", "research", "tv", "uk", "web"}


@dataclass(frozen=True)
class Counts:
    """Documents by terms."""

    matrix: sparse.csr_array
    terms: list[str]

    def columns(self, columns: np.ndarray) -> "Counts":
        return Counts(self.matrix[:, columns], [self.terms[column] for column in columns.tolist()])

    def over(self, column_of: Mapping[str, int]) -> sparse.csr_array:
        """The counts over another vocabulary; terms outside it are dropped."""
        found = map(column_of.get, self.terms, repeat(DROPPED))
        columns = np.fromiter(found, np.int32, len(self.terms)).take(self.matrix.indices)
        kept = np.flatnonzero(columns != DROPPED)
        starts = kept.searchsorted(self.matrix.indptr).astype(np.int32)
        shape = self.matrix.shape[0], len(column_of)
        matrix = sparse.csr_array((self.matrix.data[kept], columns[kept], starts), shape=shape)
        # Sorted by a round trip, which takes linear time. Sums then run in one order in any batch.
        return matrix.tocsc().tocsr()


class _Vocabulary(dict[str, int]):
    """Token to term number, deciding about each distinct token once."""

    def __init__(self, options: TextOptions) -> None:
        self.stop_words = stop_words(options)
        self.terms: list[str] = []

    def __missing__(self, token: str) -> int:
        term = token.lower()
        number = DROPPED
        if term not in self.stop_words and can_be_term(term):
            number = len(self.terms)
            self.terms.append(term)
        self[token] = number
        return number


@lru_cache(maxsize=4)
def _vocabulary(options: TextOptions, thread: int) -> _Vocabulary:
    return _Vocabulary(options)


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U0003134f"


def can_be_term(term: str) -> bool:
    if len(term) == 1:
        return is_han(term)
    return 1 < len(term) <= LONGEST_TERM and not term.isdecimal()


@lru_cache(maxsize=4)
def stop_words(options: TextOptions) -> frozenset[str]:
    import stopwordsiso

    def as_terms(words: Iterable[str]) -> set[str]:
        return {joined(spelling(word)).lower() for word in words}

    # A word in the user's dictionary is wanted, whatever the built-in lists say.
    wanted = as_terms(word for word, _ in options.dictionary)
    built_in = stopwordsiso.stopwords(["zh", "en"]) - _TOPICAL
    return frozenset((built_in - wanted) | as_terms(options.stop_words))


@dataclass(frozen=True)
class Tokens:
    """Each text as the numbers of its tokens in `terms`, or DROPPED."""

    sequences: list[np.ndarray]
    terms: list[str]

    def counts(self) -> Counts:
        counts = Counts(_tally(self.sequences, len(self.terms)), self.terms)
        return counts.columns(np.flatnonzero(np.bincount(counts.matrix.indices)))


def tokenise(texts: Iterable[str], options: TextOptions) -> Tokens:
    """Segment the texts. Terms are words, and Chinese characters that stand alone."""
    if len(_vocabulary(options, threading.get_ident())) > _REMEMBERED_TOKENS:
        _vocabulary.cache_clear()
    vocabulary = _vocabulary(options, threading.get_ident())
    number = vocabulary.__getitem__
    sequences = [
        np.fromiter(map(number, tokens), np.int32, len(tokens))
        for tokens in map(segmenter(options), texts)
    ]
    return Tokens(sequences, vocabulary.terms)


def _tally(sequences: Sequence[np.ndarray], width: int) -> sparse.csr_array:
    """Count the columns in each sequence."""
    # NumPy's vectorised sort of each short row beats SciPy's sum_duplicates several times over.
    rows = [np.sort(sequence) for sequence in sequences]
    ends = np.cumsum([0, *map(len, rows)])
    columns = np.concatenate([*rows, np.array([DROPPED], np.int32)])
    changes = np.ones(len(columns), bool)
    np.not_equal(columns[1:], columns[:-1], out=changes[1:])
    changes[ends] = True
    starts = np.flatnonzero(changes)
    lengths, starts = np.diff(starts), starts[:-1]
    kept = columns[starts] != DROPPED
    starts = starts[kept]
    row_starts = starts.searchsorted(ends).astype(np.int32)
    return sparse.csr_array(
        (lengths[kept].astype(np.float32), columns[starts], row_starts), shape=(len(rows), width)
    )


def merge_counts(parts: Sequence[Counts]) -> Counts:
    """Stack the parts' documents over their sorted terms, in which row order leaves no trace."""
    terms = sorted(set().union(*(part.terms for part in parts)))
    column_of = numbered(terms)
    blocks = [part.over(column_of) for part in parts] or [sparse.csr_array((0, 0), dtype="f4")]
    return Counts(sparse.vstack(blocks, format="csr"), terms)


def numbered(terms: Sequence[str]) -> dict[str, int]:
    return dict(zip(terms, range(len(terms)), strict=True))
