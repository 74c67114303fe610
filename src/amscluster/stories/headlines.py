"""A headline and keywords for each story, from the openings of its typical documents."""

import math
import re
from functools import cache
from itertools import pairwise

import pyarrow as pa

from amscluster.stories.gist import NO_ROW, Gists
from amscluster.stories.history import HEADLINE_SCHEMA
from amscluster.stories.signature import term_numbers, unpack
from amscluster.text.count import tokenise
from amscluster.text.grammar import aptness, is_word
from amscluster.text.one_line import one_line
from amscluster.text.options import TextOptions
from amscluster.text.phrases import Mentions, excerpts_of
from amscluster.text.repeats import distinct

OPENING_COLUMNS = ["title", "opening"]
_BLOCK = 2000  # stories whose words are held at once
_LENGTH = 120
_KEYWORDS, _LONGEST_KEYWORD = 6, 7
_SENTENCE = re.compile(r"[^\n]{8,}?(?:(?=。)|[！？]|(?<=[a-z]{3})(?=\. )|$)", re.MULTILINE)
_TAGS = re.compile(r"(?<=.{10})(?:\s*\|[^|]{1,12})+$")  # as in "…|保姆|开庭"
_DATELINE = re.compile(r"^.{0,16}?(?:\d日专?电|[报网]讯)[\s：:]*(?:[(（][^)）]{0,30}[)）])?\s*")
_LATIN_WORD = re.compile(r"[A-Za-z0-9]+")


def headlines(gists: Gists, openings: pa.Table, options: TextOptions) -> pa.Table:
    """`openings` has the title and the start of the text for each of `gists.rows()`."""
    tables = [HEADLINE_SCHEMA.empty_table()]
    for start in range(0, len(gists.typical), _BLOCK):
        own = slice(start, start + _BLOCK)
        block = Gists(gists.stories[own], gists.terms[own], gists.typical[own])
        tables.append(_headlines(block, openings[: len(block.rows())], options))
        openings = openings[len(block.rows()) :]
    return pa.concat_tables(tables).combine_chunks()


def _headlines(gists: Gists, openings: pa.Table, options: TextOptions) -> pa.Table:
    titles, starts = (openings[name].to_pylist() for name in OPENING_COLUMNS)
    rows = gists.rows().tolist()
    lines = [_line(title, start) for title, start in zip(titles, starts, strict=True)]
    bounds = [0, *(gists.typical != NO_ROW).sum(axis=1).cumsum().tolist()]
    tokens = tokenise(lines + [starts[first] for first in bounds[:-1]], options)
    numbers = term_numbers(tokens)
    term_of = dict(zip(numbers.tolist(), tokens.terms.to_pylist(), strict=True))
    flat = numbers[tokens.numbers].tolist()
    used = [sorted(set(flat[start:stop])) for start, stop in pairwise(tokens.starts.tolist())]
    weights, results = unpack(gists.terms), []
    for story, (first, stop) in enumerate(pairwise(bounds)):
        own = slice(*weights.indptr[story : story + 2])
        weight = dict(zip(weights.indices[own].tolist(), weights.data[own].tolist(), strict=True))
        # A real title beats a first sentence; then the one that says most of the story, briefly.
        merits = [
            (bool(titles[n]), sum(weight.get(t, 0) for t in used[n]) / math.sqrt(len(used[n]) + 4))
            for n in range(first, stop)
        ]
        best = first + merits.index(max(merits))
        seen = set(used[len(lines) + story]).union(*used[first:stop])
        words = {term_of[term]: weight[term] for term in weight if term in seen}
        texts = [f"{titles[n]}\n{starts[n]}" for n in range(first, stop)]
        keywords = _keywords(words, texts, options)
        results.append(
            {
                "id": gists.stories[story],
                "row": rows[best],
                "name": lines[best],
                "keywords": keywords,
            }
        )
    return pa.Table.from_pylist(results, HEADLINE_SCHEMA)


def _keywords(weights: dict[str, float], texts: list[str], options: TextOptions) -> list[str]:
    worth = {word: weight * aptness(word) for word, weight in weights.items() if len(word) > 1}
    ranked = sorted((word for word in worth if worth[word]), key=lambda word: -worth[word])
    spelt = {word.lower(): word for word in _LATIN_WORD.findall(" ".join(texts))}
    excerpts = cache(lambda: excerpts_of(texts))

    # There are too many stories to look for every word's phrase; guessed words need it most.
    def shown(word: str) -> str:
        if is_word(word):
            return spelt.get(word, word)
        phrase = Mentions(word, excerpts(), options).phrase(1, 2)
        return phrase if len(phrase) <= _LONGEST_KEYWORD else word  # reports share whole sentences

    return distinct(map(shown, ranked), _KEYWORDS)


def _line(title: str, opening: str) -> str:
    if not title:
        opening = _DATELINE.sub("", opening.strip()) or opening
        title = match[0] if (match := _SENTENCE.search(opening)) else opening
    return one_line(_TAGS.sub("", title), _LENGTH)
