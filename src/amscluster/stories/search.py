"""Putting a batch of documents into stories, given their signatures and dates.

A later batch is compared only with the few earlier documents that resemble it.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from amscluster.stories.copies import originals
from amscluster.stories.days import HORIZON, UNDATED, within_horizon
from amscluster.stories.headlines import StorySummaries, latest_turns
from amscluster.stories.history import NO_STORY, PART_SCHEMA, History
from amscluster.stories.linkage import link
from amscluster.stories.places import Places
from amscluster.stories.signature import (
    SIGNATURE_SCHEMA,
    as_column,
    as_rows,
    highest,
    pack,
    term_part,
    unpack,
)
from amscluster.stories.vectors import ANCHOR_SCALE, Vectors
from amscluster.stories.windows import numbered
from amscluster.text.reprints import is_full_of_numbers

_BACKGROUND = 10_000  # documents

_PARTNERS = 4  # earlier documents for each new one
_MEMBERS = 24  # stand for an earlier story
_ASKED = 48  # terms of a new document, which are looked up in the anchors of earlier ones
_ASKERS = 16  # new documents that ask by one term
_LEAST_LIKENESS = 0.06  # the cosine of two documents' anchors
_BLOCK = 100_000


@dataclass(frozen=True)
class Found:
    """What a search for stories found in one batch."""

    part: pa.Table  # to add to the history
    summaries: StorySummaries  # of the stories that are new, or have taken a turn


def find_stories(
    signatures: pa.Table, days: np.ndarray, history: History, can_head: np.ndarray | None = None
) -> Found:
    """Put a batch's documents into stories, which may be earlier ones.

    An earlier document keeps its story, or gets one if it had none. In a first batch, `can_head`
    may mark the only documents that summaries are taken from.
    """
    order = np.lexsort((signatures["hash"].to_numpy(), days))
    new = signatures.select(SIGNATURE_SCHEMA.names).take(order)
    packed = as_rows(new["terms"], np.uint32)
    latest = background(history)
    entries = np.zeros(0, np.int64)
    if len(history) and len(new):
        entries = context(history, Vectors.of(packed, [latest, packed]), days[order])

    # From here on, earlier documents come first and the new ones follow.
    settled = len(entries)
    both = new
    if settled:
        both = pa.concat_tables([history.take(entries, new.column_names), new]).combine_chunks()
    rows = np.concatenate([history.column("row")[entries], len(history) + order])
    days = np.concatenate([history.column("day")[entries], days[order]])
    before = np.concatenate([history.column("story")[entries], np.full(len(new), NO_STORY)])
    terms, sketches = as_rows(both["terms"], np.uint32), as_rows(both["sketch"], np.uint16)
    source = originals(sketches, Vectors.of(terms, [latest, packed]).rows, days, settled)
    is_original = source == np.arange(len(source))
    # Reprints must not make a report's words common.
    vectors = Vectors.of(terms, [latest, packed[is_original[settled:]]])
    anchors = vectors.anchors()
    places = Places.of(terms[is_original], is_full_of_numbers(sketches[is_original]))
    groups = _groups(vectors, places, days, before, source)
    sizes = np.bincount(history.stories[history.stories != NO_STORY], minlength=history.story_count)
    stories = numbered(groups, before, np.arange(len(groups)) >= settled, sizes)

    columns = [rows, stories.astype(np.int32), rows[source], days, as_column(anchors)]
    part = pa.table([*columns, *both.columns], schema=PART_SCHEMA)
    joined = np.flatnonzero(stories[:settled] != before[:settled])
    part = pa.concat_tables([part.take(joined), part.slice(settled)])
    if can_head is None:
        heads = is_original
    else:  # a reprint stands in for an original that cannot head its story
        heads = can_head[order] & (is_original | ~can_head[order[source]])
    heads = heads & (stories != NO_STORY)
    is_latest = _in_latest_turn(history, stories, days, heads, heads & (before == NO_STORY))
    # An earlier story gets a new headline only if a new document is part of its latest turn.
    changed = np.union1d(stories[settled:][is_latest[settled:]], stories[stories >= len(sizes)])
    told = np.where(heads & np.isin(stories, changed), stories, NO_STORY)
    return Found(part, StorySummaries.of(vectors, told, rows, is_latest))


def _in_latest_turn(
    history: History, stories: np.ndarray, days: np.ndarray, heads: np.ndarray, added: np.ndarray
) -> np.ndarray:
    """Which of the `heads` are of their story's latest turn. The history lacks the `added` ones."""
    earlier = history.reports[np.isin(history.column("story")[history.reports], stories[heads])]
    turns = latest_turns(
        np.concatenate([history.column("story")[earlier], stories[added]]),
        np.concatenate([history.column("day")[earlier], days[added]]),
        stories.max(initial=0) + 1,
    )
    return heads & (days == turns[stories])


