"""A period's events, the most important first.

Nothing later than the period is read. So its documents are grouped here and not by the run's
stories, which later documents help to join and to name. The work is bounded by the period's size.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.news_words import news_value
from amscluster.run.results.period import Period
from amscluster.run.results.sentences import headline_of
from amscluster.run.results.timeline import days_of
from amscluster.stories.signature import as_rows
from amscluster.stories.vectors import Vectors

LEADS = 5
_CANDIDATES, _HEAVIEST = 1500, 200  # of a larger period, a sample and its heaviest can lead
_PAST = 3000  # documents
_RECENT_DAYS = 3
# Cosines. Two reports count as alike in part from the first, and in full from the second.
_ALIKE = 0.1, 0.3
_CORE, _MEMBER, _REPEAT = 0.25, 0.17, 0.8
# What counts in a score, beside the logarithms of the numbers of like reports and of outlets.
_USUAL, _WORDS, _WEIGHT = 1.0, 1.5, 0.5
_ONE_WORD = 0.5  # one shared word makes no event, so this much of the strongest is left out


@dataclass(frozen=True)
class Event:
    """The reports of one event within a period."""

    headline: str
    rows: np.ndarray  # the one that has the headline, and then the most typical first
    earlier: np.ndarray  # reports of it before the period, the oldest first
    is_news: bool  # false for comment, and for what repeats an earlier report


def find_events(edited: EditedRun, period: Period, count: int = LEADS) -> list[Event]:
    """At most `count` events, no two of which share a document. The first LEADS are the leads."""
    if not len(period.rows):
        return []
    return list(islice(_Ranking(edited, period).events(), count))


def typical_row(edited: EditedRun, rows: np.ndarray) -> int:
    """The one of these rows that is most like the others."""
    rows = rows[np.argsort(edited.placed["hash"].to_numpy()[rows], kind="stable")[:_CANDIDATES]]
    vectors = _vectors(edited, rows)
    return int(rows[(vectors @ vectors.sum(axis=0)).round(4).argmax()])


class _Ranking:
    """Documents are known here by their place in `_rows`, and candidates are the first places."""

    def __init__(self, edited: EditedRun, period: Period) -> None:
        rows = period.rows[np.argsort(edited.placed["hash"].to_numpy()[period.rows], kind="stable")]
        facts = edited.run.take("documents", rows, ["source", "weight"])
        weights = _relative_weights(facts["weight"])
        is_heavy = np.zeros(len(rows), bool)
        is_heavy[np.argsort(-weights, kind="stable")[:_HEAVIEST]] = True
        order = np.argsort(~is_heavy, kind="stable")
        self._rows, self._past, chosen = rows[order], period.past[-_PAST:], order[:_CANDIDATES]
        both = _vectors(edited, np.concatenate([self._rows, self._past]))
        self._vectors = both[: len(rows)]
        self._own, self._before = _Reports(self._vectors), _Reports(both[len(rows) :])
        self._headlines = _headlines(edited, rows[chosen])
        self._weights = weights[chosen]
        self._values = np.array([*map(news_value, self._headlines)])

        candidates = self._vectors[: len(chosen)]
        today, before = _Reports(candidates).likeness(candidates), self._before.likeness(candidates)
        self._is_repeat = before.max(axis=1, initial=0) >= _REPEAT
        np.fill_diagonal(today, 1)
        alike, days = _in_part(today), days_of(edited.placed)[self._past]
        is_recent = ~(days < days[-1:] - np.timedelta64(_RECENT_DAYS - 1, "D"))  # or undated
        usual = _in_part(before[:, is_recent]).sum(axis=1) * len(chosen) / max(is_recent.sum(), 1)
        self._scores = (
            np.log(alike.sum(axis=1))
            + np.log(_outlets(alike, facts["source"].take(chosen)))
            - _USUAL * np.log1p(usual)
            + _WORDS * self._values
            + _WEIGHT * self._weights
            - self._is_repeat
        ).round(4)

    def events(self) -> Iterator[Event]:
        is_left = np.diff(self._vectors.indptr) > 0
        order = np.argsort(-self._scores, kind="stable")
        heaviest, found = int(self._weights.argmax()), 0
        for best in order:
            # What readers cared about most is a lead, whatever its words are.
            is_due = found == LEADS - 1 and self._weights[heaviest] > np.log(2)
            for seed in [heaviest] * int(is_due) + [best]:
                if is_left[seed] and self._headlines[seed]:
                    yield self._event(seed, is_left)
                    found += 1

    def _event(self, seed: int, is_left: np.ndarray) -> Event:
        """The event of one candidate, whose documents are then no longer left."""
        is_core = is_left & (self._own.likeness(self._vectors[[seed]])[0] >= _CORE)
        is_core[seed] = True
        centre = (
            sparse.csr_array((is_core / is_core.sum()).astype(np.float32)[None]) @ self._vectors
        )
        typicality = self._own.likeness(centre)[0]
        members = np.flatnonzero(is_core | (is_left & (typicality >= _MEMBER)))
        is_left[members] = False
        # The headline says what happened, in words that the other reports share.
        heads = np.flatnonzero(is_core[: len(self._scores)])
        lengths = np.array([len(self._headlines[each].encode()) for each in heads])
        merits = 2 * typicality[heads] + self._values[heads] + 0.1 * self._weights[heads]
        merits -= self._is_repeat[heads] + np.abs(np.log(np.maximum(lengths, 1) / 70)) / 2
        head = heads[merits.round(4).argmax()]
        members = members[np.lexsort((-typicality[members].round(4), members != head))]
        earlier = self._past[self._before.likeness(centre)[0] >= _MEMBER]
        is_news = self._values[head] >= 0 and not self._is_repeat[head]
        return Event(self._headlines[head], self._rows[members], earlier, bool(is_news))


def _vectors(edited: EditedRun, rows: np.ndarray) -> sparse.csr_array:
    terms = as_rows(edited.run.take("assigned", rows, ["terms"])["terms"], np.uint32)
    return Vectors.of(terms, [terms]).rows


def _headlines(edited: EditedRun, rows: np.ndarray) -> list[str]:
    documents = edited.run.take("documents", rows, ["title", "text"]).to_pylist()
    return [headline_of(each["title"], each["text"]) for each in documents]


class _Reports:
    """Documents' vectors, arranged by term so that a few others are quickly compared with them."""

    def __init__(self, rows: sparse.csr_array) -> None:
        self._by_term = rows.T.tocsr()
        self._powers = self._by_term.power(4)

    def likeness(self, others: sparse.csr_array) -> np.ndarray:
        """A row for each of `others`: its cosines, less a part of the strongest shared word's."""
        cosines = (others @ self._by_term).toarray()
        # The fourth root of a sum of fourth powers is close to its largest term.
        strongest = np.sqrt(np.sqrt((others.power(4) @ self._powers).toarray()))
        return cosines - _ONE_WORD * strongest * (1 - cosines)


def _in_part(likeness: np.ndarray) -> np.ndarray:
    return np.clip((likeness - _ALIKE[0]) / (_ALIKE[1] - _ALIKE[0]), 0, 1)


def _outlets(alike: np.ndarray, sources: pa.ChunkedArray) -> np.ndarray:
    """How many outlets have a report like each one. Reports without a source count as one."""
    outlets = sources.fill_null("").combine_chunks().dictionary_encode().indices.to_numpy()
    order = np.argsort(outlets, kind="stable")
    starts = np.unique(outlets[order], return_index=True)[1]
    return np.maximum.reduceat(alike[:, order], starts, axis=1).sum(axis=1)


def _relative_weights(column: pa.ChunkedArray) -> np.ndarray:
    """The logarithm of each weight over the period's median; 0 where there is none."""
    logs = np.log1p(np.maximum(column.to_numpy(), 0))
    is_known = np.isfinite(logs)
    return np.where(is_known, logs - np.median(logs[is_known]) if is_known.any() else 0, 0)
