"""A command's output folder: an earlier result is replaced whole, and nothing else is touched.

A hidden file in the folder lists the files that are ours.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path, PureWindowsPath

from amscluster.util.atomic import read_json, rename, write_json
from amscluster.util.errors import InputError

MANIFEST = ".amscluster.json"
_FORMAT = 1
# The workflow wrote run folders of format 1 with no list.
_UNLISTED = {
    *("assignments.parquet", "assignments.csv", "clusters.csv", "overview.json", "report.html"),
    *("source.json", "model/model.json", "model/arrays.npz"),
}
RESULT_NAMES = (
    "assignments.parquet",
    "assignments.csv",
    "clusters.csv",
    "overview.json",
    "report.html",
    "model",
)
EDITS_FILE = "edits.yaml"  # changed together with our files, but the user's, and so never listed
ARCHIVE = "archive"  # a run's documents, which stay whatever else is written there
_LOCK = ".amscluster.lock"
_QUEUE = ".amscluster.queue.lock"  # at which commands wait while the folder is `held`
_WORK = ".amscluster.partial"
# Once the staged files have their list, the change has happened, and is finished after any kill.
_NEW, _OLD = f"{_WORK}/new", f"{_WORK}/old"
# Beside the staging folder: lists of earlier files that are to stay, and that are to go.
_KEPT, _DELETED = "kept", "deleted"


class BusyError(InputError):
    """Another command is writing to the folder."""


def check_output_folder(
    path: Path | str, names: Iterable[str] = RESULT_NAMES, inputs: Iterable[Path | str] = ()
) -> None:
    """Refuse a folder where writing these names would cost a user's file, or one of the inputs."""
    path = Path(path)
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder. Choose another --out.")
    ours = our_files(path)
    for name in names:
        target = path / name
        if target.is_dir():
            is_ours = any(each.startswith(f"{name}/") for each in ours)
        else:
            is_ours = name in ours
        is_empty = target.is_dir() and not any(target.iterdir()) and not target.suffix
        if os.path.lexists(target) and not is_ours and not is_empty:
            raise InputError(
                f"{target} was not written by amscluster and would be overwritten. "
                "Move it, or choose another --out."
            )
    replaced = (
        {Path(part) for name in ours for part in (name, name.split("/")[0])} if inputs else ()
    )
    for source in inputs:
        inside, folder = Path(source).resolve(), path.resolve()
        if inside.is_relative_to(folder) and inside.relative_to(folder) in replaced:
            raise InputError(
                f"{source} is an input, and would be replaced by the new results. "
                "Choose another --out."
            )


def check_closed(file: Path) -> None:
    """Windows replaces no file that a program has open: say so before any work or loss."""
    if file.is_file():
        _move(file, file)


@contextmanager
def output_folder(
    path: Path | str,
    names: Iterable[str] = RESULT_NAMES,
    inputs: Iterable[Path | str] = (),
    keeping: tuple[str, ...] = (),
) -> Iterator[Path]:
    """Yield a staging folder, whose files take the earlier run's place if the block succeeds.

    Earlier files whose paths start with one of `keeping` stay, unless a new one has their name.
    """
    path = Path(path)
    recover(path)
    check_output_folder(path, names, inputs)
    is_new = not path.exists()
    try:
        with _writing(path):
            for name in our_files(path):
                if "/" not in name:
                    check_closed(path / name)
            staging = path / _NEW
            staging.mkdir(parents=True)
            yield staging
            new = _files(staging) - {EDITS_FILE}
            check_output_folder(path, new)
            kept = {name for name in our_files(path) if name.startswith((*keeping, f"{ARCHIVE}/"))}
            kept |= our_files(staging.with_name(_KEPT))
            record_files(staging, new | kept - our_files(staging.with_name(_DELETED)))
            _inherit_modes(path, staging)
            _swap(path, is_resumed=False)
    finally:
        if is_new and path.is_dir() and [each.name for each in path.iterdir()] in ([], [_LOCK]):
            shutil.rmtree(path)


def earlier_files(staging: Path) -> set[str]:
    """Our files in the output folder that this staging folder is for."""
    path = staging.parents[1]
    return {name for name in our_files(path) if (path / name).is_file()}


