"""Opening a user's file, which may be gzipped, and reading its text a block at a time."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

from amscluster.corpus import limits
from amscluster.corpus.decode import check_legible, choose_codec
from amscluster.corpus.log import log
from amscluster.util.errors import InputError

BLOCK_BYTES = 1 << 21
_TOLERATED = 10  # damaged characters in a block, beyond one in a hundred
_FENCE = re.compile(r"\A```\w*(?=[\r\n])|(?<=[\r\n])```\s*\Z")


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
    """The first few bytes of a file, unpacked, by which its format is known."""
    with opened(path) as file:
        return file.read(8)


def check_unpacked(file: BufferedIOBase, path: Path) -> None:
    """Refuse a gzip bomb by how far the part read so far has swollen."""
    if isinstance(file, gzip.GzipFile) and isinstance(file.fileobj, BufferedIOBase):
        limits.check_packing(file.fileobj.tell(), file.tell(), path)


def text_blocks(path: Path, encoding: str | None) -> Iterator[str]:
    """The whole text, in one or more blocks that may end inside a line."""
    blocks = _decoded(_raw_blocks(path), path, encoding)
    first = next(blocks, "").removeprefix("\ufeff")
    check_legible(first, path)
    # A code fence comes along with text that is copied from a chat or a README.
    yield _FENCE.sub("", first) if first.startswith("```") else first
    yield from blocks


def line_blocks(blocks: Iterable[str], path: Path) -> Iterator[list[str]]:
    """Blocks of text as lists of whole lines, with their endings."""
    rest = ""
    for block in blocks:
        lines = io.StringIO(rest + block, newline="").readlines()
        rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        limits.check_document(len(rest.encode()), f"A line of {path}")
        if lines:
            yield lines
    if rest:
        yield [rest]


def whole_text(blocks: Iterable[str], path: Path, streamed_format: str) -> str:
    """All the text of a file whose format cannot be streamed, if it is within the limit."""
    limits.check_loaded(path.stat().st_size, path, streamed_format)
    data = bytearray()
    for block in blocks:
        data += block.encode()
        limits.check_loaded(len(data), path, streamed_format)
    return data.decode()


def _decoded(blocks: Iterator[bytes], path: Path, encoding: str | None) -> Iterator[str]:
    for first in blocks:
        if encoding is not None or not first.isascii():
            break
        yield first.decode()  # plain ASCII says nothing about the encoding of what follows it
    else:
        return
    codec = choose_codec(first, encoding)
    decoder = codecs.getincrementaldecoder(codec)("replace")
    damaged = 0
    for block in chain([first], blocks, [b""]):
        text = decoder.decode(block, final=not block)
        lost = text.count("\ufffd")
        if lost > _TOLERATED + len(text) / 100:
            raise InputError(
                f"{path} is binary, or mixes encodings: much of it is not legible as {codec}. "
                "Save it as UTF-8, or name its encoding with --encoding."
            )
        damaged += lost
        yield text
    if damaged:
        log.warning(
            "%s has %d damaged character(s) when read as %s. Does it mix encodings?",
            path,
            damaged,
            codec,
        )


def _raw_blocks(path: Path) -> Iterator[bytes]:
    with opened(path) as file:
        while block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES):
            check_unpacked(file, path)
            yield block
