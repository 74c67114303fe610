"""The ids that the user sees, and how edits follow their topics through a refit."""

from dataclasses import replace
from itertools import count

import numpy as np

from amscluster.run.edits.edit import Edit
from amscluster.run.edits.memory import EditMemory, target_key
from amscluster.run.edits.targets import LEVELS, Level, Node
from amscluster.run.store import Run
from amscluster.topics.changes import Renumbering, TopicChanges
from amscluster.topics.documents import seeded
from amscluster.topics.kept_topics import KeptTopics
from amscluster.topics.settings import FitSettings
from amscluster.topics.summary import COLUMN_OF, NO_CLUSTER

_SAME = 0.6  # the Jaccard overlap at which a topic of a refit is an earlier one
_FEWEST_SHARED = {"topic": 3, "subtopic": 3, "story": 2}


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


def kept_topics(
    memory: EditMemory, edits: list[Edit], old: tuple[Run, int], settings: FitSettings
) -> KeptTopics | None:
    """The found topics that edits name, unless the user now asks for too few to hold them."""
    run, seed = old
    targets = ((edit, t) for edit in edits for t in edit.targets if t.node[0] == "topic")
    named = {memory.targets.get(target_key(*each)) for each in targets}
    ids = numbering(run.found, memory).items()
    kept = [id for (level, id), shown in ids if level == "topic" and shown in named]
    fitted = len(run.findings.topics[0].at("topic"))
    if not kept or (settings.n_clusters or fitted) < min(len(kept) + 1, fitted):
        return None
    topics = run.columns("assigned", ["cluster"])["cluster"].to_numpy()
    return KeptTopics(seeded(run.digests(seed), settings.seed), topics, kept)


def carried_over(
    memory: EditMemory, edits: list[Edit], old: tuple[Run, int], new: tuple[Run, int]
) -> EditMemory:
    """The memory for a refit, in which each target is the topic with most of its documents.

    Each run comes with its seed.
    """
    added = {(t["level"], t["id"]) for each in memory.added.values() for t in each["topics"]}
    # A topic that an edit made keeps its ids, and is learnt anew.
    kept = {
        key: {name: value for name, value in each.items() if name != "steps"}
        for key, each in memory.added.items()
    }
    reserved: dict[str, list[int]] = {
        level: sorted(id for at, id in added if at == level) for level in LEVELS
    }
    later = EditMemory({}, memory.documents, kept, reserved)
    _, *rows = np.intersect1d(Run.digests(*old), Run.digests(*new), return_indices=True)
    successors: dict[Node, int] = {node: node[1] for node in added}
    old_ids, new_ids = numbering(old[0].found, memory), numbering(new[0].found, later)
    for level in {target.node[0] for edit in edits for target in edit.targets}:
        before, after = _ids(old[0], level), _ids(new[0], level)
        fewest = np.minimum(np.bincount(before + 1), _FEWEST_SHARED[level])
        for a, b in _matches(before[rows[0]], after[rows[1]], fewest):
            successors[level, old_ids.get((level, a), a)] = new_ids.get((level, b), b)
    for edit in edits:
        for target in edit.targets:
            id = memory.targets.get(key := target_key(edit, target))
            later.targets[key] = None if id is None else successors.get((target.node[0], id))
    return later


def _ids(run: Run, level: Level) -> np.ndarray:
    """Each document's topic, subtopic or story, before any edit."""
    if level == "story":
        return run.stories
    return run.columns("assigned", [COLUMN_OF[level]])[0].to_numpy().clip(min=NO_CLUSTER)


def _matches(before: np.ndarray, after: np.ndarray, fewest: np.ndarray) -> list[list[int]]:
    """The pairs of an earlier and a later id that have mostly the same documents.

    `fewest` says how many they must share, for each earlier id from -1 on.
    """
    pairs, both = np.unique(np.stack([before, after]), axis=1, return_counts=True)
    either = np.bincount(before + 1)[pairs[0] + 1] + np.bincount(after + 1)[pairs[1] + 1] - both
    is_same = (both >= _SAME * either) & (both >= fewest[pairs[0] + 1])
    return pairs.T[is_same & (pairs >= 0).all(axis=0)].tolist()
