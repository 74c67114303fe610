"""The second topic of each document that lies between two."""

import numpy as np
import pyarrow as pa

from amscluster.run.edits.places import points_of
from amscluster.run.store import Run
from amscluster.topics.summary import NO_CLUSTER
from amscluster.util.norms import unit_rows

_DOUBTFUL = 0.8  # the confidence below which a document may have a second topic
_NEARLY_AS_NEAR = 0.3  # of the cosine with its own topic's centre
_MEMBERS = 200  # that give a topic's centre
_BLOCK = 100_000


def second_topics(run: Run, placed: pa.Table) -> np.ndarray:
    """The other topic whose centre is nearest, where it is nearly as near as the own; else -1.

    Later updates change none of these: a centre is that of the topic's earliest members, and a
    topic is the second only of documents that came no earlier than those.
    """
    updates = run.updates
    topics, seconds = placed["cluster"].to_numpy(), np.full(len(placed), NO_CLUSTER, np.int32)
    doubtful = np.flatnonzero((placed["confidence"].to_numpy() < _DOUBTFUL) & (topics >= 0))
    if not len(doubtful):
        return seconds
    hashes, ids, members = placed["hash"].to_numpy(), np.unique(topics[topics >= 0]), []
    for id in ids:
        rows = np.flatnonzero(topics == id)
        rows = rows[updates[rows] == updates[rows[0]]]
        members.append(rows[np.unique(hashes[rows], return_index=True)[1][:_MEMBERS]])
    starts = np.cumsum([0, *map(len, members[:-1])])
    centres = unit_rows(np.add.reduceat(points_of(run, np.concatenate(members)), starts))
    since = updates[[rows[0] for rows in members]]
    for rows in np.array_split(doubtful, 1 + len(doubtful) // _BLOCK):
        cosines = points_of(run, rows).astype(np.float64) @ centres.T
        is_own = topics[rows, None] == ids
        others = np.where(is_own | (since > updates[rows, None]), -1, cosines)
        is_near = others.max(axis=1) > np.maximum(_NEARLY_AS_NEAR * cosines[is_own], 0)
        seconds[rows[is_near]] = ids[others.argmax(axis=1)[is_near]]
    return seconds
