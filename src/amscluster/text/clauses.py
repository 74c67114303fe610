"""Texts cut into clauses, any part of which can be hashed at once.

Only letters count, whatever their case and width, so "Page 1 of 3" and "PAGE 2 OF 3" are one
clause. Models store these hashes: a change to them is a change of format.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from amscluster.text.normalise import CharacterMap, code_points

# What may lie between two letters. Digits, quotation marks and the like are merely _INLINE.
_DASH, _INLINE, _SPACE, _JOINER, _STOP, _FENCE, _EDGE = 1, 2, 4, 8, 16, 32, 64
_LETTERS = 128  # a letter is its code point above this
_SYLLABLES = _LETTERS + 0x2E80  # from here on, a character says as much as three Latin letters
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BETWEEN_TEXTS = "\uffff"
_BATCH = 200_000  # characters, so that the arrays stay in the processor's cache


@dataclass(frozen=True)
class Clauses:
    """Some texts, cut into clauses.

    Letters are numbered through all the texts, and clauses are ranges of them.
    """

    bounds: np.ndarray  # each clause's first letter, and then the end
    rows: np.ndarray  # the text that each clause is in
    fenced: np.ndarray  # for each bound: a bracket, a dash, a line's end or a text's lies there
    letters: np.ndarray
    places: np.ndarray  # of the letters in the joined texts
    offsets: np.ndarray  # of the texts there
    sums: np.ndarray  # running total of the hashes of pairs of letters

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Clauses":
        kinds = _kinds(code_points(_BETWEEN_TEXTS.join(["", *texts, ""])))
        offsets = np.cumsum([1, *(len(text) + 1 for text in texts)])
        kinds[offsets - 1] = _EDGE | _FENCE
        dashes = np.flatnonzero(kinds == _JOINER | _DASH)
        kinds[dashes[1:][np.diff(dashes) == 1]] = _FENCE  # a rule, even beside a number
        is_letter = kinds >= _LETTERS
        places, others = np.flatnonzero(is_letter), np.flatnonzero(~is_letter)
        letters = kinds.take(places)
        letters_before = others - np.arange(len(others))
        firsts = np.flatnonzero(np.diff(letters_before, prepend=-1))
        gaps, after = np.bitwise_or.reduceat(kinds.take(others), firsts), letters_before[firsts]
        padded = np.append(letters, np.uint32(0))
        in_chinese = np.maximum(padded[after - 1], padded[after]) >= _SYLLABLES
        spaced, joined = gaps & _SPACE > 0, gaps & _JOINER > 0
        breaks = (gaps >= _STOP) | (spaced & joined)
        breaks |= in_chinese & (spaced | (joined & (gaps & _INLINE == 0)))
        bounds = after[breaks]
        rows = offsets.searchsorted(places[bounds[:-1]], "right") - 1
        sums = _pair_hashes(padded[:-2], padded[1:-1]).cumsum()
        sums = np.concatenate([np.zeros(1, np.uint64), sums])
        return cls(
            bounds, rows, gaps[breaks] & (_FENCE | _DASH) > 0, letters, places, offsets, sums
        )

    def hashes(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        first = _pair_hashes(np.zeros(len(starts), np.uint32), self.letters[starts])
        return first + self.sums[stops - 1] - self.sums[starts]

    def sizes(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Roughly how much the ranges say, in Chinese characters."""
        ends = starts, (starts + stops) // 2, stops - 1
        dense = sum(map(self.is_chinese, ends))
        return (stops - starts) * (3 + 2 * dense) / 9

    def is_chinese(self, letters: np.ndarray) -> np.ndarray:
        return self.letters[letters] >= _SYLLABLES

    def splits_word(self, cuts: np.ndarray) -> np.ndarray:
        """Whether a cut before each of these letters would fall inside a spelt word."""
        spelt = np.maximum(self.letters[cuts - 1], self.letters[cuts]) < _SYLLABLES
        return spelt & (self.places[cuts] - self.places[cuts - 1] == 1)

    def spans(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """For each range of letters: its text's row, and its start and stop in that text."""
        first, last = self.places[starts], self.places[stops - 1]
        rows = self.offsets.searchsorted(first, "right") - 1
        return np.column_stack([rows, first - self.offsets[rows], last + 1 - self.offsets[rows]])


def batches(texts: Sequence[str]) -> Iterator[tuple[int, Sequence[str]]]:
    """The texts a few at a time, each time with the row of the first."""
    first = size = 0
    for stop, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH or stop == len(texts):
            yield first, texts[first:stop]
            first, size = stop, 0


def _pair_hashes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    mixed = first.astype(np.uint64)
    mixed <<= np.uint64(21)
    mixed |= second
    mixed *= _MIXER
    mixed ^= mixed >> np.uint64(29)
    return mixed


@CharacterMap
def _kinds(character: str) -> int:
    plain = unicodedata.normalize("NFKC", character).lower()[0]
    category = unicodedata.category(plain)
    if category[0] == "L":
        return _LETTERS + ord(plain)
    if plain in "\n\r()[]{}【】〔〕〖〗|_":
        return _FENCE
    if plain in ".-/":
        return _JOINER | _DASH * (plain == "-")
    if category[0] in "NM" or category in ("Pi", "Pf", "Cf", "Sc") or plain in "\"'、·《》「」%&+":
        return _INLINE
    return _SPACE if category[0] in "ZC" else _STOP
