"""A period's events, the most important first.

Nothing later than the period is read. So its documents are grouped here and not by the run's
stories, which later documents help to join and to name. The work is bounded by the period's size.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.news_words import news_value
from amscluster.run.results.period import Period
from amscluster.run.results.sentences import headline_of
from amscluster.run.results.timeline import days_of
from amscluster.stories.places import places_in
from amscluster.stories.signature import as_rows
from amscluster.stories.vectors import Vectors

LEADS = 5
_CANDIDATES, _HEAVIEST = 1500, 200  # of a larger period, a sample and its heaviest can lead
_PAST = 3000  # documents
_RECENT_DAYS = 3
_TRIED = 10  # earlier reports, for one of the same place
# Cosines. Two reports count as alike in part from the first, and in full from the second.
_ALIKE = 0.1, 0.3
_MEMBER, _CORE, _CONTINUES, _REPEAT = 0.17, 0.25, 0.28, 0.8
# What counts in a score, beside the logarithms of the numbers of like reports and of outlets.
_WORDS, _WEIGHT, _LENGTH, _OVERLAP = 1.5, 0.5, 0.3, 1.5
_LATENESS = 0.3  # what the last report's headline gains over the first's, if they hold numbers
_BRIEF = 70  # bytes; the best length of a headline
_ONE_WORD = 0.5  # one shared word makes no event, so this much of the strongest is left out


@dataclass(frozen=True)
class Event:
    """The reports of one event within a period."""

    headline: str
    rows: np.ndarray  # the one that has the headline, and then the most typical first
    earlier: np.ndarray  # reports like it before the period, the oldest first
    is_news: bool  # false for comment, and for what repeats an earlier report


def find_events(edited: EditedRun, period: Period, count: int = LEADS) -> list[Event]:
    """At most `count` events, no two of which share a document. The first LEADS are the leads."""
    if not len(period.rows):
        return []
    return list(itertools.islice(_Ranking(edited, period).events(), count))


def previous_report(edited: EditedRun, event: Event) -> int | None:
    """The row of the latest report of an event before its period."""
    if not len(rows := event.earlier[::-1][:_TRIED]):
        return None
    headlines = _headlines(edited.run.take("documents", rows, ["title", "text"]))
    pairs = zip(rows.tolist(), headlines, strict=True)
    return next((row for row, said in pairs if not _are_apart(event.headline, said)), None)


def typical_row(edited: EditedRun, rows: np.ndarray, among: np.ndarray) -> int | None:
    """The row in `among` that is most like the others of `rows`, if it can stand for them."""
    hashes = edited.placed["hash"].to_numpy()
    rows, among = (r[np.argsort(hashes[r], kind="stable")[:_CANDIDATES]] for r in (rows, among))
    vectors = _vectors(edited, np.concatenate([among, rows]))
    sums = vectors[: len(among)] @ vectors[len(among) :].sum(axis=0) - np.isin(among, rows)
    return int(among[sums.round(4).argmax()]) if sums.max() >= _MEMBER * (len(rows) - 1) else None


class _Ranking:
    """Documents are known here by their place in `_rows`, and candidates are the first places."""

    def __init__(self, edited: EditedRun, period: Period) -> None:
        rows = period.rows[np.argsort(edited.placed["hash"].to_numpy()[period.rows], kind="stable")]
        facts = edited.run.take("documents", rows, ["source", "weight", "date", "time"])
        weights = _relative_weights(facts["weight"])
        is_heavy = np.zeros(len(rows), bool)
        is_heavy[np.argsort(-weights, kind="stable")[:_HEAVIEST]] = True
        order = np.argsort(~is_heavy, kind="stable")
        self._rows, self._past, chosen = rows[order], period.past[-_PAST:], order[:_CANDIDATES]
        both = _vectors(edited, np.concatenate([self._rows, self._past]))
        self._vectors = both[: len(rows)]
        self._own, self._before = _Reports(self._vectors), _Reports(both[len(rows) :])
        documents = edited.run.take("documents", rows[chosen], ["title", "text"])
        self._headlines = _headlines(documents)
        lengths = np.log1p(pc.binary_length(documents["text"]).to_numpy())
        self._weights, when = weights[chosen], facts.take(chosen)
        days, seconds = (
            when[name].cast(kind).cast(pa.int32()).fill_null(0)
            for name, kind in (("date", pa.date32()), ("time", pa.time32("s")))
        )
        self._moments = days.to_numpy() + seconds.to_numpy() / 86_400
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
            - np.log1p(usual)
            + _WORDS * self._values
            + _WEIGHT * self._weights
            + _LENGTH * np.clip(lengths - np.median(lengths), -1.5, 1.5)
            - self._is_repeat
        ).round(4)

    def events(self) -> Iterator[Event]:
        is_left = np.diff(self._vectors.indptr) > 0
        is_open = is_left[: len(self._scores)]  # a view
        scores = np.where([*map(bool, self._headlines)], self._scores, -np.inf)
        heaviest, nearest = int(self._weights.argmax()), np.zeros(len(scores))
        for place in itertools.count(1):
            # What is like an event above it says less, though it may be a turn of its own.
            merits = np.where(is_open, scores - _OVERLAP * _in_part(nearest), -np.inf)
            if merits.max() == -np.inf:
                return
            # What readers cared about most is a lead, whatever its words are.
            is_due = place == LEADS and self._weights[heaviest] > np.log(2)
            seed = heaviest if is_due and merits[heaviest] > -np.inf else int(merits.argmax())
            members, typicality = self._members(seed, is_left)
            is_left[members], nearest = False, np.maximum(nearest, typicality[: len(scores)])
            yield self._event(members, typicality)

    def _members(self, seed: int, is_left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reports of one candidate's event, and how like them every document is."""
        is_free = is_left.copy()
        likeness = self._own.likeness(self._vectors[[seed]])[0]
        for other in np.flatnonzero(likeness[: len(self._headlines)] >= _MEMBER / 2):
            is_free[other] &= not _are_apart(self._headlines[seed], self._headlines[other])
        is_core = is_free & (likeness >= _CORE)
        is_core[seed] = True
        shares = sparse.csr_array((is_core / is_core.sum()).astype(np.float32)[None])
        typicality = self._own.likeness(shares @ self._vectors)[0]
        return np.flatnonzero(is_core | (is_free & (typicality >= _MEMBER))), typicality

    def _event(self, members: np.ndarray, typicality: np.ndarray) -> Event:
        # The headline says what happened, in words that the others share, with the latest counts.
        heads = members[members < len(self._headlines)]
        lengths = np.array([len(self._headlines[each].encode()) for each in heads])
        merits = 2 * typicality[heads] + self._values[heads] + 0.1 * self._weights[heads]
        merits -= self._is_repeat[heads] + np.abs(np.log(np.maximum(lengths, 1) / _BRIEF)) / 2
        since = self._moments[heads] - self._moments[heads].min()
        has_count = np.array([any(map(str.isdigit, self._headlines[each])) for each in heads])
        merits += _LATENESS * has_count * (since / max(since.max(), 1e-9) - 0.5)
        head = heads[merits.round(4).argmax()]
        members = members[np.lexsort((-typicality[members].round(4), members != head))]
        likeness = self._before.likeness(self._vectors[[head]])[0]
        is_news = self._values[head] >= 0 and not self._is_repeat[head]
        earlier = self._past[likeness >= _CONTINUES]
        return Event(self._headlines[head], self._rows[members], earlier, bool(is_news))


def _vectors(edited: EditedRun, rows: np.ndarray) -> sparse.csr_array:
    terms = as_rows(edited.run.take("assigned", rows, ["terms"])["terms"], np.uint32)
    return Vectors.of(terms, [terms]).rows


def _headlines(documents: pa.Table) -> list[str]:
    return [headline_of(each["title"], each["text"]) for each in documents.to_pylist()]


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


def _are_apart(headline: str, other: str) -> bool:
    """Whether both name places, and none the same. Reports in one mould differ in little else."""
    places, others = places_in(headline), places_in(other)
    return bool(places and others and not places & others)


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
