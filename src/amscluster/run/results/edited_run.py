"""A run after the user's edits: each document's topic now, and the tree that they make."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.edits.apply import Corrected
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.kinds.watch import watches_among
from amscluster.run.edits.places import merged_stories, places_after
from amscluster.run.edits.targets import Node
from amscluster.run.results.second_topics import second_topics
from amscluster.run.results.tree_table import story_table, topic_table
from amscluster.run.store import Run
from amscluster.topics.changes import TopicChanges
from amscluster.topics.summary import HIDDEN, NO_CLUSTER


@dataclass(frozen=True)
class EditedRun:
    run: Run
    amendments: TopicChanges  # the fit's, the updates' and the user's
    # A row for each document: key, PLACE_COLUMNS, story, and as `original` the row that it
    # reprints, or its own; then its label, date, source, time and weight. One that is `hidden` is
    # in no topic, subtopic or story, and has none of those five here, so that no figure counts it.
    # One that is `corrected` is where the user put it by hand.
    placed: pa.Table
    tree: pa.Table  # topics.parquet
    heirs: dict[Node, Node]  # where each merged topic is now
    watches: dict[str, str]  # the saved searches' queries, by name
    edits: list[Edit]
    answers: dict[int, int]  # to review questions: topics by row

    @classmethod
    def of(cls, run: Run, corrected: Corrected) -> "EditedRun":
        places = places_after(run, corrected.steps, corrected.moves, corrected.topics)
        stories = merged_stories(run.stories, corrected.heirs)
        originals = run.history.originals
        is_hidden = (stories == HIDDEN) | np.isin(originals, originals[corrected.junk])
        is_corrected = np.isin(np.arange(len(stories)), [*corrected.moves])
        is_hidden &= ~is_corrected  # the user's own placements stand
        is_hidden |= places["cluster"] == HIDDEN
        for name in ("cluster", "subtopic"):
            places[name][is_hidden] = NO_CLUSTER
        stories = np.where(is_hidden | (stories == HIDDEN), NO_CLUSTER, stories)
        facts = run.columns("documents", ["label", "date", "source", "time", "weight"])
        if is_hidden.any():
            rows = np.arange(len(is_hidden))
            stories[np.bincount(stories + 1)[stories + 1] == 1] = NO_CLUSTER  # left alone
            facts = facts.take(pa.array(rows, mask=is_hidden))
            originals = np.where(is_hidden | is_hidden[originals], rows, originals)
        placed = pa.table(
            {"hash": run.columns("assigned", ["hash"])["hash"], **places, "hidden": is_hidden}
            | {name: facts[name] for name in facts.column_names}
            | {"story": stories, "original": originals, "corrected": is_corrected}
        )
        told = story_table(_renamed(run.headlines(), corrected.story_names), placed)
        tables = topic_table(corrected.topics, placed), told.filter(pc.field("size") > 0)
        amendments = TopicChanges(corrected.topics, run.found.steps + corrected.steps)
        tree, edits = pa.concat_tables(tables), corrected.edits
        return cls(
            run,
            amendments,
            placed,
            tree,
            corrected.heirs,
            watches_among(edits),
            edits,
            corrected.answers,
        )

    def at(self, level: str) -> pa.Table:
        return self.tree.filter(pc.equal(self.tree["level"], level))

    def looked_up(self, level: str, column: str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        """That column of the tree for each of these ids of the level; null for -1."""
        nodes = self.at(level)
        return nodes[column].take(pc.index_in(ids, nodes["id"].combine_chunks()))

    @cached_property
    def second_topics(self) -> pa.ChunkedArray:
        """Each document's second topic, or -1 if it plainly has only one."""
        return pa.chunked_array([second_topics(self.run, self.placed)])

    @property
    def unplaced(self) -> int:
        """The number of documents that are in no topic, and not hidden."""
        return int(np.count_nonzero(self.placed["cluster"].to_numpy() == NO_CLUSTER)) - self.hidden

    @property
    def hidden(self) -> int:
        """The number of documents that the user has hidden. They count nowhere else."""
        return int(np.count_nonzero(self.placed["hidden"].to_numpy()))

    @property
    def latest_update(self) -> tuple[int, range] | None:
        """The number of the run's latest update and the rows that it added, which may be none."""
        return (self.run.latest_update, self.run.latest_rows) if self.run.latest_update else None


def _renamed(headlines: pa.Table, names: dict[int, str]) -> pa.Table:
    if not names:
        return headlines
    places = pc.index_in(headlines["id"], pa.array([*names], pa.int32()))
    given = pa.array([*names.values()], pa.string()).take(places)
    name = pc.coalesce(given, headlines["name"])
    return headlines.set_column(headlines.column_names.index("name"), "name", name)
