"""Sketches of documents, by which reprints are found without comparing the texts.

A document reprints another if they share most of their pairs of consecutive words. Words alone
cannot tell one day's bulletin from the next, so texts full of numbers must share those too.
"""

from collections.abc import Iterator

import numpy as np

from amscluster.text.count import Tokens

# A sketch is a MinHash of the word pairs, with 16 bits for each bin. In that of a text full of
# numbers, the last bin holds _HAS_NUMBERS and _NUMBER_BINS hold a MinHash of them, a byte each.
# Runs store sketches, so a change to them is a change of format.
BINS = 32
_NUMBER_BINS = slice(27, 31)
_EMPTY, _HAS_NUMBERS = 0xFFFF, 0xFFFE
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SHARED_PAIRS = 0.55  # Jaccard similarity
_NUMBER_HASHES, _SHARED_HASHES = 8, 5
# With fewer numbers, a changed date would pass for changed facts.
_FEWEST_NUMBERS, _NUMBERS_PER_TERM = 3, 0.1


def sketches(tokens: Tokens) -> np.ndarray:
    """Each document's sketch, as a row of `BINS` 16-bit numbers."""
    pairs, count = _word_pairs(tokens), len(tokens.starts) - 1
    minima = np.full((count, BINS), np.iinfo(np.uint64).max, np.uint64)
    bins = (pairs >> np.uint64(32)).astype(np.intp) % BINS
    np.minimum.at(minima.ravel(), tokens.rows * BINS + bins, pairs)
    sketch = minima.astype(np.uint16)

    rows, numerals = tokens.numeral_rows, tokens.numeral_hashes
    amounts, lengths = np.bincount(rows, minlength=count), np.diff(tokens.starts)
    is_full = (amounts >= _FEWEST_NUMBERS) & (amounts > _NUMBERS_PER_TERM * lengths) & (lengths > 0)
    rows, numerals, before = (
        each[is_full[rows]] for each in (rows, numerals, tokens.numeral_places)
    )
    # With the word before it, the 3 of "3 cases" is not that of "March 3".
    words = tokens.hashes[tokens.numbers[before - 1]] * (before > tokens.starts[rows])
    hashed = numerals ^ words
    lowest = np.full((_NUMBER_HASHES, count), np.iinfo(np.uint64).max, np.uint64)
    for each in lowest:
        hashed = (hashed ^ hashed >> np.uint64(29)) * _MIXER
        np.minimum.at(each, rows, hashed)
    sketch[is_full, _NUMBER_BINS] = lowest.T[is_full].astype(np.uint8, order="C").view(np.uint16)
    sketch[is_full, -1] = _HAS_NUMBERS
    return sketch


def fingerprints(tokens: Tokens) -> np.ndarray:
    """A number for each document, which is the same for those with the same sequence of words."""
    sums = np.full(len(tokens.starts) - 1, np.iinfo(np.uint64).max, np.uint64)
    np.add.at(sums, tokens.rows, _word_pairs(tokens))
    return sums


def similar_pairs(sketch: np.ndarray, order: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of the rows in `order` that share most of their word pairs, the lower row first.

    They come a band of two bins at a time. Each row is compared only with the one before it in
    `order` that has the same band, so the time is linear, and a pair may come more than once.
    """
    ranks = np.arange(len(order), dtype=np.uint64)
    for band in sketch.view(np.uint32).T:
        ordered = np.sort(band[order].astype(np.uint64) << np.uint64(32) | ranks)
        rows, buckets = order[ordered.astype(np.uint32)], ordered >> np.uint64(32)
        same = np.flatnonzero(buckets[1:] == buckets[:-1])
        lower, higher = np.sort([rows[same], rows[same + 1]], axis=0)
        first, second = sketch[lower], sketch[higher]
        filled = (first != _EMPTY) | (second != _EMPTY)
        filled[is_full_of_numbers(first) | is_full_of_numbers(second), _NUMBER_BINS.start :] = False
        alike = (filled & (first == second)).sum(axis=1) >= _SHARED_PAIRS * filled.sum(axis=1)
        yield lower[alike], higher[alike]


def numbers_agree(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For pairs of sketches, False where both texts are full of numbers and most of them differ."""
    ours, theirs = (each[:, _NUMBER_BINS].copy().view(np.uint8) for each in (first, second))
    shared = (ours == theirs).sum(axis=1) >= _SHARED_HASHES
    return shared | ~(is_full_of_numbers(first) & is_full_of_numbers(second))


def is_full_of_numbers(sketch: np.ndarray) -> np.ndarray:
    """Which sketches are of texts with several numbers, and more than one for every ten terms."""
    return sketch[:, -1] == _HAS_NUMBERS


def _word_pairs(tokens: Tokens) -> np.ndarray:
    """For each token, a hash of it and the one before it in its document."""
    words = tokens.hashes.take(tokens.numbers)
    before = np.roll(words, 1) * (np.diff(tokens.rows, prepend=-1) == 0)
    return (before * _MIXER ^ words) * _MIXER
