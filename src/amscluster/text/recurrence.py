"""Learning a corpus's boilerplate: what recurs across documents that are otherwise different."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse

from amscluster.text.boilerplate import EDGE, Boilerplate, anchored, fringes
from amscluster.text.clauses import Clauses, batches
from amscluster.text.evidence import FEWEST_HOSTS, OWN_SIZE, RELATED, UNRELATED, Evidence, hosted
from amscluster.text.options import TextOptions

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


def learn_boilerplate(
    titles: Sequence[str], bodies: Sequence[str], options: TextOptions
) -> Boilerplate:
    """The documents must be distinct, and in an order that has nothing to do with their topics."""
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
        suspects = np.flatnonzero(set_off & (hosts @ self._votes >= _FEWEST_VOTES))
        seen, first_seen = np.unique(numbers, return_index=True)
        example = first_seen[seen.searchsorted(suspects)]
        wordings = self._wordings(shared[example], shared[example])
        passages = self._wordings(firsts[example], lasts[example])
        evidence = self._evidence(hosts[suspects], self._spans, wordings, passages)
        repeated = occurrences[suspects] >= 2 * self._hosts[suspects]
        bracketed = mostly(fenced)[suspects]
        # One desk's advert or link has hosts that are alike, but it has nothing to do with them.
        advert = mostly(at_edge & (long | fenced))[suspects] & (evidence.related[1] < UNRELATED)
        advert |= bracketed & repeated & (evidence.related[0] < RELATED)
        advert &= self._hosts[suspects] >= _NOTICE_HOSTS
        # A bare acronym, or a name that each host repeats, is a subject. "(AFP)" is a credit.
        subject = np.array([w.isascii() and w.isupper() and len(w) < 5 for w in wordings], bool)
        subject |= repeated & ~mostly(long)[suspects]
        subject &= ~bracketed
        guilty = (evidence.scattered() | advert) & ~subject & ~_are_codes(wordings)
        # The name that ends a text after "Editor:" goes with it, though it is one desk's editor.
        after_guilty = np.isin(self._numbers[shared - 1], suspects[guilty]) & (shared > firsts)
        is_last = np.append(np.diff(self._rows) > 0, True)[shared]
        guilty |= mostly(after_guilty & is_last)[suspects] & (evidence.related[0] < UNRELATED)
        return self._distinct[suspects[guilty]]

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
        suspects = np.flatnonzero(
            (glued >= np.maximum(fewest, FEWEST_HOSTS))
            & (sizes >= np.where(at_edge, _EDGE_FRINGE_SIZE, _FRINGE_SIZE))
        )
        texts = [wordings[row][a:b] for row, a, b in spans[example[suspects]].tolist()]
        # The hosts are compared without the suspects.
        suspected, lengths = spans[np.isin(numbers, suspects)], np.zeros(len(beside), np.int32)
        np.maximum.at(lengths, suspected[:, 0], suspected[:, 2] - suspected[:, 1])
        rest = self._spans.copy()
        rest[beside, 1 + side] += -lengths if side else lengths
        evidence = self._evidence(hosts[suspects], rest, texts)
        return distinct[suspects[(~at_edge[suspects] | evidence.scattered()) & ~_are_codes(texts)]]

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
        """For each shared clause, of the run of them that it is in: the first and last, and whether
        it is a sentence or more, lies at a text's edge, and has brackets or a line to itself."""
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
