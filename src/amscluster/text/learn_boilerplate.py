"""Learning a corpus's boilerplate: what recurs across documents that are otherwise different.

Reports of one event share sentences too, but then the rest of them is alike as well, and speaks
of the same things as the sentence. A passage that recurs is a candidate, and the documents that
have it are its hosts.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from amscluster.text.boilerplate import EDGE, Boilerplate, anchored, fringes, template_ngrams
from amscluster.text.clauses import Clauses, batches
from amscluster.text.count import tokenise
from amscluster.text.options import TextOptions
from amscluster.text.weights import tfidf, words_of

# Sizes are in Chinese characters.
_SENTENCE = 12
_SLOT = 4  # a name or search word that may vary inside a notice, or follow it
# A host's vote is the share of it that is its own, so that reprints have next to none.
_FEWEST_VOTES = 2.5
_FRINGE_SIZE, _FRINGE_SHARE = 2, 0.2  # of its anchor's hosts
_EDGE_FRINGE_SIZE, _EDGE_FRINGE_SHARE = 6, 0.02
_NOTICE_HOSTS = 10
_CODE = re.compile(r"[ -~]*[A-Za-z]\d[ -~]*")  # A320 and A350 have one hash, but are not one word
_READ_BYTES = 1500  # of each end of a text

_NGRAM_FEWEST_HOSTS, _NGRAM_SHARE = 10, 0.05

_TAG_LENGTH = 24
_DIGITS, _BREAK = re.compile(r"\d+"), re.compile(r"\W+")
_FEWEST_TAGS = 10
_VARIANTS = 5

FEWEST_HOSTS = 5
OWN_SIZE = 150  # how much of a host is compared, in Chinese characters
# Cosines. Articles of one desk are about 0.03 alike, and of one event over 0.12.
RELATED, UNRELATED = 0.04, 0.015
_ALIKE, _BEYOND_CHANCE = 0.06, 0.03
_COMPARED_HOSTS = 12  # the hosts that are compared
_BACKGROUND = 200  # any documents, to show how alike two are by chance


def learn_boilerplate(
    titles: Sequence[str], bodies: Sequence[str], options: TextOptions
) -> Boilerplate:
    """The clauses and fringes that are boilerplate in these documents.

    The documents must be distinct, and in an order that has nothing to do with their topics.
    """
    if len(bodies) < FEWEST_HOSTS:
        return Boilerplate()
    corpus = _Corpus([text for pair in zip(titles, bodies, strict=True) for text in pair], options)
    if not len(corpus.hashes):
        return Boilerplate()
    clauses = corpus.boilerplate_clauses()
    removed = np.isin(corpus.hashes, clauses)
    found = [corpus.boilerplate_fringes(removed, side) for side in (0, 1)]
    return Boilerplate(clauses, np.unique(np.concatenate(found)))


def _ends(text: str) -> str:
    """A long text without its middle, where there is little to learn."""
    reach = _READ_BYTES // (1 if text[:100].isascii() else 3)
    return f"{text[:reach]}\n{text[-reach:]}" if len(text) > 2 * reach else text


def _are_codes(wordings: list[str]) -> np.ndarray:
    return np.array([bool(_CODE.fullmatch(wording)) for wording in wordings], bool)


@dataclass(frozen=True)
class Evidence:
    """What tells boilerplate from news that recurs: its hosts differ, and are not about it."""

    hosts_differ: np.ndarray  # for each candidate
    related: np.ndarray  # wordings by candidates: likeness to the hosts' own words, beyond chance

    @classmethod
    def gather(
        cls,
        hosts: sparse.csr_array,
        own_texts: Callable[[np.ndarray], list[str]],
        wordings: list[list[str]],
        options: TextOptions,
    ) -> "Evidence":
        """The evidence about some candidates, from a few hosts of each.

        `hosts` is candidates by documents, and `own_texts` gives some documents' other text.
        """
        count, documents = hosts.shape
        if not count:
            return cls(np.zeros(0, bool), np.zeros((len(wordings), 0)))
        hosts = hosts.astype(np.float32)
        ranks = np.arange(hosts.nnz) - np.repeat(hosts.indptr[:-1], np.diff(hosts.indptr))
        hosts.data[ranks >= _COMPARED_HOSTS] = 0
        hosts.eliminate_zeros()
        background = min(documents, _BACKGROUND)
        compared = np.union1d(hosts.indices, np.arange(background))
        texts = own_texts(compared) + [text for each in wordings for text in each]
        vectors = tfidf(words_of(tokenise(texts, options).counts()).matrix)
        sums, present = hosts[:, compared] @ vectors[: len(compared)], np.diff(hosts.indptr)
        usual = vectors[:background].mean(axis=0)
        chance = (background * usual @ usual - 1) / max(background - 1, 1)
        alike = (sums.multiply(sums).sum(axis=1) - present) / np.maximum(present**2 - present, 1)
        said = [vectors[len(compared) + n * count :][:count] for n in range(len(wordings))]
        related = [each.multiply(sums).sum(axis=1) / present - each @ usual for each in said]
        return cls(alike < max(_ALIKE, chance + _BEYOND_CHANCE), np.array(related))

    def scattered(self) -> np.ndarray:
        """Which candidates have hosts that are like neither each other nor the candidate."""
        return self.hosts_differ & (self.related[0] < RELATED)


class _Corpus:
    """Every clause of the texts, which are each document's title and then its body."""

    def __init__(self, texts: list[str], options: TextOptions) -> None:
        texts = [_ends(text) for text in texts]
        self._texts, self._options = texts, options
        parts = []
        for first, batch in batches(texts):
            cut = Clauses.of(batch)
            ends = cut.bounds[:-1], cut.bounds[1:]
            spans = cut.spans(*ends) + np.array([first, 0, 0])
            fences = np.column_stack([cut.fenced[:-1], cut.fenced[1:]])
            parts.append((cut.hashes(*ends), cut.sizes(*ends), spans.astype(np.int32), fences))
        self.hashes, self._sizes, self._spans, self._fences = map(
            np.concatenate, zip(*parts, strict=True)
        )
        self._rows = self._spans[:, 0]
        self._documents, self._count = self._rows // 2, len(texts) // 2
        self._distinct, self._numbers = np.unique(self.hashes, return_inverse=True)
        self._shape = len(self._distinct), self._count
        self._hosts = np.diff(hosted(self._numbers, self._documents, self._shape).indptr)
        self._shared = self._not_own(self._hosts[self._numbers])
        own, whole = (self._by_document(self._sizes * part) for part in (~self._shared, 1))
        self._votes = own / np.maximum(whole, 1)

    def boilerplate_clauses(self) -> np.ndarray:
        shared = np.flatnonzero(self._shared)
        numbers = self._numbers[shared]
        firsts, lasts, long, at_edge, fenced = self._passages(shared)
        occurrences = np.bincount(self._numbers)

        def mostly(holds: np.ndarray) -> np.ndarray:
            return 2 * np.bincount(numbers, holds, len(occurrences)) >= occurrences

        hosts = hosted(numbers, self._documents[shared], self._shape)
        set_off = mostly(long | at_edge | fenced)
        candidates = np.flatnonzero(set_off & (hosts @ self._votes >= _FEWEST_VOTES))
        seen, first_seen = np.unique(numbers, return_index=True)
        example = first_seen[seen.searchsorted(candidates)]
        wordings = self._wordings(shared[example], shared[example])
        passages = self._wordings(firsts[example], lasts[example])
        evidence = self._evidence(hosts[candidates], self._spans, wordings, passages)
        repeated = occurrences[candidates] >= 2 * self._hosts[candidates]
        bracketed = mostly(fenced)[candidates]
        # One desk's advert or link has hosts that are alike, but it has nothing to do with them.
        advert = mostly(at_edge & (long | fenced))[candidates] & (evidence.related[1] < UNRELATED)
        advert |= bracketed & repeated & (evidence.related[0] < RELATED)
        advert &= self._hosts[candidates] >= _NOTICE_HOSTS
        # A bare acronym, or a name that each host repeats, is a subject. "(AFP)" is a credit.
        subject = np.array([w.isascii() and w.isupper() and len(w) < 5 for w in wordings], bool)
        subject |= repeated & ~mostly(long)[candidates]
        subject &= ~bracketed
        is_boilerplate = (evidence.scattered() | advert) & ~subject & ~_are_codes(wordings)
        # The name that ends a text after "Editor:" goes with it, though it is one desk's editor.
        after_boilerplate = np.isin(self._numbers[shared - 1], candidates[is_boilerplate]) & (
            shared > firsts
        )
        is_last = np.append(np.diff(self._rows) > 0, True)[shared]
        is_boilerplate |= mostly(after_boilerplate & is_last)[candidates] & (
            evidence.related[0] < UNRELATED
        )
        return self._distinct[candidates[is_boilerplate]]

    def boilerplate_fringes(self, removed: np.ndarray, side: int) -> np.ndarray:
        beside, anchors = anchored(self.hashes, self._rows, removed, side)
        wordings = self._wordings(beside, beside)
        cut = Clauses.of(wordings)
        keys, owners, starts, stops = fringes(cut, np.arange(len(beside)), anchors, side)
        _, anchor_numbers, anchor_counts = np.unique(
            anchors, return_inverse=True, return_counts=True
        )
        distinct, example, numbers = np.unique(keys, return_index=True, return_inverse=True)
        hosts = hosted(numbers, self._documents[beside[owners]], (len(distinct), self._count))
        at_edge = anchors[owners[example]] == EDGE
        fewest = np.where(
            at_edge,
            _EDGE_FRINGE_SHARE * self._count,
            _FRINGE_SHARE * anchor_counts[anchor_numbers[owners[example]]],
        )
        spans, sizes = cut.spans(starts, stops), cut.sizes(starts[example], stops[example])
        # A fringe that lies in the hosts' shared text was judged with its whole clause.
        glued = np.bincount(numbers, ~self._shared[beside[owners]], len(distinct))
        candidates = np.flatnonzero(
            (glued >= np.maximum(fewest, FEWEST_HOSTS))
            & (sizes >= np.where(at_edge, _EDGE_FRINGE_SIZE, _FRINGE_SIZE))
        )
        texts = [wordings[row][a:b] for row, a, b in spans[example[candidates]].tolist()]
        # The hosts are compared without the candidates.
        candidate_spans, lengths = (
            spans[np.isin(numbers, candidates)],
            np.zeros(len(beside), np.int32),
        )
        np.maximum.at(lengths, candidate_spans[:, 0], candidate_spans[:, 2] - candidate_spans[:, 1])
        rest = self._spans.copy()
        rest[beside, 1 + side] += -lengths if side else lengths
        evidence = self._evidence(hosts[candidates], rest, texts)
        return distinct[
            candidates[(~at_edge[candidates] | evidence.scattered()) & ~_are_codes(texts)]
        ]

    def _by_document(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._documents, values, self._count)

    def _not_own(self, hosts: np.ndarray) -> np.ndarray:
        """The clauses that are far commoner than their document's rarest sentence."""
        shared = np.zeros(len(hosts), bool)
        enough = np.minimum(_SENTENCE, 0.7 * self._by_document(self._sizes))
        for limit in FEWEST_HOSTS * 2 ** np.arange(int(hosts.max(initial=1)).bit_length()):
            has_rarer = self._by_document(self._sizes * (2 * hosts < limit)) >= enough
            shared |= has_rarer[self._documents] & (hosts >= limit)
        return shared

    def _passages(self, shared: np.ndarray) -> tuple[np.ndarray, ...]:
        """Facts about the passage, or run of shared clauses, that each shared clause is in.

        They are its first and last clause, and whether it is a sentence or more, lies at a text's
        edge, and has brackets or a line to itself.
        """
        rows = self._rows[shared]
        before = np.concatenate([[0], self._sizes.cumsum()])
        opens = np.diff(rows, prepend=-1) > 0
        opens[1:] |= before[shared[1:]] - before[shared[:-1] + 1] > _SLOT
        passage = opens.cumsum() - 1
        firsts, lasts = shared[opens][passage], shared[np.roll(opens, -1)][passage]
        text_starts = before[self._rows.searchsorted(np.arange(len(self._texts) + 1))]
        margin = np.minimum(
            before[firsts] - text_starts[rows], text_starts[rows + 1] - before[lasts + 1]
        )
        long, at_edge = before[lasts + 1] - before[firsts] >= _SENTENCE, margin <= _SLOT
        fenced = self._fences[firsts, 0] & self._fences[lasts, 1]
        return firsts, lasts, long, at_edge, fenced

    def _wordings(self, firsts: np.ndarray, lasts: np.ndarray) -> list[str]:
        spans = zip(self._spans[firsts].tolist(), self._spans[lasts, 2].tolist(), strict=True)
        return [self._texts[row][start:stop] for (row, start, _), stop in spans]

    def _evidence(
        self, hosts: sparse.csr_array, spans: np.ndarray, *wordings: list[str]
    ) -> Evidence:
        own_texts = partial(self._own_texts, spans)
        return Evidence.gather(hosts, own_texts, list(wordings), self._options)

    def _own_texts(self, spans: np.ndarray, documents: np.ndarray) -> list[str]:
        """The start of what these documents do not share."""
        own = np.flatnonzero(~self._shared & np.isin(self._documents, documents))
        before = np.concatenate([[0], self._sizes[own].cumsum()])[:-1]
        owners = self._documents[own]
        own = own[before - before[owners.searchsorted(owners)] < OWN_SIZE]
        pieces: dict[int, list[str]] = {document: [] for document in documents.tolist()}
        for row, start, stop in spans[own].tolist():
            pieces[row // 2].append(self._texts[row][start:stop][: 3 * OWN_SIZE])
        return [" ".join(each) for each in pieces.values()]


def learn_template_ngrams(texts: Sequence[str], options: TextOptions) -> np.ndarray:
    """The hashes of the fixed parts of notices that vary, as in 本文由某某撰写并授权发布.

    The texts have lost the rest of their boilerplate.
    """
    found = [_places(batch, first) for first, batch in batches(texts or [""])]
    hashes, spans = map(np.concatenate, zip(*found, strict=True))
    distinct, example, numbers = np.unique(hashes, return_index=True, return_inverse=True)
    hosts = hosted(numbers, spans[:, 0], (len(distinct), len(texts)))
    candidates = np.flatnonzero(
        np.diff(hosts.indptr) >= max(_NGRAM_FEWEST_HOSTS, _NGRAM_SHARE * len(texts))
    )

    def own_texts(rows: np.ndarray) -> list[str]:
        kept, _ = Boilerplate(template_ngrams=distinct[candidates]).split(
            [texts[row] for row in rows]
        )
        return [text[:OWN_SIZE] for text in kept]

    wordings = [texts[row][start:stop] for row, start, stop in spans[example[candidates]].tolist()]
    evidence = Evidence.gather(hosts[candidates], own_texts, [wordings], options)
    return distinct[candidates[evidence.hosts_differ & (evidence.related[0] < UNRELATED)]]


def _places(texts: Sequence[str], first_row: int) -> tuple[np.ndarray, np.ndarray]:
    """The hash and the span of every possible stamp."""
    cut = Clauses.of(texts)
    hashes, starts, stops = template_ngrams(cut)
    return hashes, cut.spans(starts, stops) + np.array([first_row, 0, 0])


def learn_site_words(
    kept: list[str], removed: list[list[str]], options: TextOptions
) -> tuple[str, ...]:
    """Words that are in tags and credits more often than anywhere else, such as a site's name.

    They also come in too many short variants for each to be learnt. `kept` and `removed` are as
    `Boilerplate.split` gives them.
    """
    tags: Counter[str] = Counter()
    for passages in removed:
        short = " ".join(passage for passage in passages if len(passage) <= _TAG_LENGTH)
        tags.update(set(_BREAK.split(_DIGITS.sub("", short.lower()))))
    rest = [text.lower() for text in kept]
    words = []
    for word in map(str.lower, tokenise(list(tags), options).terms.to_pylist()):
        tagged = [count for tag, count in tags.items() if word in tag]
        # The desk's name in one or two tags, as in "Daily Lottery", is a word of the news.
        telling = len(tagged) >= _VARIANTS or 2 * tags[word] > sum(tagged)
        common = len(word) > 1 and sum(tagged) >= _FEWEST_TAGS
        if telling and common and 0 < sum(word in text for text in rest) <= sum(tagged):
            words.append(word)
    return tuple(sorted(words))


def hosted(numbers: np.ndarray, documents: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Passages by the documents that have them."""
    return sparse.csr_array((np.ones(len(numbers), bool), (numbers, documents)), shape=shape)
