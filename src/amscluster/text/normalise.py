"""One spelling for text that people would call the same."""

import html
import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
import opencc

SPACE = ord(" ")
_UNSEEN, _SPECIAL = 0, 1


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


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(codes: np.ndarray) -> str:
    return codes.tobytes().decode("utf-32-le")


def normalise(text: str) -> str:
    """Resolve entities, fold widths, case and Traditional characters, and blank out controls."""
    if "&" in text:
        # Scraped text is often escaped twice, as in "&amp;nbsp;".
        text = html.unescape(html.unescape(text.replace("&nbsp;", " ").replace("&nbsp", " ")))
    codes = code_points(text)
    folded = _fold_simple(codes)
    special = np.flatnonzero(folded == _SPECIAL)
    if not len(special):
        return from_code_points(folded)
    folded[special] = codes[special]
    text = from_code_points(folded)
    traditional = ""
    for character in map(chr, set(codes[special].tolist())):
        plain = _fold(character)
        text = text.replace(character, plain)
        if _is_traditional(plain):
            traditional += plain
    return _simplify(text, traditional) if traditional else text


def _simplify(text: str, traditional: str) -> str:
    """Whole phrases decide what some characters become, so OpenCC sees the whole text."""
    # Taiwan's rules (著 to 着, 么 to 幺) would harm Simplified text that only quotes a few forms.
    if len(traditional) < min(len(text) / 25, 30):
        return _converter("t2s").convert(text)
    return _converter("tw2s").convert(text.replace("么", "麼"))


@cache
def _fold(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cf", "Mn"):  # soft hyphens, zero-width marks and accents sit inside words
        return ""
    if category[0] in "CZ":
        return character if character == "\n" else " "
    if character == "…":
        return "."
    folded = unicodedata.normalize("NFKC", character).lower()
    letters = unicodedata.normalize("NFD", folded)
    # Segmenters break Latin words at an accented letter.
    if letters[0].isascii():
        return "".join(letter for letter in letters if not unicodedata.combining(letter))
    return folded


@cache
def _is_traditional(text: str) -> bool:
    return not text.isascii() and _converter("t2s").convert(text) != text


@cache
def _converter(rules: str) -> opencc.OpenCC:
    return opencc.OpenCC(rules)


@CharacterMap
def _fold_simple(character: str) -> int:
    folded = _fold(character)
    return ord(folded) if len(folded) == 1 and not _is_traditional(folded) else _SPECIAL
