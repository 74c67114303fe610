"""Reading documents from text files, Word files, saved pages and WARC archives."""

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
from amscluster.corpus.read.file_names import dates_in_names, titles_in_names
from amscluster.corpus.read.front_matter import TextArticle, read_article
from amscluster.corpus.read.many_articles import (
    clipped_articles,
    exported_articles,
    tagged_articles,
)
from amscluster.corpus.schema import CORPUS_SCHEMA
from amscluster.corpus.stream import opened
from amscluster.util.errors import InputError
from amscluster.util.language import worded
from amscluster.util.parallel import stream_processes

_MIN_BYTES_FOR_PROCESSES = 40_000_000  # of pages
_SHORTEST_ARTICLE = 300  # bytes
_PAGE = re.compile(r"(?i)\s*<(?:!doctype )?html")
_SMALL_FILE_BYTES = 1 << 16  # a read costs as much as it asks for
# A page is parsed a second time, to be divided, only if it has one of a news database's marks.
_EXPORT_SIGNS = ("End of Document<", " DOCUMENTS<", ">HD<", ">Document ")


class _Document(NamedTuple):
    id: str
    text: str
    label: str | None = None
    title: str | None = None
    url: str | None = None
    date: datetime.date | None = None
    source: str | None = None
    time: datetime.time | None = None
    is_page: bool = False  # its text is still HTML


def read_files(
    folder: Path,
    names: Sequence[str],
    share: slice,
    encoding: str | None,
    literal: bool,
    is_alone: bool,
) -> Iterator[Batch]:
    """The documents of `names[share]`, with the columns that all of `names` can give.

    `is_alone` says that one file was given, and not its folder.
    """
    columns = ["label"] if any("/" in name for name in names) else []
    if not share.start:
        label = worded(", labelled by its folder", "，以所在文件夹为标签") * len(columns)
        log.info(worded("Each article is a document%s.", "每篇文章是一篇文档%s。"), label)
    columns += ["title", "url", "date"] if {"html", "warc"} & {*map(file_format, names)} else []
    days, titles = dates_in_names(names), titles_in_names(names)

    def completed(document: _Document) -> _Document:
        name = document.id if document.id in days else document.id.rpartition(":")[0]
        title, day = document.title or titles.get(document.id), document.date or days.get(name)
        return document._replace(title=title, date=day)

    groups = batched(
        _documents(folder, names[share], len(names), encoding, literal, is_alone), _bytes
    )
    extracted = stream_processes(_extracted, groups, _page_bytes, _MIN_BYTES_FOR_PROCESSES)
    for batch in batched(chain.from_iterable(extracted), _bytes):
        documents = map(completed, batch) if days or titles else batch
        table = pa.Table.from_pylist([each._asdict() for each in documents], CORPUS_SCHEMA)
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
    return page._replace(
        text=article.text, title=article.title, date=article.date, time=article.time_of_day
    )


def _documents(
    folder: Path,
    names: Sequence[str],
    total: int,
    encoding: str | None,
    literal: bool,
    is_alone: bool,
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
            text = _text(path, form, encoding)
        except InputError as error:
            faults += 1
            if faults >= min(total, max(10, len(names) / 2)):
                raise
            if faults <= 10:
                log.warning("Passed over one file: %s", error)
            continue
        if text.startswith("WARC/"):
            yield from _archived(path, label, urls, encoding)
            continue
        is_page = form == "html" or bool(_PAGE.match(text))
        articles = [] if literal else _articles(path, text, is_page, is_alone)
        if not articles:
            yield _Document(shown, text, label, is_page=is_page)
        for number, each in enumerate(articles, 1):
            key = f"{shown}:{number}" if len(articles) > 1 else shown
            day, time = each.moment or (None, None)
            yield _Document(key, each.text, label, each.title, each.url, day, each.source, time)
    if faults > 10:
        log.warning("%s: passed over %d files in all.", folder, faults)


def _text(path: str, form: str | None, encoding: str | None) -> str:
    """A file's text. Of a WARC archive, which is streamed later, only the start is given."""
    if form == "warc":
        return "WARC/"
    if form == "word":
        from amscluster.corpus.pages.text import as_markdown
        from amscluster.corpus.pages.word import word_as_html

        text = as_markdown(word_as_html(Path(path)))
        limits.check_document(len(text.encode()), path)
        return text
    with opened(path) as file:
        data = file.read(_SMALL_FILE_BYTES)
        if data.startswith(b"WARC/"):
            return "WARC/"
        if len(data) == _SMALL_FILE_BYTES:
            data += file.read(limits.MAX_DOCUMENT_BYTES)
    limits.check_document(len(data), path)
    check_legible(text := decode(data, encoding), path)
    return text


def _articles(path: str, text: str, is_page: bool, is_alone: bool) -> list[TextArticle]:
    """A file's articles, or none if it is a page whose one article is still to be extracted.

    Headings may be one article's own. So they divide a file only if it is the whole input, or if
    it is a Word file and the parts have dates.
    """
    if is_page:
        if not (is_alone or any(sign in text for sign in _EXPORT_SIGNS)):
            return []
        from amscluster.corpus.pages.text import as_markdown

        html, text = text, as_markdown(text)
    is_word = file_format(path) == "word"
    articles = (tagged_articles(text) if is_page or is_word else []) or exported_articles(text)
    if not articles and (is_alone or is_word):
        articles = clipped_articles(text, must_be_dated=not is_alone, is_word=is_word)
        if is_page and not _are_whole(articles, html):
            return []
        if articles:
            log.warning(
                "%s: divided into %d articles, the first with the title %r. If that is wrong, "
                "save each article as a file of its own, and give their folder.",
                *(path, len(articles), articles[0].title),
            )
    return articles or ([] if is_page else [read_article(text, has_headline=is_word)])


def _are_whole(parts: list[TextArticle], html: str) -> bool:
    """Whether a page's parts are articles, and not one article's sections, teasers or comments."""
    sizes = sorted(len(each.text.encode(errors="replace")) for each in parts)
    if not parts or sizes[len(sizes) // 2] < _SHORTEST_ARTICLE:
        return False
    if 2 * sum(bool(each.moment) for each in parts) > len(parts):
        return True
    are_marked = html.count("<article") >= len(parts)
    return are_marked or 2 * len(_as_article(_Document("", html)).text.encode()) < sum(sizes)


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
