"""Cutting text into words."""

import logging
import re
import tempfile
from collections.abc import Callable
from functools import lru_cache

from amscluster.errors import InputError
from amscluster.text.normalise import (
    SPACE,
    CharacterMap,
    code_points,
    from_code_points,
    normalise,
)
from amscluster.text.options import SEGMENTERS, TextOptions

Cut = Callable[[str], list[str]]

_HAN = re.compile("[\u3400-\u9fff]")
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+")
_MODEL_NUMBER = re.compile(r"-(?<=[a-z]-)(?=\d)")  # F-16 and F16 are one term


@lru_cache(maxsize=4)
def segmenter(options: TextOptions) -> Cut:
    """A function from raw text to its tokens, in order. Latin letters come in upper case."""
    if options.segmenter not in SEGMENTERS:
        raise InputError(f"Unknown segmenter {options.segmenter!r}; use {', '.join(SEGMENTERS)}.")
    entries = {spelling(word): frequency for word, frequency in options.dictionary}
    cut = _engine(options.segmenter, {joined(word): count for word, count in entries.items()})
    # No engine matches a dictionary word across a space, so "Wi-Fi" is closed up beforehand.
    broken = sorted((word for word in entries if " " in word), key=len, reverse=True)
    close_up = re.compile(f"(?<![A-Z0-9])(?:{'|'.join(map(re.escape, broken))})(?![A-Z0-9])")

    def segment(text: str) -> list[str]:
        text = spelling(text)
        if broken:
            text = close_up.sub(lambda match: joined(match[0]), text)
        return cut(text) if not text.isascii() and _HAN.search(text) else text.split()

    return segment


def spelling(text: str) -> str:
    """Text as the engines see it: normalised, with spaces for punctuation and addresses."""
    text = normalise(text)
    if "://" in text or "www." in text:
        text = _ADDRESS.sub(" ", text)
    return from_code_points(_word_characters(code_points(_MODEL_NUMBER.sub("", text))))


def joined(word: str) -> str:
    return word.replace(" ", "")


@CharacterMap
def _word_characters(character: str) -> int:
    # jieba's dictionary spells its mixed words in upper case: A股, B超, T恤.
    if character.isalnum():
        return ord(character.upper() if character.isascii() else character)
    return SPACE


def _engine(name: str, dictionary: dict[str, int | None]) -> Cut:
    if name == "whitespace":
        return str.split
    if name == "rjieba":
        import rjieba

        if not dictionary:
            return rjieba.cut
        engine = rjieba.Jieba()
        cut = engine.cut
    else:
        import jieba

        jieba.setLogLevel(logging.ERROR)
        engine = jieba.Tokenizer()
        # By default jieba unmarshals a cache that anyone can plant in the shared temp folder.
        with tempfile.TemporaryDirectory() as engine.tmp_dir:
            engine.initialize()
        cut = engine.lcut
    for word, frequency in dictionary.items():
        if word:
            engine.add_word(word, frequency, None)
    return cut
