"""The few earlier documents that a new batch has to be compared with."""

import numpy as np
from scipy import sparse

from amscluster.stories.days import HORIZON, UNDATED, within_horizon
from amscluster.stories.history import NO_STORY, History
from amscluster.stories.signature import highest, pack, term_part, unpack
from amscluster.stories.vectors import ANCHOR_SCALE, Vectors

_PARTNERS = 4  # earlier documents for each new one
_MEMBERS = 24  # stand for an earlier story
_ASKED = 48  # terms of a new document, which are looked up in the anchors of earlier ones
_ASKERS = 16  # new documents that ask by one term
_LEAST_LIKENESS = 0.06  # the cosine of two documents' anchors
_BLOCK = 100_000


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
