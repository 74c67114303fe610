"""The ids that the user sees, and how edits follow their topics through a refit."""

from dataclasses import replace
from itertools import count

import numpy as np

from amscluster.run.edits.edit import Edit
from amscluster.run.edits.memory import EditMemory, target_key
from amscluster.run.edits.targets import LEVELS, Node
from amscluster.run.store import Run
from amscluster.topics.changes import Renumbering, TopicChanges
from amscluster.topics.summary import COLUMN_OF

_SAME = 0.6  # the Jaccard overlap at which a topic of a refit is an earlier one
_FEWEST_SHARED = 3


def numbering(found: TopicChanges, memory: EditMemory) -> dict[Node, int]:
    """The id that the user sees for each found topic: the same, but past those of added topics."""
    ids: dict[Node, int] = {}
    for level in LEVELS:
        free = (id for id in count() if id not in memory.reserved[level])
        ids |= {(level, n): next(free) for n in range(found.next_id(level))}
    return ids


def renumbered(found: TopicChanges, memory: EditMemory) -> TopicChanges:
    """The found topics with the ids that the user sees, and the step that gives documents these."""
    ids = numbering(found, memory)
    topics = [
        replace(
            t, id=ids[t.level, t.id], parent=None if t.parent is None else ids["topic", t.parent]
        )
        for t in found.topics
    ]
    pairs = [
        [(n, id) for (at, n), id in ids.items() if at == level and n != id] for level in LEVELS
    ]
    return TopicChanges(topics, [Renumbering(pairs[0], pairs[1])] if any(pairs) else [])


def forget_undone(
    memory: EditMemory, edits: list[Edit], before: TopicChanges, now: TopicChanges
) -> None:
    """Let no edit mean a topic that `undo` has taken away, since another may get its id."""
    ids = numbering(before, memory)
    gone = {(t.level, ids[t.level, t.id]) for t in before.topics[len(now.topics) :]}
    for edit in edits:
        for target in edit.targets:
            if (target.node[0], memory.targets.get(key := target_key(edit, target))) in gone:
                memory.targets[key] = None


def carried_over(
    memory: EditMemory, edits: list[Edit], old: tuple[Run, int], new: tuple[Run, int]
) -> EditMemory:
    """The memory for a refit, in which each target is the topic with most of its documents.

    Each run comes with its seed.
    """
    added = {
        tuple(t[k] for k in ("level", "id")) for a in memory.added.values() for t in a["topics"]
    }
    # A keyword topic keeps its ids, and finds its documents anew.
    kept = {key: {"topics": each["topics"]} for key, each in memory.added.items()}
    reserved: dict[str, list[int]] = {
        level: sorted(id for at, id in added if at == level) for level in LEVELS
    }
    later = EditMemory({}, memory.documents, kept, reserved)
    _, *rows = np.intersect1d(Run.digests(*old), Run.digests(*new), return_indices=True)
    successors: dict[Node, int] = {node: node[1] for node in added}
    old_ids, new_ids = numbering(old[0].found, memory), numbering(new[0].found, later)
    for level in LEVELS:
        before, after = (
            run.columns("assigned", [COLUMN_OF[level]])[0].to_numpy()[shared]
            for (run, _), shared in zip((old, new), rows, strict=True)
        )
        pairs, both = np.unique(np.stack([before, after]), axis=1, return_counts=True)
        either = np.bincount(before + 1)[pairs[0] + 1] + np.bincount(after + 1)[pairs[1] + 1] - both
        is_same = (both >= _SAME * either) & (both >= _FEWEST_SHARED) & (pairs >= 0).all(axis=0)
        successors |= {(level, old_ids[level, a]): new_ids[level, b] for a, b in pairs.T[is_same]}
    for edit in edits:
        for target in edit.targets:
            id = memory.targets.get(key := target_key(edit, target))
            later.targets[key] = None if id is None else successors.get((target.node[0], id))
    return later
