"""Counting the terms of documents."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from amscluster.text.options import TextOptions
from amscluster.text.segment import joined, segmenter, spelling

DROPPED = -1
LONGEST_TERM = 40


@dataclass(frozen=True)
class Counts:
    """Documents by terms. Terms are sorted, so the order of documents leaves no trace in them."""

    matrix: sparse.csr_array
    terms: list[str]


class TermNumbers(dict[str, int]):
    """Token to column, deciding about each distinct token once."""

    def __init__(self, options: TextOptions, column_of: Callable[[str], int]) -> None:
        self._stop_words = stop_words(options)
        self._column_of = column_of

    def __missing__(self, token: str) -> int:
        term = token.lower().strip()
        wanted = term not in self._stop_words and _can_be_term(term)
        column = self[token] = self._column_of(term) if wanted else DROPPED
        return column


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U0003134f"


def _can_be_term(term: str) -> bool:
    if len(term) == 1:
        return is_han(term)
    return 1 < len(term) <= LONGEST_TERM and not term.isdecimal()


@lru_cache(maxsize=4)
def stop_words(options: TextOptions) -> frozenset[str]:
    import stopwordsiso

    def as_terms(words: Iterable[str]) -> set[str]:
        return {joined(word).lower() for word in spelling_of_each(words)}

    # A word in the user's dictionary is wanted, whatever the built-in lists say.
    wanted = as_terms(word for word, _ in options.dictionary)
    built_in = stopwordsiso.stopwords(["zh", "en"]) - _TOPICAL
    return frozenset((built_in - wanted) | as_terms(options.stop_words))


def spelling_of_each(words: Iterable[str]) -> list[str]:
    return [spelling(word) for word in words]


# The English list holds every country's domain name; these are words of the news.
_TOPICAL = {"ai", "uk", "tv", "pc", "eu", "un", "computer", "web", "website", "research"}


def count_terms(texts: Iterable[str], options: TextOptions) -> Counts:
    """Segment the texts and count each term: words, and Chinese characters that stand alone."""
    columns: dict[str, int] = {}
    numbers = TermNumbers(options, lambda term: columns.setdefault(term, len(columns)))
    sequences = number_tokens(texts, options, numbers)
    return merge_counts([Counts(tally(sequences, len(columns)), list(columns))])


def number_tokens(
    texts: Iterable[str], options: TextOptions, numbers: TermNumbers
) -> list[np.ndarray]:
    """Each text as the columns of its tokens, in order."""
    number = numbers.__getitem__
    return [
        np.fromiter(map(number, tokens), np.int32, len(tokens))
        for tokens in map(segmenter(options), texts)
    ]


def tally(sequences: Sequence[np.ndarray], width: int) -> sparse.csr_array:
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
    """Stack the parts' documents over the sorted union of their terms."""
    terms = sorted(set().union(*(part.terms for part in parts)))
    column_of = {term: column for column, term in enumerate(terms)}
    blocks = []
    for part in parts:
        columns = np.fromiter(map(column_of.__getitem__, part.terms), np.int32, len(part.terms))
        old = part.matrix
        blocks.append(
            sparse.csr_array(
                (old.data, columns[old.indices], old.indptr), shape=(old.shape[0], len(terms))
            )
        )
    matrix = sparse.vstack(blocks, format="csr")
    matrix.sort_indices()
    return Counts(matrix, terms)
