"""Which of a run's documents an edit means."""

import re
from bisect import bisect_left
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from amscluster.run.edits.edit import Edit
from amscluster.run.edits.memory import EditMemory, documents_key
from amscluster.run.store import Run
from amscluster.util.errors import InputError
from amscluster.util.urls import MAY_BE_SECRET, without_secrets

_SEPARATOR = re.compile("([,，、;；\n])")
_MOST_PIECES = 20  # of one id that has separators in it
_CUT_SHORT = re.compile(r"(.{4,}?)(?:…|\.\.\.)")


class DocumentFinder:
    """Finds the rows of the documents that edits name. Nothing is read until one does."""

    def __init__(self, run: Run, seed: int, memory: EditMemory) -> None:
        self._run, self._seed, self._memory = run, seed, memory

    @cached_property
    def digests(self) -> np.ndarray:
        return self._run.digests(self._seed)

    @cached_property
    def row_of(self) -> dict[str, int]:
        ids = self._run.columns("documents", ["id"])["id"].to_pylist()
        return dict(zip(ids, range(len(ids)), strict=True))

    def id_of(self, text: str) -> str | None:
        """The id that a text stands for, as it is stored or as the report shows it.

        The report puts # before an id, cuts a long one short, and drops secrets from an address.
        """
        for form in (text, text.strip(), re.sub(r"^\s*[#＃]", "", text).strip()):
            if form in self.row_of:
                return form
        if start := _CUT_SHORT.fullmatch(form):
            first = bisect_left(self._sorted, start[1])
            ids = [id for id in self._sorted[first : first + 2] if id.startswith(start[1])]
        else:
            ids = self._by_shown_form.get(form, [])
        return ids[0] if len(ids) == 1 else None

    def ids_in(self, edit: Edit, is_strict: bool = True) -> tuple[str, ...]:
        """The ids of the edit's documents, each once. A text may list several, with commas."""
        ids: list[str] = []
        for text in edit.documents:
            found, unknown = self._listed(text)
            if unknown is not None and is_strict:
                raise InputError(
                    f"{edit.place}: there is no document with the id {unknown[:100]!r}."
                )
            ids += found if unknown is None else [text]
        return tuple(dict.fromkeys(ids))

    def rows(self, edit: Edit, is_strict: bool) -> dict[str, int | None]:
        """Each document's row, or None. A refit may give out ids anew, so the text decides."""
        if (key := documents_key(edit)) not in self._memory.documents:
            self._memory.documents[key] = dict.fromkeys(self.ids_in(edit, is_strict), 0)
        remembered, rows = self._memory.documents[key], {}
        for id, digest in remembered.items():
            row = self.row_of.get(id)
            if not digest:  # a copied edit has 0 while it waits for its document
                remembered[id] = 0 if row is None else int(self.digests[row])
            elif not self._is_same(id, row, digest):
                row = self._row_with.get(digest)
            rows[id] = row
        return rows

    def _is_same(self, id: str, row: int | None, digest: int) -> bool:
        """Whether the document with this id has that text, or had it before it was revised."""
        has_text = row is not None and int(self.digests[row]) == digest
        return has_text or (id, digest) in self._run.earlier_digests

    def _listed(self, text: str) -> tuple[list[str], str | None]:
        """The ids in a text, or else the first piece of it that is none."""
        if whole := self.id_of(text):
            return [whole], None
        pieces = _SEPARATOR.split(text)  # with the separators between them, which an id may hold
        reached: dict[int, tuple[int, str | None]] = {0: (0, None)}  # from where, by which id
        for start in (start for start in range(0, len(pieces), 2) if start in reached):
            if not pieces[start].strip():
                reached.setdefault(start + 2, (start, None))
            for stop in range(start + 2, min(start + 2 * _MOST_PIECES, len(pieces) + 1) + 1, 2):
                if stop not in reached and (id := self.id_of("".join(pieces[start : stop - 1]))):
                    reached[stop] = start, id
        if (end := max(reached)) < len(pieces):
            return [], pieces[end].strip()
        ids = []
        while end:
            end, id = reached[end]
            ids += [id] if id else []
        return ids[::-1], None if ids else text

    @cached_property
    def _row_with(self) -> dict[int, int]:
        """The row of each text that only one document has."""
        texts, rows, counts = np.unique(self.digests, return_index=True, return_counts=True)
        return dict(zip(texts[counts == 1].tolist(), rows[counts == 1].tolist(), strict=True))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.row_of)

    @cached_property
    def _by_shown_form(self) -> dict[str, list[str]]:
        ids, shown = self._run.columns("documents", ["id"])["id"], dict[str, list[str]]()
        for id in ids.filter(pc.match_substring_regex(ids, MAY_BE_SECRET)).to_pylist():
            shown.setdefault(without_secrets(id), []).append(id)
        return shown
