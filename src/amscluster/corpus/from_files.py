"""Documents from text files, saved pages and WARC archives."""

import datetime
import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from amscluster.corpus import limits
from amscluster.corpus.arrays import dates, strings
from amscluster.corpus.batch import Batch, corpus_table
from amscluster.corpus.decode import check_legible, decode
from amscluster.corpus.files import file_format
from amscluster.corpus.stream import opened


class Document(NamedTuple):
    id: str
    text: str
    label: str | None = None
    title: str | None = None
    url: str | None = None
    date: datetime.date | None = None


def own_columns(names: Sequence[str]) -> list[str]:
    """What these files can tell besides an id and a text."""
    forms = set(map(file_format, names))
    columns = ["label"] if any("/" in name for name in names) else []
    return columns + (["title", "url", "date"] if forms & {"html", "warc"} else [])


def read_files(
    folder: Path, names: Sequence[str], columns: list[str], encoding: str | None
) -> Iterator[Batch]:
    batch: list[Document] = []
    size = 0
    for document in _documents(folder, names, encoding):
        batch.append(document)
        size += 3 * len(document.text)
        if len(batch) >= limits.BATCH_ROWS or size >= limits.BATCH_BYTES:
            yield _batch(batch, columns)
            batch, size = [], 0
    if batch:
        yield _batch(batch, columns)


def _batch(documents: list[Document], columns: list[str]) -> Batch:
    values = dict(zip(Document._fields, zip(*documents, strict=True), strict=True))
    table = corpus_table({k: dates(v) if k == "date" else strings(v) for k, v in values.items()})
    return Batch(table, table.select(columns).replace_schema_metadata())


def _documents(folder: Path, names: Sequence[str], encoding: str | None) -> Iterator[Document]:
    urls: Counter[str] = Counter()
    for name in names:
        path = folder / name
        # Archives made on Chinese Windows unpack to names that are not UTF-8.
        shown = name if name.isascii() else decode(os.fsencode(name))
        label = shown.partition("/")[0] if "/" in shown else None
        form = file_format(name)
        if form == "warc":
            for url, html in _pages(path, encoding):
                urls[url] += 1
                key = url if urls[url] == 1 else f"{url} ({urls[url]})"
                yield _article(key, label, html, url)
            continue
        with opened(path) as file:
            data = file.read(limits.MAX_DOCUMENT_BYTES + 1)
        limits.check_document(len(data), path)
        text = decode(data, encoding)
        check_legible(text, path)
        yield _article(shown, label, text, None) if form == "html" else Document(shown, text, label)


def _article(key: str, label: str | None, html: str, url: str | None) -> Document:
    from amscluster.corpus.article import extract_article

    article = extract_article(html, url)
    return Document(key, article.text, label, article.title, url, article.date)


def _pages(path: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    from amscluster.corpus.warc import read_responses

    others = 0
    for response in read_responses(path):
        if response.status == 200 and "html" in (response.content_type or "html"):
            yield response.url, decode(response.body, encoding)
        else:
            others += 1
    if others:
        logging.getLogger("amscluster").warning(
            "%s: passed over %d response(s) that are errors, redirects or not HTML.", path, others
        )
