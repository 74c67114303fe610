"""A run as a page showed it.

A page names documents by row and topics by number. Both may mean something else after another
tab's edit, an update or a refit, so a request is checked against what its page showed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from amscluster.report.correcting import shifts_between
from amscluster.run.edits.derived import is_same_topic
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.targets import Node, Target
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.tree_table import COLUMN_OF
from amscluster.topics.summary import HIDDEN
from amscluster.util.errors import InputError
from amscluster.util.language import Words

_LISTED = 50


class OutdatedError(InputError):
    """A request that came from a page which no longer shows what it is about."""

    def __init__(self, what: Words = ("The run has changed", "结果已有变动")) -> None:
        self.words: Words = (
            f"{what[0]} since this page was loaded, so nothing was done. Reload the page.",
            f"本页载入之后，{what[1]}，因此未作任何更改。请重新载入本页。",
        )
        super().__init__(self.words[0])


@dataclass(frozen=True)
class Snapshot:
    version: str  # of the folder
    identities: np.ndarray  # of the documents, from their keys and texts
    places: dict[str, np.ndarray]  # by level, each document's id there; its topic may be HIDDEN
    corrected: np.ndarray  # whether the user has placed it
    names: dict[Node, str]  # of the topics and subtopics
    edits: Sequence[Edit]

    @classmethod
    def of(cls, edited: EditedRun, seed: int, version: str) -> "Snapshot":
        placed = edited.placed
        places = {level: placed[name].to_numpy().copy() for level, name in COLUMN_OF.items()}
        places["topic"][placed["hidden"].to_numpy()] = HIDDEN
        return cls(
            version,
            edited.run.digests(seed) + edited.run.keys.astype(np.uint64),
            places,
            placed["corrected"].to_numpy(),
            {(topic.level, topic.id): topic.name for topic in edited.amendments.topics},
            edited.edits,
        )

    def rows_in(self, later: "Snapshot") -> np.ndarray:
        """Each document's row in a later snapshot, or -1 if it was removed or revised."""
        _, own, theirs = np.intersect1d(self.identities, later.identities, return_indices=True)
        rows = np.full(len(self.identities), -1)
        rows[own] = theirs
        return rows

    def check_meaning(self, node: Node, later: "Snapshot") -> None:
        """Refuse a topic, subtopic or story that no longer holds much the same documents."""
        if self.version == later.version:
            return
        (level, id), rows = node, self.rows_in(later)
        held = self.places[level][rows >= 0] == id
        holds = later.places[level][rows[rows >= 0]] == id
        if held.any() or holds.any():
            is_same = is_same_topic(held, holds)
        else:  # no document can tell
            is_same = node in self.names and self.names[node] == later.names.get(node)
        if not is_same:
            name = self.names.get(node, Target(node))
            raise OutdatedError((f"“{name}” has changed", f"“{name}”已有变动"))

    def changes_until(self, later: "Snapshot") -> dict[str, Any]:
        """What happened besides the user's own placements, as the page shows it.

        `flows` counts the documents that changed topic by the names of both topics, where None
        stands for hidden and "" for no topic. `rows` are those documents in the later snapshot.
        """
        earlier = later.rows_in(self)
        is_other = (earlier >= 0) & ~self.corrected[earlier] & ~later.corrected
        shifts = shifts_between(self.places["topic"][earlier], later.places["topic"], is_other)
        return {
            "rows": [row for shift in shifts for row in shift.rows.tolist()],
            "flows": [
                (self._topic_name(each.source), later._topic_name(each.destination), len(each.rows))
                for each in shifts[:_LISTED]
            ],
            "renamed": [
                (name, later.names[node])
                for node, name in self.names.items()
                if node[0] == "topic" and later.names.get(node, name) != name
            ][:_LISTED],
        }

    def _topic_name(self, id: int) -> str | None:
        return None if id == HIDDEN else self.names.get(("topic", id), "")
