"""The files of a pages folder, and a digest of them that is cheap enough for every start."""

import hashlib
from pathlib import Path

FAILURES = ".failures.json"


def segments(pages: Path) -> list[Path]:
    """The WARC files, oldest first."""
    return sorted(pages.glob("[0-9]*.warc.gz"))


def pages_digest(pages: Path) -> str:
    """Changes when the stored pages do, and not when the folder is copied.

    A WARC file's name is unique and it is only appended to, so its name and size stand for it.
    """
    digest = hashlib.sha256()
    for path in segments(pages):
        digest.update(f"{path.name} {path.stat().st_size}\n".encode())
    if (pages / FAILURES).exists():
        digest.update((pages / FAILURES).read_bytes())
    return digest.hexdigest()
