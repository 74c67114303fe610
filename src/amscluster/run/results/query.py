"""Searches, with the meaning that they have in the report's explorer/search.js.

A document matches if its title or text holds every word or "quoted phrase", in any case or width.
OR joins its two neighbours, NOT excludes what follows it, and beside these brackets group.
"""

import re
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_WORDS = re.compile(r'["“][^"“”]+["”]|\S+')
_WORDS_AND_BRACKETS = re.compile(r'["“][^"“”]+["”]|[()（）]|[^\s()（）]+')
_OPERATORS = {"AND", "OR", "NOT"}
_OPENING, _CLOSING = ("(", "（"), (")", "）")
_WORD_LETTERS = r"\p{Latin}\p{Cyrillic}\p{Greek}\p{Nd}"  # in these scripts a word must match whole
_ALIKE = ("'‘’＇", '"“”＂')
_SPACES = r"[\t-\r\p{Z}\x{feff}]+"
_WIDER = 0xFEE0


@dataclass(frozen=True)
class Query:
    """A word or a phrase, or else that `all`, `any` or `none` of some queries match."""

    kind: Literal["word", "all", "any", "none"]
    word: str = ""
    parts: tuple["Query", ...] = ()

    @classmethod
    def read(cls, text: str) -> "Query":
        """Any text is a query. An operator or a bracket that lacks its partner is passed over."""
        tokens = _WORDS_AND_BRACKETS.findall(text)
        tokens = (tokens if _OPERATORS.intersection(tokens) else _WORDS.findall(text))[::-1]
        return _sequence(tokens, is_inner=False) or cls("any")

    def matches(self, titles: pa.Array, texts: pa.Array) -> np.ndarray:
        """Which of these readable documents match."""
        if self.kind == "word":
            found = (_holding(each, _pattern(self.word)) for each in (titles, texts))
            return reduce(np.logical_or, found)
        each = np.array([part.matches(titles, texts) for part in self.parts], bool)
        each = each.reshape(len(self.parts), len(texts))
        counts = each.sum(axis=0)
        return {"all": counts == len(self.parts), "any": counts > 0, "none": counts == 0}[self.kind]


def _sequence(tokens: list[str], is_inner: bool) -> Query | None:
    """The query up to the end or to a closing bracket. The next token is the list's last."""
    choices: list[list[Query]] = []
    is_joined = False
    while tokens:
        if tokens[-1] in ("AND", "OR", *_CLOSING):
            if (token := tokens.pop()) in _CLOSING and is_inner:
                break
            is_joined = token == "OR" and bool(choices)
        elif operand := _operand(tokens):
            choices.append([*choices.pop(), operand] if is_joined else [operand])
            is_joined = False
    parts = tuple(Query("any", parts=tuple(each)) for each in choices)
    return Query("all", parts=parts) if parts else None


def _operand(tokens: list[str]) -> Query | None:
    if not tokens or tokens[-1] in ("AND", "OR", *_CLOSING):
        return None
    if (token := tokens.pop()) == "NOT":
        return (excluded := _operand(tokens)) and Query("none", parts=(excluded,))
    if token in _OPENING:
        return _sequence(tokens, is_inner=True)
    word = token[1:-1].strip() if re.fullmatch('["“][^"“”]+["”]', token) else token
    return Query("word", word) if word else None


def _holding(texts: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(texts, pattern, ignore_case=True)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def _pattern(word: str) -> str:
    is_first, is_last = _holding(pa.array([word[0], word[-1]]), f"[{_WORD_LETTERS}]")
    start, end = (
        f"(?:^|[^{_WORD_LETTERS}])" * int(is_first),
        f"(?:$|[^{_WORD_LETTERS}])" * int(is_last),
    )
    return start + _SPACES.join("".join(map(_spellings, each)) for each in word.split()) + end


def _spellings(character: str) -> str:
    code = ord(character) - _WIDER * (0xFF00 < ord(character) < 0xFF5F)
    codes = (code, code + _WIDER) if code < 0x7F else (code,)
    alike = next((marks for marks in _ALIKE if character in marks), None)
    return "[" + (alike or "".join(rf"\x{{{each:x}}}" for each in codes)) + "]"
