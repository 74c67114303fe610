"""A site's pages, in WARC files that are only ever added to.

Each record is its own gzip member; listings are not stored. A body is the site's bytes after
decompression, with headers to match and no cookies. Beside WARC's fields, a record has
AMSCluster-Link (the URL before redirects), AMSCluster-Listing (a digest of the listing's settings),
AMSCluster-Rank (its place there) and AMSCluster-Format: 1, or 2 with AMSCluster-Page (such as 2/5).
"""

import base64
import datetime as dt
import gzip
import hashlib
import logging
import re
import uuid
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from amscluster.corpus.decode import decode
from amscluster.corpus.pages.warc import TornRecord, read_responses
from amscluster_crawler.storage.folder import check_format, segments

logger = logging.getLogger(__name__)

FORMAT = 1
PAGED_FORMAT = 2  # of the records of an article in several pages, which format 1 cannot join
PAGES_A_FILE = 100  # small files make extraction's shards even
_BYTES_A_FILE = 32_000_000  # unpacked: under the size at which the reader limits packing
_GZIP = 31


@dataclass(frozen=True)
class Page:
    """An article's response, with the listing that led to it."""

    link: str  # as listed
    url: str  # after redirects
    listing: str  # the listing's key
    rank: int  # the link's place in the listing
    content_type: str
    body: bytes
    headers: bytes = b""  # further HTTP header lines to store
    later: tuple["Page", ...] = ()  # the article's other pages

    @property
    def is_html(self) -> bool:
        return bool(re.search("html|xml|text/plain|^$", self.content_type.split(";")[0], re.I))

    @cached_property
    def html(self) -> str:
        return decode(self.body)


class PageWriter:
    """Appends each article in one write, to files of its own, so that a kill tears one at most."""

    def __init__(self, pages: Path) -> None:
        self._pages = pages
        self._number = max((int(path.name[:6]) for path in segments(pages)), default=0)
        self._file: BinaryIO | None = None
        self._count = self._bytes = 0
        self.paths: list[Path] = []

    def write(self, page: Page) -> None:
        if self._file is None or self._count == PAGES_A_FILE or self._bytes > _BYTES_A_FILE:
            self.close()
            self._number, self._count, self._bytes = self._number + 1, 0, 0
            path = self._pages / f"{self._number:06d}-{uuid.uuid4().hex[:8]}.warc.gz"
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
            self.paths.append(path)
        parts = (page, *page.later)
        records = (_record(page, part, number) for number, part in enumerate(parts, 1))
        self._file.write(b"".join(gzip.compress(each, compresslevel=1) for each in records))
        self._file.flush()
        self._count += 1
        self._bytes += sum(len(part.body) for part in parts)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None


def _record(article: Page, page: Page, number: int) -> bytes:
    headers = page.headers
    if page.content_type:
        headers += f"Content-Type: {page.content_type}\r\n".encode()
    length = b"Content-Length: %d\r\n" % len(page.body)
    block = b"".join([b"HTTP/1.1 200 OK\r\n", headers, length, b"\r\n", page.body])
    fields = {
        "WARC-Type": "response",
        "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
        "WARC-Date": f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H:%M:%SZ}",
        "WARC-Target-URI": page.url,
        "WARC-Block-Digest": "sha1:" + base64.b32encode(hashlib.sha1(block).digest()).decode(),
        "AMSCluster-Format": FORMAT,
        "AMSCluster-Link": article.link,
        "AMSCluster-Listing": article.listing,
        "AMSCluster-Rank": article.rank,
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(block),
    }
    if article.later:
        place = f"{number}/{len(article.later) + 1}"
        fields |= {"AMSCluster-Format": PAGED_FORMAT, "AMSCluster-Page": place}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.1\r\n{head}\r\n".encode() + block + b"\r\n\r\n"


def read_pages(path: Path) -> Iterator[Page]:
    """The whole articles of one file. A torn one is left out, to be fetched again."""
    parts: list[Page] = []
    try:
        for response in read_responses(path):
            fields = response.warc_headers
            check_format(fields.get("AMSCluster-Format"), (FORMAT, PAGED_FORMAT), path)
            page = Page(
                fields["AMSCluster-Link"],
                response.url,
                fields["AMSCluster-Listing"],
                int(fields["AMSCluster-Rank"]),
                response.content_type,
                response.body,
            )
            number, count = fields.get("AMSCluster-Page", "1/1").split("/")
            parts = [page] if number == "1" else [*parts, page]
            if number == count:
                yield replace(parts[0], later=tuple(parts[1:]))
    except TornRecord as error:
        logger.warning("%s", error)


def cut_torn_tail(path: Path) -> bool:
    """Move whatever follows the last whole record to a hidden file; True if there was any."""
    end = 0
    with path.open("r+b") as file:
        while _skip_record(file):
            end = file.tell()
        file.seek(end)
        tail = file.read()
        if tail:
            path.with_name(f".{path.name}.{end}.torn").write_bytes(tail)
            file.truncate(end)
    if not end:
        path.unlink()
    return bool(tail)


def _skip_record(file: BinaryIO) -> bool:
    """Step over one gzip member, if it is whole and its checksum is right."""
    member = zlib.decompressobj(_GZIP)
    try:
        while not member.eof and (chunk := file.read(8192)):
            member.decompress(chunk)
    except zlib.error:
        return False
    file.seek(-len(member.unused_data), 1)
    return member.eof
