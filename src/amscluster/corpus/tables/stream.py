"""Large text files read a block at a time."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from amscluster.corpus import limits
from amscluster.corpus.decode import check_legible, choose_codec
from amscluster.corpus.log import log
from amscluster.corpus.packed import check_unpacked, opened
from amscluster.util.errors import InputError

BLOCK_BYTES = 1 << 21
_TOLERATED = 10  # damaged characters in a block, beyond one in a hundred
_FENCE = re.compile(r"\A```\w*(?=[\r\n])|(?<=[\r\n])```\s*\Z")


def text_blocks(path: Path, encoding: str | None) -> Iterator[str]:
    """The whole text, in one or more blocks that may end inside a line."""
    blocks = _decoded(_raw_blocks(path), path, encoding)
    first = next(blocks, "").removeprefix("\ufeff")
    check_legible(first, path)
    # A code fence comes along with text that is copied from a chat or a README.
    yield _FENCE.sub("", first) if first.startswith("```") else first
    yield from blocks


def line_blocks(blocks: Iterable[str], path: Path) -> Iterator[list[str]]:
    """The same as lists of whole lines, with their endings."""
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