def keep_files(staging: Path, names: Iterable[str]) -> None:
    """Let these earlier files stay where they are."""
    kept = staging.with_name(_KEPT)
    record_files(kept, our_files(kept) | set(names))


def delete_files(staging: Path, names: Iterable[str]) -> None:
    """Let these earlier files go, though they would have been kept."""
    record_files(staging.with_name(_DELETED), set(names))


def recover(path: Path) -> None:
    """Finish a change that was killed while its files were being moved into place."""
    if (path / _NEW / MANIFEST).exists():
        with _writing(path):
            pass


@contextmanager
def held(path: Path, patience: float) -> Iterator[None]:
    """Keep the folder to this thread for a short while. Commands wait for it, and do not fail.

    One that is writing already has `patience` seconds to end.
    """
    with _queue(path):
        with _writing(path, patience):
            pass
        yield


def _queue(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(path.resolve() / _QUEUE, is_singleton=True)  # so that its holder may write


@contextmanager
def _writing(path: Path, patience: float = 0) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path / _LOCK)
    try:
        path.mkdir(parents=True, exist_ok=True)
        with _queue(path) if (path / _QUEUE).exists() else nullcontext():
            lock.acquire(timeout=patience)
    except Timeout:
        raise BusyError(f"Another run is writing to {path}. Wait for it to end.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be written to: {error.strerror}.") from error
    try:
        if (path / _NEW / MANIFEST).exists():
            _swap(path, is_resumed=True)
        shutil.rmtree(path / _WORK, ignore_errors=True)
        yield
    finally:
        if not (path / _NEW / MANIFEST).exists():
            shutil.rmtree(path / _WORK, ignore_errors=True)
        lock.release()


def _inherit_modes(path: Path, staging: Path) -> None:
    """A file that the user made private stays so, and so do new files in a folder of such."""
    earlier = {name for name in our_files(path) if "/" in name}
    siblings = {name.rpartition("/")[0]: name for name in sorted(earlier)}
    for name in _files(staging):
        for model in (name, siblings.get(name.rpartition("/")[0])):
            if model and (path / model).is_file():
                with suppress(OSError):  # some file systems have no modes
                    shutil.copymode(path / model, staging / name)
                break


def _swap(path: Path, is_resumed: bool) -> None:
    """Move the old files aside and the new ones in, or put everything back."""
    waiting, retired = _files(path / _NEW), our_files(path) - our_files(path / _NEW)
    moves = [(path / n, path / _OLD / n) for n in sorted(waiting | retired) if (path / n).exists()]
    moves += [(path / _NEW / name, path / name) for name in (*sorted(waiting), MANIFEST)]
    for done, (source, target) in enumerate(moves):
        try:
            _move(source, target)
        except (InputError, OSError):
            for source, target in reversed(moves[:done]):
                rename(target, source)
            if not is_resumed:  # only with all the old files back can the change be given up
                (path / _NEW / MANIFEST).unlink()
            raise
    for folder in {parent for name in retired for parent in Path(name).parents[:-1]}:
        with suppress(OSError):
            (path / folder).rmdir()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        rename(source, target)
    except PermissionError as error:
        raise InputError(
            f"{source} cannot be replaced ({error.strerror}). If it is open in Excel or another "
            "program, close it and run again. Nothing was changed."
        ) from error


def _files(folder: Path) -> set[str]:
    files = (each for each in folder.rglob("*") if each.is_file() and each.name != MANIFEST)
    return {each.relative_to(folder).as_posix() for each in files}


def our_files(folder: Path) -> set[str]:
    """Paths, relative to the folder, that an earlier run wrote."""
    try:
        if not (folder / MANIFEST).exists():
            source = read_json(folder / "source.json")
            return _UNLISTED if (source["format"], source["id_column"]) == (1, "id") else set()
        names = read_json(folder / MANIFEST)["files"]
        return {name for name in names if not PureWindowsPath(name).anchor and ".." not in name}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def record_files(folder: Path, names: set[str]) -> None:
    write_json(folder / MANIFEST, {"format": _FORMAT, "files": sorted(names)})
