"""The whole phrase that a term stands for in some texts, spelt as they spell it.

Segmenters break the words that they don't know: 新质 and 生产力, 魏则 and 西. Where the texts
keep putting the same characters or words beside a term, those belong to it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from amscluster.text.grammar import GLUE, SUFFIXES, can_bound_phrase, is_word
from amscluster.text.normalise import HAN, fold_each, is_han
from amscluster.text.options import TextOptions
from amscluster.text.segment import segmenter
from amscluster.text.terms import term_of

MOST_MENTIONS = 16  # of a term, each in another text
_CONSTANT = 0.75  # of the mentions
_CONTEXT = 24  # characters on either side
_LONGEST_CHINESE, _LONGEST_ENGLISH = 12, 5  # characters, words
_CHINESE_RUN = re.compile(r"(?:[^\W_的]|·(?=\w))*")  # a dot joins the parts of a foreign name
_COMPLETION = 2  # characters that may be added to a name that the segmenter broke
_ENGLISH_RUN = re.compile(r"(?:[ -][A-Za-z0-9]+)*")
_ENGLISH_WORD = re.compile(r"[ -][A-Za-z0-9]+")

_WORD_RUN = re.compile(rf"[{HAN}]+|[^\W{HAN}]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ing|ers?|es?|s|y)$")


@dataclass(slots=True)
class Excerpt:
    """The start of a document, folded, in which phrases are looked for."""

    text: str
    lowered: str


def excerpts_of(texts: Sequence[str]) -> list[Excerpt]:
    return [Excerpt(text, text.lower()) for text in fold_each(texts)]


@dataclass(slots=True)
class _Mention:
    term: str  # as it is spelt there
    sides: tuple[Sequence[str], Sequence[str]]  # characters or words, from the term outwards


class Mentions:
    """Where some texts first use a term, since that is where names come in full."""

    def __init__(self, term: str, excerpts: Sequence[Excerpt], options: TextOptions) -> None:
        self._term, self._options = term, options
        self._is_chinese = any(map(is_han, term))
        self._mentions: list[_Mention] = []
        for excerpt in excerpts:
            if (start := self._find(excerpt)) >= 0:
                self._mentions.append(self._mention(excerpt.text, start, start + len(term)))
                if len(self._mentions) == MOST_MENTIONS:
                    break

    @property
    def is_fragment(self) -> bool:
        """Whether the term is only what a number leaves behind, as 天期逆 is of 7天期逆回购."""
        counted = sum(self._follows_number(mention, 0) for mention in self._mentions)
        return 2 * counted > len(self._mentions) and not is_word(self._term)

    def phrase(self, share: float, fewest: int = 3) -> str:
        """The longest phrase around the term that this share of its mentions have."""
        mentions, reach = self._mentions, [0, 0]
        if not mentions:
            return self._term
        needed = max(fewest, share * len(mentions))
        room = _LONGEST_CHINESE - len(self._term) if self._is_chinese else _LONGEST_ENGLISH - 1
        shares: dict[tuple[int, int], float] = {}  # of those that came so far, by side and reach
        while sum(reach) <= room:
            following = Counter(
                (side, mention.sides[side][reach[side]].lower())
                for mention in mentions
                for side in (1, 0)
                if reach[side] < len(mention.sides[side])
            )
            (side, unit), count = max(following.items(), key=lambda i: i[1], default=((0, ""), 0))
            if count < needed:
                break
            shares[side, reach[side] + 1] = count / len(mentions)
            place = slice(reach[side], reach[side] + 1)
            mentions = [m for m in mentions if "".join(m.sides[side][place]).lower() == unit]
            reach[side] += 1
        if sum(reach) > room:  # a stock sentence rather than a name
            reach = [min(each, 0 if is_word(self._term) else 1) for each in reach]
        before, after = self._trimmed(mentions[0], reach, shares) if shares else (0, 0)
        spellings = Counter(
            "".join([*m.sides[0][:before][::-1], m.term, *m.sides[1][:after]]) for m in mentions
        )
        # Headlines and the starts of sentences give capitals to any word.
        return max(spellings, key=lambda each: spellings[each] * (3 if each.islower() else 1))

    def _find(self, excerpt: Excerpt) -> int:
        text, term = excerpt.lowered, self._term
        if not term.islower() and term.isascii():
            text = excerpt.text  # an acronym, such as WHO
        start = text.find(term)
        while start >= 0 and not self._is_chinese:
            around = text[max(start - 1, 0) : start] + text[start + len(term) :][:1]
            if not any(each.isalnum() and not is_han(each) for each in around):
                break
            start = text.find(term, start + 1)
        return start

    def _mention(self, text: str, start: int, stop: int) -> _Mention:
        before, after = text[max(start - _CONTEXT, 0) : start][::-1], text[stop : stop + _CONTEXT]
        run = _CHINESE_RUN if self._is_chinese else _ENGLISH_RUN
        before, after = (match[0] if (match := run.match(s)) else "" for s in (before, after))
        if self._is_chinese:
            return _Mention(text[start:stop], (before, after))
        words = [word[::-1] for word in _ENGLISH_WORD.findall(before)]
        return _Mention(text[start:stop], (words, _ENGLISH_WORD.findall(after)))

    def _trimmed(
        self, mention: _Mention, reach: list[int], shares: dict[tuple[int, int], float]
    ) -> tuple[int, int]:
        """The reach on each side, cut back to a word that a phrase may start or end with."""
        term, kept = term_of(self._options), [0, 0]
        for side, words in enumerate(self._words(mention)):
            edge = self._term  # the outermost word that is kept
            for word, length in words:
                if length > reach[side]:
                    break
                is_constant = shares[side, length] >= _CONSTANT
                if term(word.upper()) is None:  # a stop word, unless in a name: Six Nations
                    if not is_constant:
                        break
                    fits = word.istitle() and word not in ("The", "A", "Mr")
                else:
                    fits = can_bound_phrase(word.lower(), side == 0, is_constant)
                if side == 0 and self._follows_number(mention, length):  # the 级 of 5.6级地震
                    break
                if fits:
                    kept[side], edge = length, word
            # The segmenter's guess is no whole name if the same letters always follow: 丁禹兮.
            rest = mention.sides[side][kept[side] : reach[side]]
            if (
                self._is_chinese
                and (len(edge) == 1 or not is_word(edge))
                and 0 < len(rest) <= _COMPLETION
                and all(is_han(each) and each not in GLUE for each in rest)
                and shares[side, reach[side]] >= _CONSTANT
                and not (side == 0 and self._follows_number(mention, reach[side]))
            ):
                kept[side] = reach[side]
        if reach[1] == kept[1] + 1 and mention.sides[1][kept[1]] in SUFFIXES:
            kept[1] += 1
        return kept[0], kept[1]

    def _follows_number(self, mention: _Mention, reach: int) -> bool:
        """Whether a digit stands before Chinese that starts this far before the term."""
        before = "".join(mention.sides[0][reach : reach + 1])
        first = mention.sides[0][reach - 1] if reach else self._term[0]
        return self._is_chinese and before.isdigit() and is_han(first)

    def _words(self, mention: _Mention) -> list[list[tuple[str, int]]]:
        """On each side, the words from the term outwards, and how far each reaches."""
        if not self._is_chinese:
            return [
                [(word.strip(" -"), n) for n, word in enumerate(side, 1)] for side in mention.sides
            ]
        before, after = map("".join, mention.sides)
        parts = (before[::-1] + mention.term + after).split("·")
        tokens = [token for part in parts for token in ("·", *segmenter(self._options)(part))][1:]
        ends = [end - len(before) for end in accumulate(map(len, tokens))]
        spans = list(zip(tokens, ends, strict=True))
        return [
            [(token, len(token) - end) for token, end in spans[::-1] if end < len(token)],
            [(token, end - len(mention.term)) for token, end in spans if end > len(mention.term)],
        ]


def distinct(phrases: Iterable[str], most: int) -> list[str]:
    """The first phrases that do not repeat one before them."""
    kept: list[str] = []
    for phrase in phrases:
        if not repeats(phrase, kept):
            kept.append(phrase)
            if len(kept) == most:
                break
    return kept


def repeats(phrase: str, others: list[str]) -> bool:
    """Whether a phrase says again what one of the others does."""
    return not all(map(_stems(phrase).isdisjoint, map(_stems, others)))


@lru_cache(maxsize=1000)
def _stems(phrase: str) -> set[str]:
    """Pairs of Chinese characters, and the starts of other words: Tory and Tories share one."""
    stems: set[str] = set()
    for run in _WORD_RUN.findall(phrase.lower()):
        if is_han(run[0]):
            stems.update(run[n : n + 2] for n in range(max(len(run) - 1, 1)))
        elif any(map(str.isdigit, run)):
            stems.add(run)
        else:
            stems.add(_ENDING.sub("", run)[:7])
    return stems
