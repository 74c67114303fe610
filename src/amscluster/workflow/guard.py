"""What the workflow refuses to overwrite. Snakemake deletes a job's outputs before it runs."""

import glob
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from amscluster.util.errors import InputError
from amscluster.util.out_folder import our_files

STAMPS = ".settings"  # a hidden folder, where no user keeps a file
_locks: dict[Path, Any] = {}  # held until the process ends, however it ends


def lock(folder: Path) -> None:
    if folder not in _locks:
        _locks[folder] = _acquired(folder)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep the workflow out of a results folder, while a command works there."""
    held = _acquired(folder)
    try:
        yield
    finally:
        held.release()


def _acquired(folder: Path) -> Any:
    from filelock import FileLock, Timeout

    try:
        return FileLock(folder / ".run.lock").acquire(blocking=False).lock
    except Timeout:
        raise InputError(f"Another run is working in {folder}. Wait for it to end.") from None


def check_inputs(files: Iterable[Path], folder: Path, rules: Iterable[Any]) -> None:
    """Refuse a user's file that lies where the rules write."""
    outputs = (Path(output) for rule in rules for output in (*rule.output, *rule.log))
    names = {path.relative_to(folder).parts[0] for path in outputs if path.is_relative_to(folder)}
    for file in files:
        if any(file.resolve().is_relative_to((folder / name).resolve()) for name in names):
            raise InputError(
                f"{file} is an input, and would be replaced by the results in {folder}. "
                "Set `name` to give these results a folder of their own."
            )


def has_run(name: str, rule: Any, folder: Path, is_claimed: bool) -> bool:
    """Whether the files in the place of a rule's outputs are its own. Any others are refused."""
    traces = rule.log[0], rule.benchmark, f"{folder}/.jobs/{name}{{}}.json"  # the last, of 0.1.0
    if any(next(matches(trace), None) for trace in traces):
        if (folder / f".jobs/{name}.json").exists() and not Path(rule.benchmark).exists():
            # Release 0.1.0 ran it, and wrote fewer files: a scores.tex there is the user's.
            records = (json.loads(each.read_bytes()) for each in folder.glob(".jobs/*.json"))
            written = {Path(output) for record in records for output in record.get("outputs", ())}
            for path in (path for output in rule.output for path in matches(output)):
                if path not in written:
                    _check_ours(path)
        return True
    # In a folder of ours, a pattern may match what another rule wrote.
    outputs = [output for output in rule.output if not (is_claimed and "{" in output)]
    for path in (path for output in outputs for path in matches(output)):
        if is_claimed and not any(folder.glob("logs/**/*.log")):  # they were cleared away
            return True
        _check_ours(path)
    return False


def _check_ours(path: Path) -> None:
    if path.parent.name == STAMPS:
        return
    if not any(path.relative_to(p).as_posix() in our_files(p) for p in path.parents[:2]):
        raise InputError(
            f"{path} was not written by amscluster and would be overwritten. "
            "Move it, or set another `name`."
        )


def matches(pattern: str) -> Iterator[Path]:
    """The files that a rule's output or log stands for, with any values of its wildcards."""
    return Path().glob("*".join(map(glob.escape, re.split(r"\{.*?\}+", str(pattern)))))
