"""Which of a run's documents an edit means."""

from functools import cached_property

import numpy as np

from amscluster.run.edits.edit import Edit
from amscluster.run.edits.memory import EditMemory, documents_key
from amscluster.run.store import Run
from amscluster.util.errors import InputError


class DocumentFinder:
    """Finds the rows of the documents that edits name. Nothing is read until one does."""

    def __init__(self, run: Run, seed: int, memory: EditMemory) -> None:
        self._run, self._seed, self._memory = run, seed, memory

    @cached_property
    def digests(self) -> np.ndarray:
        return self._run.digests(self._seed)

    @cached_property
    def _row_of(self) -> dict[str, int]:
        ids = self._run.columns("documents", ["id"])["id"].to_pylist()
        return dict(zip(ids, range(len(ids)), strict=True))

    def existing(self, edit: Edit) -> None:
        """Refuse an edit that names a document which the run lacks."""
        for id in (id for id in edit.documents if id not in self._row_of):
            raise InputError(f"{edit.place}: there is no document with the id {id!r}.")

    def rows(self, edit: Edit, is_strict: bool) -> list[int | None]:
        """Each document's row, or None. A refit may give out ids anew, so the text decides."""
        key, remembered = documents_key(edit), self._memory.documents
        if is_strict and key not in remembered:
            self.existing(edit)
        (id,) = edit.documents
        row = self._row_of.get(id)
        if not remembered.get(key):  # 0 while a copied edit waits for its document
            remembered[key] = 0 if row is None else int(self.digests[row])
        is_other = row is None or int(self.digests[row]) != remembered[key]
        if is_other and (id, remembered[key]) not in self._run.earlier_digests:
            same = np.flatnonzero(self.digests == np.uint64(remembered[key]))
            row = int(same[0]) if len(same) == 1 else None
        return [row]
