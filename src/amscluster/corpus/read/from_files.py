"""Reading documents from text files, saved pages and WARC archives."""

import datetime
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from amscluster.corpus import limits
from amscluster.corpus.batch import Batch, batched
from amscluster.corpus.decode import check_legible, decode
from amscluster.corpus.files import file_format
from amscluster.corpus.log import log
from amscluster.corpus.schema import CORPUS_SCHEMA
from amscluster.corpus.stream import opened
from amscluster.util.errors import InputError
from amscluster.util.parallel import stream_processes

_MIN_BYTES_FOR_PROCESSES = 40_000_000  # bytes of pages
_PAGE = re.compile(r"(?i)\s*<(?:!doctype )?html")
_SMALL_FILE_BYTES = 1 << 16  # a read costs as much as it asks for


class _Document(NamedTuple):
    id: str
    text: str
    label: str | None = None
    title: str | None = None
    url: str | None = None
    date: datetime.date | None = None
    is_page: bool = False  # its text is still HTML


def read_files(
    folder: Path, names: Sequence[str], share: slice, encoding: str | None
) -> Iterator[Batch]:
    """The documents of `names[share]`, with the columns that all of `names` can give."""
    columns = ["label"] if any("/" in name for name in names) else []
    if not share.start:
        log.info("Each file or page is a document%s.", ", labelled by its folder" * len(columns))
    columns += ["title", "url", "date"] if {"html", "warc"} & {*map(file_format, names)} else []
    groups = batched(_documents(folder, names[share], len(names), encoding), _bytes)
    extracted = stream_processes(_extracted, groups, _page_bytes, _MIN_BYTES_FOR_PROCESSES)
    for batch in batched(chain.from_iterable(extracted), _bytes):
        table = pa.Table.from_pylist([each._asdict() for each in batch], CORPUS_SCHEMA)
        yield Batch(table, table.select(columns).replace_schema_metadata())


def _bytes(document: _Document) -> int:
    return 2 * len(document.text)


def _page_bytes(documents: list[_Document]) -> int:
    return sum(_bytes(each) for each in documents if each.is_page)


def _extracted(documents: list[_Document]) -> list[_Document]:
    return [_as_article(each) if each.is_page else each for each in documents]


def _as_article(page: _Document) -> _Document:
    from amscluster.corpus.pages.article import extract_article

    article = extract_article(page.text, page.url)
    return page._replace(text=article.text, title=article.title, date=article.date)


def _documents(
    folder: Path, names: Sequence[str], total: int, encoding: str | None
) -> Iterator[_Document]:
    """The files' documents. A bad file is skipped, unless so many are that the fault is general."""
    urls: Counter[str] = Counter()
    faults = 0
    for name in names:
        path = f"{folder}{os.sep}{name}"
        # Archives made on Chinese Windows unpack to names that are not UTF-8.
        shown = name if name.isprintable() else decode(os.fsencode(name))
        label = shown.partition("/")[0] if "/" in shown else None
        form = file_format(name)
        try:
            data = b"WARC/" if form == "warc" else _content(path)
            text = decode(data, encoding)
            check_legible(text, path)
        except InputError as error:
            faults += 1
            if faults >= min(total, max(10, len(names) / 2)):
                raise
            if faults <= 10:
                log.warning("Passed over one file: %s", error)
            continue
        if data.startswith(b"WARC/"):
            yield from _archived(path, label, urls, encoding)
        else:
            yield _Document(shown, text, label, is_page=form == "html" or bool(_PAGE.match(text)))
    if faults > 10:
        log.warning("%s: passed over %d files in all.", folder, faults)


def _content(path: str) -> bytes:
    with opened(path) as file:
        data = file.read(_SMALL_FILE_BYTES)
        if len(data) == _SMALL_FILE_BYTES and not data.startswith(b"WARC/"):
            data += file.read(limits.MAX_DOCUMENT_BYTES)
    limits.check_document(len(data), path)
    return data


def _archived(
    path: str, label: str | None, urls: Counter[str], encoding: str | None
) -> Iterator[_Document]:
    from amscluster.corpus.pages.warc import read_responses

    passed: Counter[str] = Counter()
    for response in read_responses(path, passed):
        url, is_page = response.url, not response.is_text
        if is_page and (response.status != 200 or "html" not in (response.content_type or "html")):
            passed["response(s) that are errors, redirects or not HTML"] += 1
            continue
        text = decode(response.body, encoding)
        try:
            check_legible(text, url)
        except InputError:
            passed["page(s) that are not legible"] += 1
            continue
        urls[url] += 1
        key = url if urls[url] == 1 else f"{url} ({urls[url]})"
        yield _Document(key, text, label, url=url, is_page=is_page)
    for kind, count in passed.items():
        log.warning("%s: passed over %d %s.", path, count, kind)
