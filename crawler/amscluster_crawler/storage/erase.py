"""Erasing articles from a pages folder, for `amscluster remove`. It needs no site's settings."""

import re
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from filelock import FileLock

from amscluster.corpus.pages.article import extract_article
from amscluster.text.normalise import normalise
from amscluster.util.entities import unescape
from amscluster.util.errors import InputError
from amscluster_crawler.addresses import address_key
from amscluster_crawler.articles.fingerprint import (
    MIN_SHARED_CLAUSES,
    clauses_of,
    sketch_of,
    text_key_of,
    title_key_of,
)
from amscluster_crawler.articles.page import Page
from amscluster_crawler.reasons import Reason
from amscluster_crawler.storage.folder import INDEX, LOCK, all_segments, batch_of, crawled_size
from amscluster_crawler.storage.index import Judgement, open_index
from amscluster_crawler.storage.warc import (
    Marker,
    cut_torn_tail,
    read_markers,
    replace_with_markers,
)

# Of an article's clauses, in a page that the crawl has called a reprint. The crawl only estimates
# its own, higher share.
_MIN_SHARE_IN_REPRINT = 1 / 3
_MIN_SHARE_UNDER_OTHER_TITLE = 0.9
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|sub|sup|mark)\b[^<>]*>", re.I)


def erase_pages(pages: Path, documents: pa.Table) -> None:
    """Replace the stored pages of these documents, and of their reprints, with markers.

    `documents` has the columns url, title and text. Each file is replaced atomically, and a second
    call finishes what a killed one began.
    """
    if not (documents.num_rows and pages.is_dir()):
        return
    articles = _Articles(documents)
    path = pages / INDEX
    with FileLock(pages / LOCK), closing(open_index(path if path.exists() else None)) as index:
        holding, indexed = index.files_with(articles.keys), index.located_sizes()
        files = defaultdict(list)
        for name, path in all_segments(pages).items():
            if name in holding or indexed.get(name) != crawled_size(path):
                files[batch_of(pages, path.parent)].append(path)
        for batch, paths in files.items():
            judgements = index.judgements(batch)
            # A killed call's markers are among these, and the index may not have them yet.
            markers = [each for path in paths for each in _erase_in(path, articles, judgements)]
            index.mark_erased(batch, markers)
        # These are damaged or half written, so nothing can tell which articles they hold.
        for pattern in (".*.torn", ".*.warc.gz.*.partial.gz"):
            for leftover in pages.rglob(pattern):
                leftover.unlink()


class _Article(NamedTuple):
    clauses: frozenset[str]
    text_key: int
    title_key: int | None


class _Articles:
    """The articles to erase, by each thing that can identify a page of theirs."""

    def __init__(self, documents: pa.Table) -> None:
        self._by_url: dict[int, _Article] = {}
        self._by_text: dict[int, _Article] = {}
        self._by_clause: dict[str, list[_Article]] = defaultdict(list)
        self.keys: set[int] = set()
        for row in documents.select(["url", "title", "text"]).to_pylist():
            clauses = clauses_of(normalise(row["text"] or ""))
            title_key = title_key_of(normalise(row["title"] or ""))
            article = _Article(frozenset(clauses), text_key_of(clauses), title_key)
            if row["url"]:
                self._by_url[address_key(row["url"])] = article
            if clauses:
                self._by_text[article.text_key] = article
            for clause in article.clauses:
                self._by_clause[clause].append(article)
            if title_key is not None:
                self.keys.add(title_key)
        self.keys |= self._by_url.keys() | self._by_text.keys()

    def marker_for(self, page: Page, judged: Judgement | None) -> Marker | None:
        """The marker to put in the page's place, or None if the page stays."""
        keys = page.address_keys()
        article = next((self._by_url[key] for key in keys if key in self._by_url), None)
        article = article or (self._by_text.get(judged.text_key) if judged else None)
        if not (article or self._is_reprint(page, judged)):
            return None
        flaw, date, text_key = judged or (None if article else Reason.REPRINT, None, 0)
        marker = Marker(keys, page.listing, page.rank, date, flaw)
        if not page.is_whole:
            return marker._replace(flaw=Reason.INCOMPLETE)
        if flaw or not article:
            return marker
        sketch = sketch_of(list(article.clauses)).hex()
        return marker._replace(
            text_key=text_key or article.text_key, title_key=article.title_key, sketch=sketch
        )

    def _is_reprint(self, page: Page, judged: Judgement | None) -> bool:
        if (judged and not judged.flaw) or not page.is_html:
            return False  # a usable page is another document, however alike it is
        parts = [part for part in (page, *page.later) if part.is_html]
        shown = {clause for part in parts for clause in _clauses_in(part.html)}
        shared = Counter(article for each in shown for article in self._by_clause.get(each, ()))
        shares = {article: count / len(article.clauses) for article, count in shared.items()}
        if max(shares.values(), default=0) < _MIN_SHARE_IN_REPRINT:
            return False
        if judged and judged.flaw == Reason.REPRINT:
            return True
        # The crawl has not compared this page, so do as it would, with the general rules.
        try:
            read = [extract_article(part.html, part.url) for part in parts]
        except InputError:
            return max(shares.values()) >= _MIN_SHARE_UNDER_OTHER_TITLE
        title_key = title_key_of(normalise(read[0].title or ""))
        length = len({clause for each in read for clause in clauses_of(normalise(each.text))})
        return any(
            share >= MIN_SHARED_CLAUSES
            if title_key is not None and title_key == article.title_key
            else shared[article] >= _MIN_SHARE_UNDER_OTHER_TITLE * max(length, len(article.clauses))
            for article, share in shares.items()
        )


def _clauses_in(html: str) -> list[str]:
    """The clauses anywhere in a page, even in escaped HTML. All but inline tags end a clause."""
    # As one line, so that no line is taken for a credit and dropped.
    return clauses_of(normalise(_INLINE_TAG.sub("", unescape(html))).replace("\n", "|"))


def _erase_in(path: Path, articles: _Articles, judgements: dict[int, Judgement]) -> list[Marker]:
    """Erase the articles' pages from one file, and return all the markers that it has."""
    cut_torn_tail(path)
    if not path.exists():
        return []
    replace_with_markers(
        path, lambda page: articles.marker_for(page, judgements.get(address_key(page.link)))
    )
    return read_markers(path)
