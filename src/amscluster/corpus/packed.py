"""Opening a user's file, which may be gzipped."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from amscluster.corpus import limits
from amscluster.util.errors import InputError


@contextmanager
def opened(path: Path | str) -> Iterator[BufferedIOBase]:
    """The file's bytes, unpacked; a failure to read them is the user's to mend."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123 - a Path for each of many small files is slow
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}.") from error


def first_bytes(path: Path) -> bytes:
    with opened(path) as file:
        return file.read(8)


def check_unpacked(file: BufferedIOBase, path: Path) -> None:
    """Refuse a gzip bomb by how far the part read so far has swollen."""
    if isinstance(file, gzip.GzipFile) and isinstance(file.fileobj, BufferedIOBase):
        limits.check_packing(file.fileobj.tell(), file.tell(), path)