def background(history: History) -> np.ndarray:
    """The packed terms of the latest earlier documents, which tell how rare a term is."""
    return as_rows(history.take(history.reports[-_BACKGROUND:], ["terms"])["terms"], np.uint32)


def _groups(
    vectors: Vectors,
    places: Places,
    days: np.ndarray,
    before: np.ndarray,
    source: np.ndarray,
) -> np.ndarray:
    """Each document's group. Only originals are linked, and `places` has a row for each of them.

    So a report counts once, however often it is reprinted.
    """
    kept = np.flatnonzero(source == np.arange(len(source)))
    _, first, story = np.unique(before[kept], return_index=True, return_inverse=True)
    groups = np.where(before[kept] == NO_STORY, np.arange(len(kept)), first[story])
    groups = link(vectors.among(kept), places, days[kept], groups)
    return groups[kept.searchsorted(source)]


def context(history: History, new: Vectors, days: np.ndarray) -> np.ndarray:
    """The entries of earlier originals like the new documents, and of others in their stories."""
    stories, own_days = history.column("story"), history.column("day")
    near = usable = history.reports
    if UNDATED not in days:
        reached = np.unique(np.unique(days)[:, None] + np.arange(-HORIZON, HORIZON + 1))
        near = usable[(own_days[usable] == UNDATED) | np.isin(own_days[usable], reached)]
    partners = _partners(history, near, new.anchors(_ASKED), days)
    touched = np.setdiff1d(stories[partners], NO_STORY)
    members = usable[np.isin(stories[usable], touched)]
    members = members[np.argsort(stories[members], kind="stable")]
    sizes = np.unique(stories[members], return_counts=True)[1]
    return np.union1d(partners, members[_spread(sizes, _MEMBERS)])


def _partners(
    history: History, entries: np.ndarray, anchors: np.ndarray, days: np.ndarray
) -> np.ndarray:
    """The earlier entries whose anchors are most like those of each new document."""
    askers = unpack(anchors).T.tocsr()
    sizes = np.diff(askers.indptr)
    askers.data *= _spread(sizes[sizes > 0], _ASKERS) / np.float32(ANCHOR_SCALE**2)
    askers.eliminate_zeros()
    is_asked = sizes > 0
    best = np.zeros((len(anchors), _PARTNERS), np.int64)  # the likeness, then the entry
    for start in range(0, len(entries), _BLOCK):
        block = entries[start : start + _BLOCK]
        stored = history.anchors(block)
        pairs = (unpack(stored * is_asked.take(term_part(stored))) @ askers).tocoo()
        alike = np.flatnonzero(pairs.data >= _LEAST_LIKENESS)
        earlier, new, likeness = pairs.row[alike], pairs.col[alike], pairs.data[alike]
        near = within_horizon(history.column("day")[block[earlier]], days[new])
        packed = pack(earlier[near], likeness[near] * ANCHOR_SCALE), (new[near], earlier[near])
        by_new = sparse.csr_array(packed, shape=(len(anchors), len(block)))
        top = unpack(highest(by_new.data, by_new.indptr, _PARTNERS))
        found = np.zeros_like(best)
        filled = np.arange(_PARTNERS) < np.diff(top.indptr)[:, None]
        found[filled] = top.data.view(np.int32).astype(np.int64) << 32 | block[top.indices]
        best = np.sort(np.hstack([best, found]))[:, -_PARTNERS:]
    return np.unique(best[best > 0] & (2**32 - 1))


def _spread(sizes: np.ndarray, most: int) -> np.ndarray:
    """Marks at most `most` evenly spaced items in each of consecutive runs of these sizes."""
    places = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    lengths = np.repeat(sizes, sizes)
    return places * most % lengths < most
