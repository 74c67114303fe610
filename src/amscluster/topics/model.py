"""A fitted model, and how it assigns documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.embed.rows import Rows
from amscluster.text.cleaning import Cleaner
from amscluster.text.count import Counts
from amscluster.text.options import TextOptions
from amscluster.text.spelling import spelling
from amscluster.topics.counting import clean, count_piece, text_facts
from amscluster.topics.documents import WORTH_PROCESSES, as_lists, as_matrix, cost, pieces
from amscluster.topics.embeddings import with_embeddings
from amscluster.topics.features import Features
from amscluster.topics.jury import Jury
from amscluster.topics.profiles import Profiles
from amscluster.topics.summary import NO_CLUSTER, Summary, Topic
from amscluster.topics.tree import Tree
from amscluster.topics.views import MAP_VIEW, Views, joined
from amscluster.util.parallel import single_threaded_blas, stream_processes


@dataclass(frozen=True)
class Model:
    cleaner: Cleaner
    embedding_model: str | None
    embedding_prompt: str | None
    features: Features
    views: Views
    tree: Tree | None  # a model of format 1 has topics only, and its jury assigns them
    jury: Jury
    profiles: Profiles
    summary: Summary
    topics: list[Topic]  # topics, then subtopics

    @property
    def options(self) -> TextOptions:
        return self.cleaner.options

    def assign(
        self, documents: Iterable[pa.Table], known: pa.Table | None = None
    ) -> Iterator[pa.Table]:
        """A row for each document, in order. `known` has the rows of texts already assigned."""
        hashes = pa.array([], pa.uint64()) if known is None else known["hash"].combine_chunks()

        def new_text(piece: pa.Table) -> int:
            return cost(piece.filter(pc.invert(pc.is_in(piece["hash"], hashes))))

        ready = pieces(documents, self.summary.seed)
        if self.embedding_model:
            embedding = self.embedding_model, self.embedding_prompt
            ready = (with_embeddings(clean(self.cleaner, piece), *embedding) for piece in ready)
        return stream_processes(partial(self._assign, known), ready, new_text, WORTH_PROCESSES)

    def blank(self) -> pa.Table:
        """The assignments of no documents."""
        one = pa.table({"text": pa.array([""], pa.large_string()), "hash": np.zeros(1, np.uint64)})
        if self.features.vector_mean.size:
            one = one.append_column("vector", as_lists(self.features.vector_mean[None]))
        return self._assign(None, one)[:0]

    def assign_rows(self, documents: pa.Table, counts: Counts, rows: Rows) -> pa.Table:
        """The documents are cleaned ones."""
        with single_threaded_blas():
            points = self.views.points(rows)
            branches, labels, subtopics = self._place(points)
            confidence = self.jury.confidence(points, branches)
        typicality = self.profiles.typicality(rows.terms, branches, known_share(counts, rows))
        for row in np.flatnonzero(np.diff(rows.terms.indptr) == 0).tolist():
            texts = (documents[name][row].as_py() for name in ("title", "text"))
            if not (rows.vectors.size and spelling("".join(texts)).strip()):
                labels[row], subtopics[row], confidence[row] = NO_CLUSTER, NO_CLUSTER, 0
        return pa.table(
            {
                "hash": documents["hash"],
                "cluster": labels.astype(np.int32),
                "subtopic": subtopics.astype(np.int32),
                "confidence": confidence.astype(np.float32),
                "typicality": typicality.astype(np.float32),
                "fits": typicality > self.profiles.floor,
                "point": as_lists(points[MAP_VIEW].astype(np.float32)),
            }
            | text_facts(documents)
        )

    def _place(self, points: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each document's branch, and the ids of its topic and subtopic."""
        if self.tree is None:
            branches = self.jury.nearest(points)
            return branches, branches.copy(), np.full(len(branches), NO_CLUSTER)
        branches, subtopics = self.tree.place(joined(points))
        parents = {topic.id: topic.parent for topic in self.topics if topic.level == "subtopic"}
        return branches, np.array([parents[id] for id in subtopics.tolist()]), subtopics

    def _assign(self, known: pa.Table | None, piece: pa.Table) -> pa.Table:
        if known is None:
            documents, counts, _ = count_piece(self.cleaner, piece)
            rows = self.features.rows(counts, as_matrix(piece))
            return self.assign_rows(documents, counts, rows)
        places = pc.index_in(piece["hash"], known["hash"].combine_chunks()).fill_null(-1).to_numpy()
        new = places < 0
        if not new.any():
            return known.take(places)
        both = [known.take(places[~new]), self._assign(None, piece.filter(new)).cast(known.schema)]
        return pa.concat_tables(both).take(np.argsort(new, kind="stable").argsort())


def known_share(counts: Counts, rows: Rows) -> np.ndarray:
    """The share of each document's terms that the model knows."""
    known = np.diff(rows.terms.indptr)
    return np.minimum(known / np.maximum(np.diff(counts.matrix.indptr), 1), 1)
