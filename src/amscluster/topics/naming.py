"""Keywords, phrases and a name for each topic and subtopic."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.text.grammar import aptness
from amscluster.text.options import TextOptions
from amscluster.text.phrases import MOST_MENTIONS, Excerpt, Mentions, distinct, excerpts_of, repeats
from amscluster.text.weights import document_frequencies
from amscluster.topics.summary import Topic

_SEPARATOR = " · "
_EXCERPT_LENGTH = 1000
_KEYWORDS = {"topic": 12, "subtopic": 8}
_CANDIDATES = 40
_HEADLINES = 100  # of a group, which show the words that editors find telling
_UNHEADLINED = 0.05  # keeps the worth of a word that is in none of them above 0
_PHRASES = 6
_NAME_PARTS = 3
_NAME_WIDTH = 30  # a name that is this wide gets no third part; Chinese characters count twice
# The share of a word's mentions that must be in one phrase, for that to stand for the word,
# and for it to be listed at all.
_WHOLE, _RECURRING = 0.5, 0.25
_RARE = 0.005  # a word gains little from being rarer than this in the other documents
_SHARED = 1.0  # added to a word's lift in the parent, so that a subtopic's name can say its subject
_LEAST_USE = 0.2
_COVERED = 0.25  # what a document counts for, once a part of the name speaks of it


@dataclass(frozen=True)
class Group:
    """A set of documents, as its size and the number of them that have each word."""

    size: int
    frequencies: np.ndarray  # how many of its documents have each word

    def lift(self, columns: np.ndarray, frequencies: np.ndarray, size: int) -> np.ndarray:
        """The log of how much commoner some words are in a part of it than in the rest."""
        if size == self.size:  # the only part has nothing to differ from
            return np.ones(len(frequencies))
        outside = (self.frequencies[columns] - frequencies + 1) / (self.size - size + 2) + _RARE
        return np.maximum(np.log((frequencies + 0.5) / (size + 1) / outside), 1e-3)


class Namer:
    """Describes groups of some documents by the words that tell them from the others.

    `documents` have a cleaned `title` and `text`, in an order that says nothing of their topics.
    `weights` are their TF-IDF over `words`: of all of them, or of those at `places`.
    """

    def __init__(
        self,
        weights: sparse.csr_array,
        words: Sequence[str],
        documents: pa.Table,
        options: TextOptions,
        places: np.ndarray | None = None,
    ) -> None:
        self._weights, self._words, self._options = weights, words, options
        self._titles, self._texts = documents["title"], documents["text"]
        self._headlines = documents["headline" if "headline" in documents.column_names else "title"]
        self._places = np.arange(len(documents)) if places is None else places
        self._everyone = Group(weights.shape[0], document_frequencies(weights))
        self._excerpts: dict[int, Excerpt] = {}

    def tree(self, topics: Sequence[Topic], members: Sequence[np.ndarray]) -> list[Topic]:
        """Describe topics, and the subtopics that follow them, given each one's rows."""
        described: list[Topic] = []
        groups = {
            topic.id: self.group(rows)
            for topic, rows in zip(topics, members, strict=True)
            if topic.parent is None
        }
        for topic, rows in zip(topics, members, strict=True):
            parent = None if topic.parent is None else groups[topic.parent]
            taken = [each.name for each in described if each.parent == topic.parent]
            described.append(self.describe(topic, rows, taken, parent))
        return described

    def group(self, rows: np.ndarray) -> Group:
        return Group(len(rows), document_frequencies(self._weights[rows]))

    def describe(
        self,
        topic: Topic,
        members: np.ndarray,
        taken: Collection[str] = (),
        parent: Group | None = None,
    ) -> Topic:
        """The topic with a name, keywords and phrases, which are taken from the rows `members`.

        `taken` are its siblings' names, and `parent` is the topic that it divides.
        """
        inside = self._weights[members]
        columns, worth = self._candidates(inside, parent)
        table = np.sqrt(inside[:, columns].toarray()) * worth  # documents by candidates
        table *= self._headline_factors(members[:_HEADLINES], columns, table[:_HEADLINES] > 0)

        @cache
        def mentions(place: int) -> Mentions:
            excerpts = self._examples(members[table[:, place] > 0][:MOST_MENTIONS])
            return Mentions(self._words[columns[place]], excerpts, self._options)

        def wholes(places: Iterable[int]) -> Iterable[str]:
            return (whole(place) for place in places if not mentions(place).is_fragment)

        @cache
        def whole(place: int) -> str:
            return mentions(place).phrase(_WHOLE)

        ranked = np.argsort(-table.sum(axis=0), kind="stable").tolist()
        keywords = distinct(wholes(ranked), _KEYWORDS[topic.level])
        longer = (
            mentions(place).phrase(_RECURRING)
            for place in ranked[: len(keywords)]
            if not mentions(place).is_fragment
        )
        words = {self._words[column].lower() for column in columns.tolist()}
        phrases = distinct((each for each in longer if each.lower() not in words), _PHRASES)
        name = _name(wholes(_covering(table)), taken) or f"{topic.level} {topic.id}"
        return replace(topic, name=name, keywords=keywords, phrases=phrases)

    def _candidates(
        self, inside: sparse.csr_array, parent: Group | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The columns of the best words, and what a use of each is worth."""
        size, frequencies = inside.shape[0], document_frequencies(inside)
        columns = np.flatnonzero(frequencies >= min(2, frequencies.max(initial=1)))
        frequencies = frequencies[columns]
        worth = self._everyone.lift(columns, frequencies, size)
        if parent is not None and parent.size > size:
            worth = np.sqrt(worth * (parent.lift(columns, frequencies, size) + _SHARED))
        sums = np.bincount(inside.indices, np.sqrt(inside.data), inside.shape[1])[columns]
        best = np.argsort(-sums * worth, kind="stable")[:_CANDIDATES]
        worth = worth[best] * [aptness(self._words[column]) for column in columns[best].tolist()]
        return columns[best][worth > 0], worth[worth > 0]

    def _headline_factors(
        self, rows: np.ndarray, columns: np.ndarray, is_used: np.ndarray
    ) -> np.ndarray:
        """For each candidate, a factor that is higher the more often it makes the headline.

        Editors put a story's subject in its headline, and leave words such as 负责人 for the body.
        """
        lines = [self._headlines[place].as_py() for place in self._places[rows].tolist()]
        headlines = [excerpt.lowered for excerpt in excerpts_of(lines)]
        words = [self._words[column].lower() for column in columns.tolist()]
        found = np.array([sum(word in headline for headline in headlines) for word in words])
        return np.sqrt(_UNHEADLINED + np.minimum(found / (is_used.sum(axis=0) + 1), 1))

    def _examples(self, rows: np.ndarray) -> list[Excerpt]:
        new = list(set(rows.tolist()).difference(self._excerpts))
        texts = [
            "\n".join(each[place].as_py()[:_EXCERPT_LENGTH] for each in (self._titles, self._texts))
            for place in self._places[new].tolist()
        ]
        self._excerpts.update(zip(new, excerpts_of(texts), strict=True))
        return [self._excerpts[row] for row in rows.tolist()]


def _covering(table: np.ndarray) -> Iterable[int]:
    """The candidates, each time the best for the documents that those before it leave out.

    Those that far fewer documents have than the first are passed over, since they would be filler.
    """
    attention, open_ = np.ones(len(table)), np.ones(table.shape[1], bool)
    users = np.count_nonzero(table, axis=0)
    while open_.any():
        best = int(np.where(open_, (table * attention[:, None]).sum(axis=0), -1).argmax())
        yield best
        if open_.all():
            open_ &= users >= _LEAST_USE * users[best]
        open_[best] = False
        attention[table[:, best] > 0] *= _COVERED


def _name(phrases: Iterable[str], taken: Collection[str]) -> str:
    """A name made of the first phrases.

    If a sibling has the same name, a later phrase takes the place of the last one.
    """
    used = [set(name.split(_SEPARATOR)) for name in taken]
    parts: list[str] = []
    for phrase in phrases:
        if repeats(phrase, parts):
            continue
        parts.append(phrase)
        width = sum(1 if character.isascii() else 2 for character in "".join(parts))
        if len(parts) == _NAME_PARTS or (len(parts) > 1 and width >= _NAME_WIDTH):
            if set(parts) not in used:
                break
            parts.pop()
    name = _SEPARATOR.join(parts)
    numbered = (f"{name} ({number})" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)
