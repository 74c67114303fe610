"""The layout of a pages folder, its small JSON files, and a digest of its pages.

The Snakefile imports this at every start, so it stays light.
"""

import hashlib
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from amscluster.util.atomic import read_json, write_json
from amscluster.util.errors import InputError

FAILURES = ".failures.json"
INDEX = ".index.sqlite"
LOCK = ".lock"
FIRST = ""  # the first crawl, where a batch's name is asked for
LATER = "later"  # a numbered folder for each batch that a refresh has fetched
SEAL = "batch.json"  # in a batch to which nothing more is added
FAILURES_FORMAT = 1
SEAL_FORMAT = 1
GZIP = 31  # zlib's name for that wrapping
_ERASED_BYTES = re.compile(rb"\r\nAMSCluster-Erased-Bytes: (\d+)\r\n")


def segments(folder: Path) -> list[Path]:
    """The WARC files of the first crawl, or of one batch, oldest first."""
    return sorted(folder.glob("[0-9]*.warc.gz"))


def all_segments(pages: Path) -> dict[str, Path]:
    """The WARC files of the first crawl and of every batch, oldest first, by relative name."""
    later = sorted(pages.glob(f"{LATER}/[0-9]*/[0-9]*.warc.gz"))
    return {path.relative_to(pages).as_posix(): path for path in [*segments(pages), *later]}


def batch_of(pages: Path, folder: Path) -> str:
    """The name of the batch whose files are in `folder`."""
    return FIRST if folder == pages else folder.name


def sealed_batches(pages: Path) -> list[Path]:
    return sorted(seal.parent for seal in pages.glob(f"{LATER}/[0-9]*/{SEAL}"))


def open_batch(pages: Path) -> Path:
    """The folder that the next refresh adds to. A killed refresh may have left pages there."""
    last = max((int(batch.name) for batch in sealed_batches(pages)), default=0)
    return pages / LATER / f"{last + 1:06d}"


def erased_bytes(path: Path) -> int | None:
    """The length of the records that were erased from a WARC file, or None if it has no markers."""
    with path.open("rb") as file:
        start = file.read(1024)
    try:
        head = zlib.decompressobj(GZIP).decompress(start, 1024).partition(b"\r\n\r\n")[0]
    except zlib.error:
        return None
    return int(found[1]) if (found := _ERASED_BYTES.search(head)) else None


def crawled_size(path: Path) -> int:
    """The size that a WARC file would have if nothing had been erased from it."""
    if (erased := erased_bytes(path)) is None:
        return path.stat().st_size
    with path.open("rb") as file:
        skip_record(file)  # that of the markers
        return path.stat().st_size - file.tell() + erased


def skip_record(file: BinaryIO) -> bool:
    """Step over one gzip member, and say whether it is whole and its checksum is right."""
    member = zlib.decompressobj(GZIP)
    try:
        while not member.eof and (chunk := file.read(8192)):
            member.decompress(chunk)
    except zlib.error:
        return False
    file.seek(-len(member.unused_data), 1)
    return member.eof


def pages_digest(pages: Path) -> str:
    """A digest that changes when the first crawl's pages do, but not when the folder is copied.

    A WARC file's name is unique and it is only appended to, so its name and size stand for it.
    Erasing a page does not change the digest.
    """
    digest = hashlib.sha256()
    for path in segments(pages):
        digest.update(f"{path.name} {crawled_size(path)}\n".encode())
    if (pages / FAILURES).exists():
        digest.update((pages / FAILURES).read_bytes())
    return digest.hexdigest()


def check_format(version: object, known: tuple[int, ...], path: Path) -> None:
    """Refuse a file that a later release wrote in a format which this one does not know."""
    if str(version) not in map(str, known):
        raise InputError(
            f"{path} has storage format {version}, which this amscluster cannot read. "
            "Upgrade amscluster, or move the file out of the pages folder."
        )


def read_versioned(path: Path, version: int, remedy: str) -> dict[str, Any]:
    try:
        content = dict(read_json(path))
    except (ValueError, TypeError):
        raise InputError(f"{path} is damaged. {remedy}") from None
    check_format(content.get("format"), (version,), path)
    return content


def read_failures(pages: Path) -> dict[str, list[str]]:
    """The links that gave no page, each with its listing's key and the reason."""
    if not (pages / FAILURES).exists():
        return {}
    return read_versioned(pages / FAILURES, FAILURES_FORMAT, "Delete it: it holds only counts.")[
        "failures"
    ]


def write_failures(pages: Path, failures: dict[str, list[str]]) -> None:
    if failures != read_failures(pages):
        write_json(
            pages / FAILURES,
            {"failures": dict(sorted(failures.items())), "format": FAILURES_FORMAT},
            1,
        )


def seal(batch: Path, category_of: Mapping[str, str], reprints: Mapping[int, int]) -> None:
    """Close a refresh's batch, with a file that says what its pages alone do not.

    `reprints` maps each reprint's address key to its text key, so that extraction need read no
    other batch.
    """
    content = {
        "format": SEAL_FORMAT,
        "categories": category_of,
        "reprints": sorted(reprints.items()),
    }
    write_json(batch / SEAL, content)


def read_seal(batch: Path) -> dict:
    return read_versioned(batch / SEAL, SEAL_FORMAT, "Restore it, or move its folder away.")
