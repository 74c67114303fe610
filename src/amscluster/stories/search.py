"""From signatures and dates to stories, for a first batch of documents or a later one."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from amscluster.stories.context import context
from amscluster.stories.copies import originals
from amscluster.stories.gist import Gists
from amscluster.stories.history import NO_STORY, PART_SCHEMA, History
from amscluster.stories.linkage import link
from amscluster.stories.numbering import numbered
from amscluster.stories.signature import SIGNATURE_SCHEMA, as_column, as_rows
from amscluster.stories.vectors import Vectors

_BACKGROUND = 10_000  # the latest earlier documents, which tell how rare a term is


@dataclass(frozen=True)
class Found:
    part: pa.Table  # to add to the history
    gists: Gists  # of the stories that are new


def find_stories(
    signatures: pa.Table, days: np.ndarray, history: History, can_head: np.ndarray | None = None
) -> Found:
    """Put a batch's documents into stories, which may be earlier ones.

    An earlier document keeps its story, or gets one if it had none. In a first batch, `can_head`
    may mark the only documents that gists are taken from.
    """
    order = np.lexsort((signatures["hash"].to_numpy(), days))
    new = signatures.select(SIGNATURE_SCHEMA.names).take(order)
    packed = as_rows(new["terms"], np.uint32)
    latest = as_rows(history.take(history.reports[-_BACKGROUND:], ["terms"])["terms"], np.uint32)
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
    groups = _groups(vectors, days, before, source)
    sizes = np.bincount(history.stories[history.stories != NO_STORY])
    stories = numbered(groups, before, np.arange(len(groups)) >= settled, sizes)

    columns = [rows, stories.astype(np.int32), rows[source], days, as_column(anchors)]
    part = pa.table([*columns, *both.columns], schema=PART_SCHEMA)
    joined = np.flatnonzero(stories[:settled] != before[:settled])
    part = pa.concat_tables([part.take(joined), part.slice(settled)])
    heads = stories >= len(sizes)
    if can_head is None:
        heads &= is_original
    else:  # a reprint stands in for an original that cannot head its story
        heads &= can_head[order] & (is_original | ~can_head[order[source]])
    return Found(part, Gists.of(vectors, np.where(heads, stories, NO_STORY), rows))


def _groups(
    vectors: Vectors, days: np.ndarray, before: np.ndarray, source: np.ndarray
) -> np.ndarray:
    """Only originals are linked, so a report counts once however often it is reprinted."""
    kept = np.flatnonzero(source == np.arange(len(source)))
    _, first, story = np.unique(before[kept], return_index=True, return_inverse=True)
    groups = np.where(before[kept] == NO_STORY, np.arange(len(kept)), first[story])
    groups = link(vectors.among(kept), days[kept], groups)
    return groups[kept.searchsorted(source)]
