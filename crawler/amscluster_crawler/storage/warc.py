"""A site's pages, in WARC files that are only added to, unless the user erases a page.

Each record is its own gzip member; listings are not stored. A body is the site's bytes after
decompression, with headers to match and no cookies. Beside WARC's fields, a record has
AMSCluster-Link (the URL before redirects), AMSCluster-Listing (a digest of the listing's settings),
AMSCluster-Rank (its place there) and AMSCluster-Format: 1, or 2 with AMSCluster-Page (such as 2/5).

A file from which pages were erased starts with a metadata record. Its block is a JSON object with
`format` and `markers`, and its field AMSCluster-Erased-Bytes is the erased records' length.
"""

import base64
import datetime as dt
import gzip
import hashlib
import io
import json
import logging
import os
import uuid
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from amscluster.corpus.pages.warc import TornRecord, read_responses
from amscluster.util.atomic import atomic
from amscluster.util.errors import InputError
from amscluster_crawler.articles.page import Page
from amscluster_crawler.config import Period
from amscluster_crawler.reasons import Reason
from amscluster_crawler.storage.folder import (
    GZIP,
    check_format,
    erased_bytes,
    segments,
    skip_record,
)

logger = logging.getLogger(__name__)

FORMAT = 1
PAGED_FORMAT = 2  # of the records of an article in several pages, which format 1 cannot join
MARKERS_FORMAT = 1
PAGES_A_FILE = 100  # small files make extraction's shards even
_BYTES_A_FILE = 32_000_000  # unpacked: under the size at which the reader limits packing


class Marker(NamedTuple):
    """What remains of an erased page: its place and some hashes, but no address, title or text."""

    keys: list[int]  # as Page.address_keys gives them
    listing: str
    rank: int
    date: str | None
    flaw: str | None  # why the page did not count before; with none, it keeps its place
    text_key: int = 0
    title_key: int | None = None
    sketch: str = ""  # in hexadecimal

    def outside(self, period: Period) -> Reason | None:
        """Why the page lay outside the period, if its date is known."""
        return period.excludes(dt.date.fromisoformat(self.date)) if self.date else None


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
        self._file.write(b"".join(records))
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
        "WARC-Target-URI": page.url,
        "AMSCluster-Format": FORMAT,
        "AMSCluster-Link": article.link,
        "AMSCluster-Listing": article.listing,
        "AMSCluster-Rank": article.rank,
        "Content-Type": "application/http; msgtype=response",
    }
    if article.later:
        place = f"{number}/{len(article.later) + 1}"
        fields |= {"AMSCluster-Format": PAGED_FORMAT, "AMSCluster-Page": place}
    return _packed_record("response", fields, block)


def _packed_record(kind: str, fields: dict[str, object], block: bytes) -> bytes:
    """A WARC record as one gzip member."""
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
        "WARC-Date": f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H:%M:%SZ}",
        "WARC-Block-Digest": "sha1:" + base64.b32encode(hashlib.sha1(block).digest()).decode(),
        **fields,
        "Content-Length": len(block),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return gzip.compress(f"WARC/1.1\r\n{head}\r\n".encode() + block + b"\r\n\r\n", compresslevel=1)


def read_pages(path: Path, with_partial: bool = False) -> Iterator[Page]:
    """The articles of one file. By default, one that a kill has cut short is left out."""
    parts: list[Page] = []

    def article(is_whole: bool) -> Iterator[Page]:
        if parts and (is_whole or with_partial):
            yield replace(parts[0], later=tuple(parts[1:]), is_whole=is_whole)
        parts.clear()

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
            if number == "1":
                yield from article(is_whole=False)
            parts.append(page)
            if number == count:
                yield from article(is_whole=True)
    except TornRecord as error:
        logger.warning("%s", error)
    yield from article(is_whole=False)


def read_markers(path: Path) -> list[Marker]:
    """The markers of the pages that were erased from one file."""
    if erased_bytes(path) is None:
        return []
    try:
        record = zlib.decompressobj(GZIP).decompress(path.read_bytes())
        content = json.loads(record.partition(b"\r\n\r\n")[2])
    except (zlib.error, ValueError):
        logger.warning("The record of the pages erased from %s is damaged.", path)
        return []
    check_format(content.get("format"), (MARKERS_FORMAT,), path)
    return [Marker(**marker) for marker in content["markers"]]


def replace_with_markers(path: Path, marker_for: Callable[[Page], Marker | None]) -> None:
    """Atomically rewrite a file without the pages for which `marker_for` gives a marker."""
    pages = [(1 + len(page.later), marker_for(page)) for page in read_pages(path, True)]
    if not any(marker for _, marker in pages):
        return
    markers, erased, kept = read_markers(path), erased_bytes(path), []
    data = path.read_bytes()
    with io.BytesIO(data) as file:
        if erased is not None:
            skip_record(file)
        erased = erased or 0
        for record_count, marker in pages:
            start = file.tell()
            for _ in range(record_count):
                skip_record(file)
            if marker:
                markers.append(marker)
                erased += file.tell() - start
            else:
                kept.append(data[start : file.tell()])
            is_in_step = start < file.tell()
        if not is_in_step or file.read(1):
            raise InputError(f"{path} is not as the crawl wrote it. Delete it to erase its pages.")
    block = json.dumps({"format": MARKERS_FORMAT, "markers": [m._asdict() for m in markers]})
    fields = {"AMSCluster-Erased-Bytes": erased, "Content-Type": "application/json"}
    with atomic(path) as scratch, scratch.open("wb") as new:
        new.writelines([_packed_record("metadata", fields, block.encode()), *kept])
        new.flush()
        os.fsync(new.fileno())  # it holds the only copy of the other pages


def cut_torn_tail(path: Path) -> bool:
    """Move whatever follows the last whole record to a hidden file; True if there was any."""
    end = 0
    with path.open("r+b") as file:
        while skip_record(file):
            end = file.tell()
        file.seek(end)
        tail = file.read()
        if tail:
            path.with_name(f".{path.name}.{end}.torn").write_bytes(tail)
            file.truncate(end)
    if not end:
        path.unlink()
    return bool(tail)
