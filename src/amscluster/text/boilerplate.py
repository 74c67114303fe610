"""What a corpus repeats around its articles, held as hashes, and its removal from texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

import numpy as np

from amscluster.text.clauses import Clauses, batches

EDGE = np.uint64(1)  # the anchor of a fringe at a text's start or end
_LONGEST_FRINGE = 100
_TELLING = 4  # a clause of this size is known again where it has run into another
_NGRAM, _MARGIN = 8, 60  # letters: of a stamp, and from the end of a text
_SIDES = np.array([0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_OPENERS, _CLOSERS = "([（【〔“‘《「", ")]）】〕”’》」"
_BRACKET = re.compile(f"[{re.escape(_OPENERS + _CLOSERS)}]")
_TRAIL = re.compile(rf"[\d%]*[^\w\n{re.escape(_OPENERS)}]*")


def _no_hashes() -> np.ndarray:
    return np.zeros(0, np.uint64)


@dataclass(frozen=True)
class Boilerplate:
    """A corpus's boilerplate, as sorted hashes of clauses, fringes and template n-grams.

    A fringe is the start or end of a clause: boilerplate that ran into the article with no
    punctuation between them. It counts only beside its anchor, the boilerplate that it belongs to.
    A template n-gram is a run of a few Chinese characters near an end of a text that is not short.
    """

    clauses: np.ndarray = field(default_factory=_no_hashes)
    fringes: np.ndarray = field(default_factory=_no_hashes)
    template_ngrams: np.ndarray = field(default_factory=_no_hashes)

    def split(self, texts: Sequence[str]) -> tuple[list[str], list[list[str]]]:
        """What is left of each text, and its passages of boilerplate."""
        kept: list[str] = list(texts)
        removed: list[list[str]] = [[] for _ in texts]
        for first, batch in batches(texts if any(map(len, vars(self).values())) else []):
            for row, spans in groupby(self._spans(Clauses.of(batch)).tolist(), itemgetter(0)):
                text, pieces, done, opened = batch[row], [], 0, ""
                for _, start, stop in spans:
                    piece = text[done:start].rstrip(_OPENERS)
                    removed[first + row].append(text[start:stop])
                    trail = _TRAIL.match(text, stop)
                    cut, done = done + len(piece), trail.end() if trail else stop
                    pieces.append(opened + piece + _parted(text, cut, done, _CLOSERS, _OPENERS))
                    opened = _parted(text, cut, done, _OPENERS, _CLOSERS)
                kept[first + row] = " ".join([*pieces, opened + text[done:]]).strip()
        return kept, removed

    def _spans(self, clauses: Clauses) -> np.ndarray:
        starts, stops = clauses.bounds[:-1], clauses.bounds[1:]
        hashes = clauses.hashes(starts, stops)
        removed = among(hashes, self.clauses)
        ranges = [(starts[removed], stops[removed])]
        for side in (0, 1):
            beside, anchors = anchored(hashes, clauses.rows, removed, side)
            keys, _, first, last = fringes(clauses, beside, anchors, side)
            whole = among(clauses.hashes(first, last), self.clauses)
            known = among(keys, self.fringes) | (whole & (clauses.sizes(first, last) >= _TELLING))
            ranges.append((first[known], last[known]))
        if len(self.template_ngrams):
            keys, first, last = template_ngrams(clauses)
            known = among(keys, self.template_ngrams)
            ranges.append((first[known], last[known]))
        starts, stops = (np.sort(np.concatenate(ends)) for ends in zip(*ranges, strict=True))
        # Ranges that touch in one text are one passage.
        apart = starts[1:] > stops[:-1]
        apart |= np.diff(clauses.spans(starts, starts + 1)[:, 0]) > 0
        opens = np.flatnonzero(np.append(len(starts) > 0, apart))
        return clauses.spans(starts[opens], np.roll(stops[opens - 1], -1))


def _parted(text: str, start: int, stop: int, brackets: str, mates: str) -> str:
    """The brackets that a cut would part from their mates, as in 【在希望的田野上·三夏时节】."""
    if not _BRACKET.search(text, start, stop):
        return ""
    cut, near = text[start:stop], text[max(start - _LONGEST_FRINGE, 0) : stop + _LONGEST_FRINGE]
    pairs = zip(brackets, mates, strict=True)
    return "".join(own for own, mate in pairs if own in cut and mate not in cut and mate in near)


def among(hashes: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which of the hashes are in `known`, which is sorted."""
    if not len(known):
        return np.zeros(len(hashes), bool)
    return known.take(known.searchsorted(hashes), mode="clip") == hashes


def anchored(
    hashes: np.ndarray, rows: np.ndarray, removed: np.ndarray, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The kept clauses with boilerplate or an edge before (side 0) or after (1), and its hash."""
    step = -1 if side else 1
    at_edge = np.diff(rows[::step], prepend=-1)[::step] != 0
    beside = np.flatnonzero(~removed & (at_edge | np.roll(removed, step)))
    return beside, np.where(at_edge[beside], EDGE, hashes.take(beside - step, mode="wrap"))


def fringes(
    clauses: Clauses, which: np.ndarray, anchors: np.ndarray, side: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Every start (side 0) or end (1) of some clauses: key, place in `which`, start and stop."""
    starts, stops = clauses.bounds[which], clauses.bounds[which + 1]
    counts = np.minimum(stops - starts, _LONGEST_FRINGE)
    owners = np.repeat(np.arange(len(which)), counts)
    lengths = 1 + np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    starts, stops = starts[owners], stops[owners]
    cuts = stops - lengths if side else starts + lengths
    whole = lengths == stops - starts
    whole[~whole] = ~clauses.splits_word(cuts[~whole])
    starts, stops = (cuts[whole], stops[whole]) if side else (starts[whole], cuts[whole])
    owners = owners[whole]
    return clauses.hashes(starts, stops) + anchors[owners] * _SIDES[side], owners, starts, stops


def template_ngrams(clauses: Clauses) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every place where a template n-gram could be: its hash, start and stop."""
    edges = clauses.places.searchsorted(clauses.offsets)
    first, last = edges[:-1], edges[1:] - _NGRAM
    long, steps = last - first >= _MARGIN, np.arange(_MARGIN - _NGRAM)
    starts = np.append(first[long, None] + steps, last[long, None] - steps)
    starts = starts[clauses.is_chinese(starts) & clauses.is_chinese(starts + _NGRAM - 1)]
    return clauses.hashes(starts, starts + _NGRAM), starts, starts + _NGRAM
