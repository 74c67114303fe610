"""Which topic or document an edit means, in this run and after a refit."""

from dataclasses import replace
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.edits.entries import Edit, Level, Node, Target
from amscluster.run.edits.ledger import Ledger
from amscluster.run.store import Run
from amscluster.topics.changes import Renumbering, TopicChanges
from amscluster.topics.summary import COLUMN_OF, Topic
from amscluster.util.errors import InputError

LEVELS: tuple[Level, ...] = ("topic", "subtopic")
_SAME = 0.6  # the Jaccard overlap at which a topic of a refit is an earlier one
_FEWEST_SHARED = 3


def numbering(found: TopicChanges, ledger: Ledger) -> dict[Node, int]:
    """The id that the user sees for each found topic: the same, but past those of added topics."""
    ids: dict[Node, int] = {}
    for level in LEVELS:
        free = (id for id in count() if id not in ledger.reserved[level])
        ids |= {(level, n): next(free) for n in range(found.next_id(level))}
    return ids


def renumbered(found: TopicChanges, ledger: Ledger) -> TopicChanges:
    ids = numbering(found, ledger)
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


def find_target(
    edit: Edit, target: Target, topics: dict[Node, Topic], ledger: Ledger, is_strict: bool
) -> Node | None:
    """`topics` have the names that they were found with. None if the target is not clear.

    Only in a folder that the user has seen (`is_strict`) is a name that differs their mistake.
    """
    (level, id), key = target.node, edit.key(target)
    topic = topics.get(target.node)
    is_named = topic is not None and target.name == topic.name
    if key not in ledger.targets and not is_named and (is_strict or target.name is None):
        if topic is None:
            last = max((node for node in topics if node[0] == level), default=None)
            hint = f" The last is {Target(last)}." if last else ""
            raise InputError(f"{edit.place}: there is no {level} {id}.{hint}")
        if target.name is not None:
            raise InputError(
                f"{edit.place}: {level} {id} was found as {topic.name!r}, not {target.name!r}. "
                f"To mean it all the same, leave out the brackets."
            )
        is_named = True
    meant = ledger.targets[key] = id if is_named else ledger.targets.get(key)
    return None if meant is None or (level, meant) not in topics else (level, meant)


def find_documents(
    run: Run, seed: int, moves: list[Edit], ledger: Ledger, is_strict: bool
) -> dict[str, int | None]:
    """Each moved document's row. A refit may number rows anew, so its text decides."""
    if not moves:
        return {}
    ids, texts = run.columns("documents", ["id"])["id"], run.digests(seed)
    named = pa.array([move.text for move in moves], pa.string())
    among = np.flatnonzero(pc.is_in(ids, named).to_numpy())
    row_of = dict(zip(ids.take(among).to_pylist(), among.tolist(), strict=True))
    rows: dict[str, int | None] = {}
    for move in moves:
        row, key = row_of.get(move.text), move.key()
        if row is None and is_strict and key not in ledger.documents:
            raise InputError(f"{move.place}: there is no document with the id {move.text!r}.")
        if not ledger.documents.get(key):  # 0 while a copied edit waits for its document
            ledger.documents[key] = 0 if row is None else int(texts[row])
        if row is None or int(texts[row]) != ledger.documents[key]:
            same = np.flatnonzero(texts == np.uint64(ledger.documents[key]))
            row = int(same[0]) if len(same) == 1 else None
        rows[key] = row
    return rows


def carried_over(
    ledger: Ledger, edits: list[Edit], old: tuple[Run, int], new: tuple[Run, int]
) -> Ledger:
    """The ledger for a refit. Each run comes with its seed."""
    added = {
        tuple(t[k] for k in ("level", "id")) for a in ledger.added.values() for t in a["topics"]
    }
    # A keyword topic keeps its ids, and finds its documents anew.
    kept = {key: {"topics": each["topics"]} for key, each in ledger.added.items()}
    reserved: dict[str, list[int]] = {
        level: sorted(id for at, id in added if at == level) for level in LEVELS
    }
    later = Ledger({}, ledger.documents, kept, reserved)
    _, *rows = np.intersect1d(Run.digests(*old), Run.digests(*new), return_indices=True)
    successors: dict[Node, int] = {node: node[1] for node in added}
    old_ids, new_ids = numbering(old[0].found, ledger), numbering(new[0].found, later)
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
        for target in edit.targets if edit.action != "add" else ():
            id = ledger.targets.get(key := edit.key(target))
            later.targets[key] = None if id is None else successors.get((target.node[0], id))
    return later
