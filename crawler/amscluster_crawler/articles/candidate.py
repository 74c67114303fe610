"""Judging one stored page. The crawl counts its quota with this, and extraction does it again."""

import datetime as dt
import re
from dataclasses import replace
from itertools import dropwhile
from typing import NamedTuple

from amscluster.corpus.pages.article import Article, Selectors, extract_article
from amscluster.text.normalise import normalise
from amscluster.util.errors import InputError
from amscluster_crawler.articles.fingerprint import clauses_of, sketch_of, text_key_of, title_key_of
from amscluster_crawler.articles.notices import is_teaser, notice_in
from amscluster_crawler.articles.page import Page
from amscluster_crawler.articles.redirects import leads_elsewhere
from amscluster_crawler.reasons import Reason
from amscluster_crawler.site import Site

_MAX_GARBLED_SHARE = 0.01

_PAGER_LINE = re.compile(
    r"(?=.*\d\D+\d|.*[页頁>›»]|.*(?:next|prev|page))"
    r"(?:[\W\d]|[上下前后後首末尾第共一页頁]|全文|阅读|next|prev(?:ious)?|pages?|of|first|last)++",
    re.I,
)
_MAX_CAPTION_LENGTH = 80
_AFTER_PICTURE = re.compile(r"<img\b[^<>]*>(?:\s|<[^<>]*>)*+([^<]*)")


class Candidate(NamedTuple):
    """A stored page's article and its fingerprints, or in `flaw` the reason that it has none."""

    link: str
    url: str
    listing: str
    rank: int
    flaw: str | None  # a Reason
    title: str | None = None
    text: str = ""
    date: dt.date | None = None
    text_key: int = 0
    title_key: int | None = None
    sketch: bytes = b""


def examine(page: Page, site: Site, min_characters: int) -> Candidate:
    """Extract a page's article, and decide whether it is usable."""

    def flawed(reason: Reason) -> Candidate:
        return Candidate(page.link, page.url, page.listing, page.rank, reason.value)

    if not site.is_article(page.link):
        return flawed(Reason.EXCLUDED_URL)
    if leads_elsewhere(page.link, page.url, page.listing, site):
        return flawed(Reason.OTHER_ARTICLE)
    if not page.is_html:
        return flawed(Reason.UNREADABLE)
    parts = (page, *page.later)
    try:
        read = [read_article(part.html, part.url, site) for part in parts]
    except InputError:
        return flawed(Reason.UNREADABLE)
    title, texts = normalise(read[0].title or ""), [normalise(each.text) for each in read]
    for number, (part, article, text) in enumerate(zip(parts, read, texts, strict=True)):
        if reason := _flaw(article, title, text, part.html):
            return flawed(Reason.INCOMPLETE if number and reason is Reason.NOT_FOUND else reason)
    if page.later:
        article = replace(read[0], text=_joined([each.text for each in read]))
        text = normalise(article.text)
    if _is_gallery(article.text, "".join(part.html for part in parts)):
        return flawed(Reason.GALLERY)
    clauses = clauses_of(text)
    if sum(map(len, clauses)) < min_characters:
        return flawed(Reason.EMPTY)
    return Candidate(
        *(page.link, page.url, page.listing, page.rank, None),
        *(article.title, article.text, article.date),
        text_key=text_key_of(clauses),
        title_key=title_key_of(title),
        sketch=sketch_of(clauses),
    )


def _flaw(article: Article, title: str, text: str, html: str) -> Reason | None:
    if article.text.count("\ufffd") > _MAX_GARBLED_SHARE * len(article.text):
        return Reason.UNREADABLE
    return notice_in(title, text) or (Reason.PAYWALL if is_teaser(article.text, html) else None)


def _joined(texts: list[str]) -> str:
    """The texts of an article's pages as one, without pagers and repeated headers or footers."""
    pages = [
        [line for line in text.split("\n") if line and not _PAGER_LINE.fullmatch(line)]
        for text in texts
    ]
    lines: list[str] = []
    for page, following in zip(pages, [*pages[1:], []], strict=True):
        page = list(dropwhile(set(lines).__contains__, page))
        while page and following and page[-1] == following[-1]:
            page, following = page[:-1], following[:-1]
        lines += page
    return "\n".join(lines)


def _is_gallery(text: str, html: str) -> bool:
    """Whether the text is mostly short lines that each follow a picture."""
    after_pictures = {line.strip() for line in _AFTER_PICTURE.findall(html)}
    captions = [
        line
        for line in map(str.strip, text.split("\n"))
        if 0 < len(line) <= _MAX_CAPTION_LENGTH and line in after_pictures
    ]
    return len(captions) >= 3 and sum(map(len, captions)) > 0.7 * len(text)


def read_article(html: str, url: str, site: Site) -> Article:
    """The page's title, date and text, found by the site's CSS selectors."""
    selectors = Selectors(site.body, site.title, site.date, tuple(site.remove))
    return extract_article(html, url, selectors)


def check_selectors(name: str, site: Site) -> None:
    """Refuse invalid CSS at once: later it would pass for a fault of each page."""
    settings = [(part, getattr(site, part)) for part in ("body", "title", "date")]
    for part, css in [*settings, *(("remove", css) for css in site.remove)]:
        try:
            extract_article("<p>", selectors=Selectors(body=css))
        except InputError:
            raise InputError(f"crawl.sites.{name}.{part} is not valid CSS: {css}") from None
