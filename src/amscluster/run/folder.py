"""Opening a run's folder, to change it all at once or only to read it."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from amscluster.run.archive import Archive
from amscluster.run.edits.folder import FolderEdits, has_edits
from amscluster.run.index import FOUND_FILE, KINDS, NAMES_FILE, RUN_FILE, is_run
from amscluster.run.migrate.folders import convert
from amscluster.run.migrate.formats import FORMER_FOLDERS, is_format_1, is_format_2
from amscluster.run.model_folder import (
    DESCRIPTION,
    MODEL_FILES,
    load_amendments,
    load_model,
    load_summary,
)
from amscluster.run.pipeline import up_to_date
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import TO_LABEL_FILE
from amscluster.run.storage import FolderStorage
from amscluster.run.store import Run
from amscluster.topics.changes import TopicChanges
from amscluster.util.errors import InputError
from amscluster.util.out_folder import (
    ARCHIVE,
    RESULT_NAMES,
    delete_files,
    our_files,
    output_folder,
    record_files,
)
from amscluster.util.progress import SILENT, Progress

_STORED = (ARCHIVE, *KINDS, FOUND_FILE, "model")  # the rest is written anew by every command
_OUTPUTS = (
    *RESULT_NAMES,
    "topics.parquet",
    "trends.csv",
    "timeline.csv",
    "sources.csv",
    "report",
    RUN_FILE,
    TO_LABEL_FILE,
)
_IN_FOLDERS = ("*/[0-9]*.parquet", "*/[0-9]*.js*", "model/*.json", "model/*.npz", "report/*.json")


class RunFolder:
    """A folder's archive, model and results. Changes go to `staging`."""

    def __init__(self, path: Path, staging: Path) -> None:
        self.path, self.staging = path, staging
        self.storage = FolderStorage(path, staging)
        self.archive = Archive(self.storage)

    @property
    def model(self) -> Path:
        """The model's folder."""
        return self.storage.path(f"model/{DESCRIPTION}").parent

    def run(self, progress: Progress = SILENT) -> Run:
        """With results for all that the archive now holds."""
        return up_to_date(self.archive, lambda: load_model(self.model), progress, self._shown)

    def _shown(self) -> TopicChanges:
        try:
            return load_amendments(self.model)
        except InputError:  # the command will write them anew
            return TopicChanges([])

    def edited(self) -> tuple[EditedRun, list[str]]:
        """The run after its edits, and the remarks on those."""
        run = self.run()
        corrected = FolderEdits(self.path, run).apply(run, self.model, self.staging, [])
        return EditedRun.of(run, corrected), corrected.notes


@contextmanager
def reading(path: Path, moved_input: Path | None = None) -> Iterator[RunFolder]:
    """A run's folder, which stays as it is. What has to be converted or mended is not kept."""
    check_is_run(path)
    with TemporaryDirectory() as scratch:
        yield _opened(path, Path(scratch), moved_input)


@contextmanager
def changing(
    path: Path, moved_input: Path | None = None, keep_outputs: bool = False
) -> Iterator[RunFolder]:
    """A run's folder, whose changes take effect together if the block succeeds.

    The block must write the outputs again, unless they are kept until a later step does so.
    `moved_input` is where the input of a run that holds no texts is now.
    """
    check_is_run(path)
    with _transaction(path, (), keep_outputs) as staging:
        yield (opened := _opened(path, staging, moved_input))
        delete_files(staging, opened.storage.deleted)


@contextmanager
def fitting(
    path: Path, inputs: Iterable[Path] = (), keep_outputs: bool = False
) -> Iterator[tuple[RunFolder, FolderEdits]]:
    """As `changing`, for a folder that is to get a new model and need not hold a run yet.

    The edits know the folder's present topics, if those can be had, so that they can follow them.
    """
    if is_format_2(path):
        with changing(path, keep_outputs=True):
            pass
    with _transaction(path, inputs, keep_outputs) as staging, ExitStack() as stack:
        earlier = None
        if is_run(path) and has_edits(path):
            with suppress(InputError):  # a refit is the way to mend a lost model
                former = stack.enter_context(reading(path))
                load_summary(former.model)
                earlier = former.run()
        opened = RunFolder(path, staging)
        for name in MODEL_FILES:
            opened.storage.delete(f"model/{name}")
        opened.storage.delete(NAMES_FILE)
        yield opened, FolderEdits(path, earlier)
        delete_files(staging, opened.storage.deleted)


def _opened(path: Path, staging: Path, moved_input: Path | None) -> RunFolder:
    opened = RunFolder(path, staging)
    convert(opened.archive, opened.storage, moved_input, lambda: load_model(opened.model))
    return opened


@contextmanager
def _transaction(path: Path, inputs: Iterable[Path], keep_outputs: bool) -> Iterator[Path]:
    if is_run(path) and not our_files(path):  # the hidden list was lost, as in a careless copy
        inside = [
            file for pattern in (*_IN_FOLDERS, f"{ARCHIVE}/**/*.*") for file in path.glob(pattern)
        ]
        names = {file.relative_to(path).as_posix() for file in inside}
        tops = {*_STORED, *_OUTPUTS, *FORMER_FOLDERS, ".edits.json"}
        record_files(
            path, {n for n in names | tops if n.split("/")[0] in tops and (path / n).is_file()}
        )
    keeping = ("",) if keep_outputs else _STORED
    with output_folder(path, (*_STORED, *_OUTPUTS), inputs, keeping) as staging:
        yield staging


def check_is_run(path: Path) -> None:
    if not (is_run(path) or is_format_2(path) or is_format_1(path)):
        cause = f"it has no {ARCHIVE}/" if path.is_dir() else "there is no such folder"
        raise InputError(f"{path} is not the output folder of a run on documents: {cause}.")
