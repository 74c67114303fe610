"""One spelling for text that people would call the same."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
import opencc

from amscluster.text.markup import without_entities

SPACE = ord(" ")
HAN = "\u3400-\u9fff\U00020000-\U0003134f"  # for a pattern's brackets
_UNSEEN, _SPECIAL = 0, 1
_KANA = re.compile("[ぁ-ゖァ-ヺー]")
_SPELLING_MARK = re.compile("[\u0900-\u17ff\u3099\u309a]")  # vowel signs, and kana's voicing


class CharacterMap:
    """A rule about single characters, worked out once for each and applied by table look-up.

    The rule gives a code point, or 1 for a character that the caller must treat itself.
    """

    def __init__(self, rule: Callable[[str], int]) -> None:
        self._rule = rule
        self._table = np.zeros(0x110000, np.uint32)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        mapped = self._table.take(codes)
        if not mapped.all():
            for code in np.unique(codes[mapped == _UNSEEN]).tolist():
                self._table[code] = self._rule(chr(code))
            mapped = self._table.take(codes)
        return mapped


def is_han(character: str) -> bool:
    return HAN[0] <= character <= HAN[2] or HAN[3] <= character <= HAN[5]


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(codes: np.ndarray) -> str:
    return codes.tobytes().decode("utf-32-le")


def normalise(text: str) -> str:
    """Resolve entities, fold widths, case and Traditional characters, and blank out controls."""
    return fold_each([text])[0].lower()


def fold_each(texts: Sequence[str]) -> list[str]:
    """The texts as `normalise` gives them, except that A to Z keep their case."""
    texts = list(map(without_entities, texts))
    codes = code_points("".join(texts))
    simple = _fold_simple(codes)
    places = np.flatnonzero(simple == _SPECIAL)
    simple[places] = special = codes[places]
    whole, bounds = from_code_points(simple), [0, *accumulate(map(len, texts))]
    folded = [whole[start:stop] for start, stop in pairwise(bounds)]
    for row, (first, stop) in enumerate(pairwise(places.searchsorted(bounds).tolist())):
        if first < stop:
            folded[row] = _fold_special(folded[row], set(special[first:stop].tolist()))
    return folded


def _fold_special(text: str, codes: set[int]) -> str:
    traditional = []
    for character in map(chr, codes):
        plain = _fold(character)
        text = text.replace(character, plain)
        if _is_traditional(plain):
            traditional.append(plain)
    return _simplify(text, traditional) if traditional and not is_japanese(text) else text


def is_japanese(text: str) -> bool:
    return 10 * len(_KANA.findall(text)) > len(text)


def _simplify(text: str, traditional: list[str]) -> str:
    if len(traditional) >= min(len(text) / 25, 30):
        # Whole phrases decide what some characters become, so OpenCC sees the whole text.
        return _converter("tw2s").convert(text.replace("么", "麼"))
    # That would harm Simplified text that only quotes a few forms: 著 to 着, 乾 to 干.
    for character in traditional:
        text = text.replace(character, _converter("t2s").convert(character))
    return text


@cache
def _fold(character: str) -> str:
    category = unicodedata.category(character)
    # Soft hyphens, zero-width marks and accents sit inside words.
    if category == "Cf" or (category == "Mn" and not _SPELLING_MARK.match(character)):
        return ""
    if category[0] in "CZ":
        return character if character == "\n" else " "
    if character == "…":
        return "."
    folded = unicodedata.normalize("NFKC", character)
    letters = unicodedata.normalize("NFD", folded)
    # Segmenters break Latin words at an accented letter.
    if letters[0].isascii():
        return "".join(letter for letter in letters if not unicodedata.combining(letter))
    return folded.lower()


@cache
def _is_traditional(text: str) -> bool:
    """Whether the text is in Traditional characters.

    GB 2312 holds what Simplified text uses, with 乾 and others that OpenCC would change.
    """
    return not text.encode("gb2312", "ignore") and _converter("t2s").convert(text) != text


@cache
def _converter(rules: str) -> opencc.OpenCC:
    return opencc.OpenCC(rules)


@CharacterMap
def _fold_simple(character: str) -> int:
    folded = _fold(character)
    return ord(folded) if len(folded) == 1 and not _is_traditional(folded) else _SPECIAL
