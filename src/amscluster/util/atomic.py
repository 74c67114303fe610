"""Files that appear whole or not at all."""

import glob
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_MAX_JSON_BYTES = 1_000_000_000  # a model with the largest dictionary has about half
_HELD_ON_WINDOWS = (5, 32, 33)  # access denied, a sharing violation and a lock violation
_RETRY_SECONDS = [0.01 * 2**n for n in range(9)]  # five seconds in all


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in path.parent.glob(f".{glob.escape(path.name)}.*.partial{path.suffix}"):
        with suppress(OSError):
            left_by_a_kill.unlink()
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial{path.suffix}")
    try:
        yield scratch
        with suppress(OSError):  # a file that the user made private stays so
            shutil.copymode(path, scratch)
        rename(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def rename(source: Path, target: Path) -> None:
    """Move a file over `target`. On Windows, wait a little for a virus scanner or OneDrive."""
    for seconds in _RETRY_SECONDS:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _HELD_ON_WINDOWS:
                raise
        time.sleep(seconds)
    source.replace(target)


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    # A file name that is not valid Unicode reaches us with lone surrogates.
    text = json.dumps(content, ensure_ascii=False, indent=indent)
    with atomic(path) as scratch:
        scratch.write_text(text, "utf-8", "backslashreplace")


def read_json(path: Path) -> Any:
    """What `write_json` wrote. Damage of any kind is a ValueError that names the file."""
    if path.stat().st_size > _MAX_JSON_BYTES:
        raise ValueError(f"{path.name} is over the {_MAX_JSON_BYTES:,} bytes that it may have")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path.name} is not JSON: {error}") from None


def share_file(source: Path, target: Path) -> None:
    """A second name for a file that is never changed in place, or else a copy."""
    with atomic(target) as scratch:
        try:
            scratch.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, scratch)
