"""What each story is about: its shared terms, its typical documents, a headline and keywords."""

import math
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.cluster.groups import membership
from amscluster.stories.days import UNDATED
from amscluster.stories.history import HEADLINE_SCHEMA, NO_STORY
from amscluster.stories.pairs import group_products
from amscluster.stories.signature import highest, pack, term_numbers, unpack
from amscluster.stories.vectors import ANCHOR_SCALE, Vectors
from amscluster.text.count import tokenise
from amscluster.text.credits import split_post, without_credits, without_hash_marks
from amscluster.text.grammar import aptness, is_word
from amscluster.text.markup import one_line
from amscluster.text.options import TextOptions
from amscluster.text.phrases import Mentions, distinct, excerpts_of
from amscluster.util.norms import unit_rows

NO_ROW = -1
_SHARED_TERMS = 24
_TYPICAL = 5  # documents of a story, whose headlines compete to name it
_TURN_SHARE = 0.25
_TELLING = 3  # terms; a headline with fewer names a subject, but not what happened

OPENING_COLUMNS = ["title", "opening"]
_BLOCK = 2000  # stories whose words are held at once
_LENGTH = 120
_KEYWORDS, _LONGEST_KEYWORD = 6, 7
_SENTENCE = re.compile(r"[^\n]{8,}?(?:(?=。)|[！？]|(?<=[a-z]{3})(?=\. )|$)", re.MULTILINE)
_TAGS = re.compile(r"(?<=.{10})(?:\s*\|[^|]{1,12})+$")  # as in "…|保姆|开庭"
_LATIN_WORD = re.compile(r"[A-Za-z0-9]+")


@dataclass(frozen=True)
class StorySummaries:
    """Some stories' shared terms and typical documents, with a row for each story."""

    stories: np.ndarray
    terms: np.ndarray  # packed
    typical: np.ndarray  # rows of documents, the most typical first, and then NO_ROW

    def rows(self) -> np.ndarray:
        """The typical documents, story by story."""
        return self.typical[self.typical != NO_ROW]

    @classmethod
    def of(
        cls,
        vectors: Vectors,
        stories: np.ndarray,
        rows: np.ndarray,
        is_latest: np.ndarray | None = None,
    ) -> "StorySummaries":
        """The summaries of the stories of some documents, which have these `rows` in their run.

        If `is_latest` is given, only the documents that it marks can be a story's typical ones.
        """
        members = np.flatnonzero(stories != NO_STORY)
        numbers, own = np.unique(stories[members], return_inverse=True)
        count, singles = len(numbers), membership(np.arange(len(stories)), len(stories))
        grouped = (membership(own, count) @ singles[members]).sorted_indices()
        blocks = (grouped[start : start + _BLOCK] for start in range(0, max(count, 1), _BLOCK))
        terms = np.vstack([_shared_terms(block, vectors) for block in blocks])

        own, members = np.sort(own), grouped.indices
        if is_latest is not None:
            own, members = own[is_latest[members]], members[is_latest[members]]
        both = sparse.vstack([grouped, singles], format="csr")
        typicality = group_products(vectors.rows, both, own, count + members)
        members = members[np.lexsort((-typicality, own))]
        ranks = np.arange(len(members)) - own.searchsorted(own)
        typical, top = np.full((count, _TYPICAL), NO_ROW), ranks < _TYPICAL
        typical[own[top], ranks[top]] = rows[members[top]]
        return cls(numbers, terms, typical)


