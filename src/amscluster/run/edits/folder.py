"""The edits of a run's folder, applied to the run that is about to be written there."""

from dataclasses import replace
from pathlib import Path

from amscluster.run.edits.apply import Corrected, apply_edits
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.file import EditsFile
from amscluster.run.edits.memory import EditMemory
from amscluster.run.edits.refit import carried_over, forget_undone, kept_topics
from amscluster.run.model_folder import load_identity, load_options, load_summary
from amscluster.run.store import Run
from amscluster.topics.kept_topics import KeptTopics
from amscluster.topics.settings import FitSettings
from amscluster.util.out_folder import EDITS_FILE


def has_edits(folder: Path) -> bool:
    return (folder / EDITS_FILE).exists()


class FolderEdits:
    """A folder's edits.yaml, together with what the folder remembers of it."""

    def __init__(self, folder: Path, run: Run | None, without_last: int = 0) -> None:
        """`run` is the folder's own, or None if it has none that opens.

        An edit that was typed since the last command means the folder's present topics, so it
        is tried on those, and a mistake shows before any work. The file is to lose its
        `without_last` entries.
        """
        whole = EditsFile.read(folder)
        self._folder, self._file = folder, whole.without_last(without_last)
        self.dropped = whole.edits[len(self) :]
        self._memory = EditMemory() if run is None else EditMemory.read(folder)
        self._remarks: list[str] = []
        self._earlier: tuple[Run, int] | None = None
        if run is not None and (self._file.edits or self._memory != EditMemory()):
            self._memory.check_reworded(self._file.edits)
            self._memory.forget_others(self._file.edits)
            self._earlier = run, load_summary(folder / "model").seed
            if not all(map(self._memory.knows, self._file.edits)):
                self._remarks = self._apply(self._earlier[0], folder / "model", True, []).remarks

    def __len__(self) -> int:
        """The number of the file's entries, before any new ones."""
        return len(self._file.edits)

    def apply(self, run: Run, model: Path, staging: Path, more: list[Edit]) -> Corrected:
        """Apply the file's edits and the new ones in `more`, and write both to `staging`."""
        edits = self._file.edits
        if self._earlier and self._continues(run, model, self._earlier[0]):
            forget_undone(self._memory, edits, self._earlier[0].found, run.found)
        elif self._earlier:
            later = run, load_summary(model).seed
            self._memory = carried_over(self._memory, edits, self._earlier, later)
        corrected = self._apply(run, model, bool(self._earlier or more), more)
        if (written := corrected.edits[len(edits) :]) or self.dropped:
            self._file.write(staging, written)
        self._memory.write(staging)
        # The report and the workbook quote the notes, to people who need not learn the folder.
        path = str(self._folder / EDITS_FILE)
        notes = [*corrected.notes, *self._remarks, *corrected.remarks]
        return replace(corrected, notes=[note.replace(path, EDITS_FILE) for note in notes])

    def kept_topics(self, settings: FitSettings) -> KeptTopics | None:
        """What a refit with these settings needs in order to keep the topics that edits name."""
        return self._earlier and kept_topics(
            self._memory, self._file.edits, self._earlier, settings
        )

    def _apply(self, run: Run, model: Path, is_strict: bool, new: list[Edit]) -> Corrected:
        words, seed = load_options(model), load_summary(model).seed
        return apply_edits(run, words, seed, self._file.edits, self._memory, is_strict, new)

    def _continues(self, run: Run, model: Path, earlier: Run) -> bool:
        """Whether the run has the earlier one's model and topics, but for later updates' own."""
        pairs = zip(run.found.topics, earlier.found.topics, strict=False)
        is_same_model = load_identity(model) == load_identity(self._folder / "model")
        return is_same_model and all(now == before for now, before in pairs)
