"""Cutting text into tokens."""

import logging
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import lru_cache

from amscluster.text.languages import FOREIGN, cut_mixed
from amscluster.text.options import SEGMENTERS, TextOptions
from amscluster.text.spelling import join_chinese, join_english, joined, spell_each, spelling
from amscluster.text.terms import stop_words
from amscluster.util.errors import InputError

Cut = Callable[[str], list[str]]

_LATIN_RUN = re.compile("[A-Z][A-Z0-9]{2,}")
_MIXED = re.compile("[A-Z]{2}[^ -~]|[^ -~][A-Z]{2}")  # the ST of ST股 must not pass for an acronym


@lru_cache(maxsize=4)
def segmenter(options: TextOptions) -> Cut:
    """A function from raw text to its tokens, in order. `term_of` gives their terms."""
    spaced = spacer(options)
    return lambda text: spaced([text])[0].split()


@lru_cache(maxsize=4)
def spacer(options: TextOptions) -> Callable[[Sequence[str]], list[str]]:
    """A function from raw texts to the same with spaces between their tokens."""
    if options.segmenter not in SEGMENTERS:
        raise InputError(f"Unknown segmenter {options.segmenter!r}; use {', '.join(SEGMENTERS)}.")
    entries = {spelling(word).strip(): frequency for word, frequency in options.dictionary}
    phrases = {*entries, *(spelling(word).strip() for word in options.stop_words)}
    # An engine would find "ball" in "Football", and keeps Latin words whole without being told.
    chinese = {joined(word): count for word, count in entries.items() if not word.isascii()}
    cut, stopped = _engine(options.segmenter, chinese), stop_words(options)
    close_up = _closer({word for word in phrases if " " in word or _MIXED.search(word)})
    mixed = {run for word in chinese for run in _LATIN_RUN.findall(word)}

    def set_apart(run: re.Match[str]) -> str:
        # Or else jieba would find its word A股 in NBA股份.
        return run[0] if run[0] in mixed else f"\t{run[0]}\t"

    def cut_chinese(text: str) -> list[str]:
        return cut(_LATIN_RUN.sub(set_apart, text))

    def written(tokens: list[str]) -> str:
        return join_chinese(" ".join(tokens), stopped)

    def space(texts: Sequence[str]) -> list[str]:
        spaced = [join_english(close_up(text), stopped) for text in spell_each(texts, stopped)]
        plain = []
        for row, text in enumerate(spaced):
            if text.isascii():
                continue
            if options.segmenter == "whitespace":
                spaced[row] = join_chinese(text, stopped)
            elif FOREIGN.search(text):
                spaced[row] = written(cut_mixed(text, cut_chinese))
            else:
                plain.append(row)
        # In one call, during which rjieba lets other threads run.
        lines = written(cut_chinese("\n".join(spaced[row] for row in plain))).split("\n")
        for row, line in zip(plain, lines, strict=False):
            spaced[row] = line
        return spaced

    return space


def _closer(words: set[str]) -> Callable[[str], str]:
    """A function that closes up these words in a text, as "Wi-Fi" to WIFI.

    No engine matches a word across a space.
    """
    if not words:
        return str
    choices = "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))
    pattern = re.compile(f"(?<![A-Z0-9])(?:{choices})(?![A-Z0-9])", re.I)
    return lambda text: pattern.sub(lambda match: joined(match[0]).upper(), text)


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
