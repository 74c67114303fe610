"""Where each document is, after the edits' steps and the user's own placements."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from amscluster.run.edits.targets import Node
from amscluster.run.store import Run
from amscluster.topics.changes import PLACE_COLUMNS, Places, Step, apply_steps, needed_columns
from amscluster.topics.documents import as_matrix
from amscluster.topics.summary import HIDDEN, NO_CLUSTER, Topic

_COMPARED = 2000  # members of a topic, and moved documents at a time


def places_after(
    run: Run, steps: Sequence[Step], moves: Mapping[int, Node], topics: Iterable[Topic]
) -> Places:
    """Every document's PLACE_COLUMNS. A hidden one has HIDDEN as its topic and subtopic."""
    assigned = apply_steps(run.columns("assigned", PLACE_COLUMNS + needed_columns(steps)), steps)
    places = {name: assigned[name].to_numpy().copy() for name in PLACE_COLUMNS}
    parents = {topic.id: topic.parent for topic in topics if topic.level == "subtopic"}
    before = assigned["cluster"].to_numpy(), assigned["subtopic"].to_numpy()
    for (level, id), rows in rows_by_node(moves).items():
        topic = id if level == "topic" else parents[id]
        subtopics: np.ndarray | int = id
        if level == "topic" and id != HIDDEN and id in before[0]:
            subtopics = _nearest_subtopics(run, rows, id, *before)
        elif level == "topic" and id != HIDDEN:  # other edits have emptied it
            subtopics = next((each for each in parents if parents[each] == id), NO_CLUSTER)
        # The user is sure of it, though it is no typical member.
        for name, value in zip(PLACE_COLUMNS, (topic, subtopics, 1, 0, True), strict=True):
            places[name][rows] = value
    return places


def rows_by_node(moves: Mapping[int, Node]) -> dict[Node, np.ndarray]:
    rows = defaultdict(list)
    for row, node in moves.items():
        rows[node].append(row)
    return {node: np.sort(rows[node]) for node in sorted(rows)}


def merged_stories(stories: np.ndarray, heirs: Mapping[Node, Node]) -> np.ndarray:
    """Each document's story after the mergers, or HIDDEN."""
    pairs = {id: heir for (level, id), (_, heir) in heirs.items() if level == "story"}
    if not pairs:
        return stories
    now = np.arange(-1, max(stories.max(initial=0), *pairs) + 1, dtype=stories.dtype)
    now[np.array([*pairs]) + 1] = [*pairs.values()]
    return now[stories + 1]


def points_of(run: Run, rows: np.ndarray) -> np.ndarray:
    return as_matrix(run.take("assigned", rows, ["point"]), "point")


def first_by_hash(run: Run, rows: np.ndarray, count: int) -> np.ndarray:
    """A random choice of the rows, with no text twice, which their order has no bearing on."""
    hashes: pa.ChunkedArray = run.columns("assigned", ["hash"])["hash"]
    return rows[np.unique(hashes.to_numpy()[rows], return_index=True)[1][:count]]


def _nearest_subtopics(
    run: Run, rows: np.ndarray, topic: int, clusters: np.ndarray, subtopics: np.ndarray
) -> np.ndarray:
    members = np.flatnonzero(clusters == topic)[:_COMPARED]
    own, others = np.split(points_of(run, np.concatenate([rows, members])), [len(rows)])
    blocks = np.array_split(own, 1 + len(rows) // _COMPARED)
    nearest = members[np.concatenate([(block @ others.T).argmax(axis=1) for block in blocks])]
    return np.where(clusters[rows] == topic, subtopics[rows], subtopics[nearest])
