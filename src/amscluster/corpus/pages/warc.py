"""Reading HTTP responses from WARC archives, ours or other tools'."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from fastwarc.warc import WarcRecord

from amscluster.corpus import limits
from amscluster.corpus.stream import check_unpacked, opened
from amscluster.util.errors import InputError

_MAX_HEADER_BYTES = 1 << 16


class TornRecord(InputError):
    """The archive ends inside a record, as after a crash; the records before it are whole."""


@dataclass(frozen=True)
class Response:
    """One stored response, or one text of a WET file."""

    url: str
    status: int
    content_type: str  # in lower case, without parameters; "" if there is none
    body: bytes
    warc_headers: dict[str, str]
    is_text: bool = False  # a page's text that was extracted already, as in a WET file


def read_responses(path: Path | str, passed: Counter[str] | None = None) -> Iterator[Response]:
    """Responses in order, their bodies decoded; `passed` counts the pages that are left out."""
    path, passed = Path(path), Counter() if passed is None else passed
    with opened(path) as file:
        whole = 0
        try:
            for headers, head, block in _records(file, path):
                whole += 1
                fields = {name.lower(): value for name, value in headers.items()}
                kind, url = fields.get("warc-type"), fields.get("warc-target-uri", "").strip("<>")
                content_type = fields.get("content-type", "").lower().partition(";")[0]
                if kind == "response" and block.startswith(b"HTTP/"):
                    response = Response(url, *_http(head + block), headers)
                elif kind == "conversion" or (kind == "resource" and "html" in content_type):
                    is_text = content_type in ("text/plain", "")
                    response = Response(url, 200, content_type, block, headers, is_text)
                else:
                    if kind == "revisit":
                        passed["revisit(s), which only point to an earlier copy"] += 1
                    continue
                if max(len(response.body), len(block)) > limits.MAX_DOCUMENT_BYTES:
                    passed[f"response(s) over {limits.MAX_DOCUMENT_BYTES // 10**6} MB"] += 1
                else:
                    yield response
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise TornRecord(
                f"{path} is cut short or damaged after {whole} whole record(s). "
                "Fetch or copy it again."
            ) from error


def _records(file: BufferedIOBase, path: Path) -> Iterator[tuple[dict[str, str], bytes, bytes]]:
    """Each record's headers, those as bytes, and its block up to a little over the limit.

    The framing is read here because FastWARC takes a cut record, or a cut gzip member, for whole.
    """
    while head := file.readline(_MAX_HEADER_BYTES):
        check_unpacked(file, path)
        if head.isspace():
            continue
        if not b"WARC/".startswith(head[:5]):
            if file.tell() == len(head) > 1:  # one byte may be the start of a gzip member
                raise InputError(f"{path} is not a WARC archive.")
            raise EOFError
        while not head.endswith((b"\n\r\n", b"\n\n")):
            if not (line := file.readline(_MAX_HEADER_BYTES)) or len(head) > _MAX_HEADER_BYTES:
                raise EOFError
            head += line
        pairs = [line.partition(":") for line in head.decode(errors="replace").split("\n")]
        headers = {name: value.strip() for name, colon, value in pairs if colon}
        if not (stated := re.search(rb"(?im)^content-length: *(\d{1,18})\s*$", head)):
            raise EOFError
        length = int(stated[1])
        block = file.read(min(length, limits.MAX_DOCUMENT_BYTES + _MAX_HEADER_BYTES))
        length -= len(block)
        while length and (excess := file.read(min(length, limits.BATCH_BYTES))):
            check_unpacked(file, path)
            length -= len(excess)
        if len(file.read(4)) < 4:
            raise EOFError
        yield headers, head, block


def _http(data: bytes) -> tuple[int, str, bytes]:
    """A response's status, content type and body."""
    # Some tools store a body that is already decoded under the headers that it came with.
    for decoding in ("all", "content", "transfer", "none"):
        try:
            record = WarcRecord.from_bytes(data)
            record.is_http = True
            record.parse_http(auto_decode=decoding, max_header_len=_MAX_HEADER_BYTES)
            body = record.reader.read(limits.MAX_DOCUMENT_BYTES + 1)
        except OSError:
            continue
        if decoding in ("transfer", "none"):
            with suppress(zlib.error):  # many servers send "deflate" without zlib's wrapping
                inflater = zlib.decompressobj(-zlib.MAX_WBITS)
                inflated = inflater.decompress(body, limits.MAX_DOCUMENT_BYTES + 1)
                body = inflated if inflater.eof or inflater.unconsumed_tail else body
        return record.http_headers.status_code or 0, (record.http_content_type or "").lower(), body
    return 0, "", b""
