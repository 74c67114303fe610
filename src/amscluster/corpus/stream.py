"""Large files, gzipped or not, as blocks of whole lines in UTF-8."""

import codecs
import gzip
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

from amscluster.corpus import limits
from amscluster.corpus.decode import check_legible, choose_codec
from amscluster.errors import InputError

BLOCK_BYTES = 1 << 21


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    """The file's bytes, unpacked; a failure to read them is the user's to mend."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}.") from error


def line_blocks(path: Path, encoding: str | None) -> Iterator[bytes]:
    """Blocks that end at the end of a line."""
    rest = b""
    for block in utf8_blocks(path, encoding):
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join((rest, memoryview(block)[:end]))
            rest = block[end:]
        else:
            rest += block
            limits.check_document(len(rest), f"A line of {path}")
    if rest:
        yield rest


def utf8_blocks(path: Path, encoding: str | None) -> Iterator[bytes]:
    """The whole text as valid UTF-8, in blocks that may end inside a line."""
    blocks = _raw_blocks(path)
    for number, block in enumerate(blocks):
        # Plain ASCII says nothing about the encoding of what follows it.
        if encoding is None and block.isascii():
            if number == 0:
                check_legible(block[:2000].decode(), path)
            yield block
        else:
            yield from _recoded(block + next(blocks, b""), blocks, path, encoding)


def _recoded(
    first: bytes, others: Iterator[bytes], path: Path, encoding: str | None
) -> Iterator[bytes]:
    codec = choose_codec(first, encoding)
    check_legible(first[:8000].decode(codec, "replace"), path)
    decoder = codecs.getincrementaldecoder(codec)("replace")
    damaged = 0
    for block in chain([first], others, [b""]):
        text = decoder.decode(block, final=not block).replace("\ufeff", "")
        damaged += text.count("\ufffd")
        yield text.encode()
    if damaged:
        logging.getLogger("amscluster").warning(
            "%s has %d damaged characters as %s; they were read as U+FFFD.", path, damaged, codec
        )


def _raw_blocks(path: Path) -> Iterator[bytes]:
    with opened(path) as file:
        packed = path.stat().st_size
        while block := file.read(BLOCK_BYTES):
            limits.check_packing(packed, file.tell(), path)
            yield block