def latest_turns(stories: np.ndarray, days: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` stories, the day on which it last took a turn, given its reports' days.

    That is the last day with a fair share of the reports of its busiest day, so one late comment
    does not rename a large story.
    """
    codes, reports = np.unique(stories.astype(np.int64) << 32 | days - UNDATED, return_counts=True)
    stories, days = codes >> 32, (codes & 2**32 - 1) + UNDATED
    busiest, turns = np.zeros(count, np.int64), np.full(count, UNDATED)
    np.maximum.at(busiest, stories[days != UNDATED], reports[days != UNDATED])
    is_turn = reports >= _TURN_SHARE * busiest[stories]
    np.maximum.at(turns, stories[is_turn], days[is_turn])
    return turns


def _shared_terms(grouped: sparse.csr_array, vectors: Vectors) -> np.ndarray:
    # Squaring the sums favours the terms that many of the documents have.
    shared = unit_rows((grouped @ vectors.rows).power(2))
    packed = pack(vectors.terms[shared.indices], np.sqrt(shared.data) * ANCHOR_SCALE)
    return highest(packed, shared.indptr, _SHARED_TERMS)


def headlines(summaries: StorySummaries, openings: pa.Table, options: TextOptions) -> pa.Table:
    """A table of each story's headline and keywords.

    `openings` has the title and the start of the text for each of `summaries.rows()`.
    """
    tables = [HEADLINE_SCHEMA.empty_table()]
    for start in range(0, len(summaries.typical), _BLOCK):
        own = slice(start, start + _BLOCK)
        block = StorySummaries(summaries.stories[own], summaries.terms[own], summaries.typical[own])
        tables.append(_headlines(block, openings[: len(block.rows())], options))
        openings = openings[len(block.rows()) :]
    return pa.concat_tables(tables).combine_chunks()


def _headlines(summaries: StorySummaries, openings: pa.Table, options: TextOptions) -> pa.Table:
    titles, starts = (openings[name].to_pylist() for name in OPENING_COLUMNS)
    rows = summaries.rows().tolist()
    lines = [_line(title, start) for title, start in zip(titles, starts, strict=True)]
    bounds = [0, *(summaries.typical != NO_ROW).sum(axis=1).cumsum().tolist()]
    tokens = tokenise(lines + [starts[first] for first in bounds[:-1]], options)
    numbers = term_numbers(tokens)
    term_of = dict(zip(numbers.tolist(), tokens.terms.to_pylist(), strict=True))
    flat = numbers[tokens.numbers].tolist()
    used = [sorted(set(flat[start:stop])) for start, stop in pairwise(tokens.starts.tolist())]
    weights, results = unpack(summaries.terms), []
    for story, (first, stop) in enumerate(pairwise(bounds)):
        own = slice(*weights.indptr[story : story + 2])
        weight = dict(zip(weights.indices[own].tolist(), weights.data[own].tolist(), strict=True))
        # A real title beats a first sentence. Then the one wins that says most, most briefly.
        merits = [
            (
                min(len(used[n]), _TELLING),
                bool(titles[n]),
                sum(weight.get(t, 0) for t in used[n]) / math.sqrt(len(used[n]) + 4),
            )
            for n in range(first, stop)
        ]
        best = first + merits.index(max(merits))
        seen = set(used[len(lines) + story]).union(*used[first:stop])
        words = {term_of[term]: weight[term] for term in weight if term in seen}
        texts = [f"{titles[n]}\n{starts[n]}" for n in range(first, stop)]
        keywords = _keywords(words, texts, options)
        results.append(
            {
                "id": summaries.stories[story],
                "row": rows[best],
                "name": lines[best],
                "keywords": keywords,
            }
        )
    return pa.Table.from_pylist(results, HEADLINE_SCHEMA)


def _keywords(weights: dict[str, float], texts: list[str], options: TextOptions) -> list[str]:
    """A story's keywords, from its terms' weights, spelt as its typical `texts` spell them."""
    worth = {word: weight * aptness(word) for word, weight in weights.items() if len(word) > 1}
    ranked = sorted((word for word in worth if worth[word]), key=lambda word: -worth[word])
    spelt = {word.lower(): word for word in _LATIN_WORD.findall(" ".join(texts))}
    excerpts = cache(lambda: excerpts_of(texts))

    # There are too many stories to look for every word's phrase; guessed words need it most.
    def shown(word: str) -> str:
        if is_word(word):
            return spelt.get(word, word)
        mentions = Mentions(word, excerpts(), options)
        if mentions.is_fragment:
            return ""
        phrase = mentions.phrase(1, 2)
        return phrase if len(phrase) <= _LONGEST_KEYWORD else word  # reports share whole sentences

    return distinct(filter(None, map(shown, ranked)), _KEYWORDS)


def _line(title: str, opening: str) -> str:
    """A document's headline: its title, a post's bracketed headline, or its first sentence."""
    if not title:
        title, opening = split_post(without_credits(opening))  # for runs that stored no headline
    if not title:
        opening = without_hash_marks(opening)
        title = match[0] if (match := _SENTENCE.search(opening)) else opening
    return one_line(_TAGS.sub("", title), _LENGTH)
