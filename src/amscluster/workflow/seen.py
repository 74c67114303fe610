"""A user's file that changes during a run would leave results that match no state of it."""

import json
from collections.abc import Iterable
from pathlib import Path

from amscluster.corpus.digests import value_digest
from amscluster.corpus.files import source_files
from amscluster.util.errors import InputError


def signature(path: Path) -> str:
    """Changes when a file, or one in a folder, is written to, even if it is then restored."""
    stats = {str(file): file.stat() for file in source_files(path)}
    return value_digest({name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()})


def check_unchanged(record: Path, paths: Iterable[Path]) -> None:
    seen = json.loads(record.read_bytes())
    for path in paths:
        if str(path) in seen and seen[str(path)] != signature(path):
            raise InputError(f"{path} has changed since the workflow started. Run it again.")
