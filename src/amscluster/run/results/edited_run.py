"""A run after the user's edits: each document's topic now, and the tree that they make."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.edits.apply import Corrected
from amscluster.run.edits.edit import Node
from amscluster.run.results.tree_table import story_table, topic_table
from amscluster.run.store import Run
from amscluster.topics.changes import PLACE_COLUMNS, TopicChanges, apply_steps, needed_columns
from amscluster.topics.documents import as_matrix
from amscluster.topics.summary import NO_CLUSTER

_EXAMPLES = 2000


@dataclass(frozen=True)
class EditedRun:
    run: Run
    amendments: TopicChanges  # the fit's, the updates' and the user's
    # A row for each document: key, PLACE_COLUMNS, label, date, story, and as `original` the row
    # that it reprints, or its own.
    placed: pa.Table
    tree: pa.Table  # topics.parquet
    heirs: dict[Node, Node]  # where each merged topic is now

    @classmethod
    def of(cls, run: Run, corrected: Corrected) -> "EditedRun":
        names = ["hash", *PLACE_COLUMNS]
        assigned = run.columns("assigned", names + needed_columns(corrected.steps))
        assigned = apply_steps(assigned, corrected.steps)
        columns = {name: assigned[name] for name in names}
        if corrected.moves:
            columns |= _moved(run, assigned, corrected)
        facts = run.columns("documents", ["label", "date"])
        columns |= {"label": facts["label"], "date": facts["date"]}
        placed = pa.table(columns | {"story": run.stories, "original": run.history.originals})
        tables = (
            topic_table(corrected.topics, placed),
            story_table(run.headlines(), placed),
        )
        amendments = TopicChanges(corrected.topics, run.found.steps + corrected.steps)
        return cls(run, amendments, placed, pa.concat_tables(tables), corrected.heirs)

    def at(self, level: str) -> pa.Table:
        return self.tree.filter(pc.equal(self.tree["level"], level))

    def looked_up(self, level: str, column: str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        """That column of the tree for each of these ids of the level; null for -1."""
        nodes = self.at(level)
        return nodes[column].take(pc.index_in(ids, nodes["id"].combine_chunks()))

    @property
    def unplaced(self) -> int:
        """The number of documents that are in no topic."""
        return int(np.count_nonzero(self.placed["cluster"].to_numpy() == NO_CLUSTER))

    @property
    def latest_update(self) -> tuple[int, range] | None:
        """The number of the run's latest update and the rows that it added, which may be none."""
        return (self.run.latest_update, self.run.latest_rows) if self.run.latest_update else None


def _moved(run: Run, assigned: pa.Table, corrected: Corrected) -> dict[str, np.ndarray]:
    places = {name: assigned[name].to_numpy().copy() for name in PLACE_COLUMNS}
    parents = {topic.id: topic.parent for topic in corrected.topics if topic.level == "subtopic"}
    before = assigned["cluster"].to_numpy(), assigned["subtopic"].to_numpy()
    for level, id in set(corrected.moves.values()):
        rows = np.array([row for row, node in corrected.moves.items() if node == (level, id)])
        topic = id if level == "topic" else parents[id]
        subtopics: np.ndarray | int = id
        if level == "topic" and id in before[0]:
            subtopics = _nearest_subtopics(run, rows, id, *before)
        elif level == "topic":  # other edits have emptied it
            subtopics = next((each for each in parents if parents[each] == id), NO_CLUSTER)
        # The user is sure of it, though it is no typical member.
        for name, value in zip(PLACE_COLUMNS, (topic, subtopics, 1, 0, True), strict=True):
            places[name][rows] = value
    return places


def _nearest_subtopics(
    run: Run, rows: np.ndarray, topic: int, clusters: np.ndarray, subtopics: np.ndarray
) -> np.ndarray:
    members = np.flatnonzero(clusters == topic)[:_EXAMPLES]
    points = as_matrix(run.take("assigned", np.concatenate([rows, members]), ["point"]), "point")
    nearest = members[(points[: len(rows)] @ points[len(rows) :].T).argmax(axis=1)]
    return np.where(clusters[rows] == topic, subtopics[rows], subtopics[nearest])
