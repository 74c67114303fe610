"""Judging one stored page. The crawl counts its quota with this, and extraction runs it again."""

import datetime as dt
import re
from dataclasses import replace
from itertools import dropwhile
from typing import NamedTuple

from amscluster.corpus.pages.article import Article
from amscluster.text.normalise import normalise
from amscluster.util.errors import InputError
from amscluster_crawler.addresses import hash_key
from amscluster_crawler.fingerprint import clauses_of, sketch_of
from amscluster_crawler.notices import is_teaser, notice_in
from amscluster_crawler.reasons import Reason
from amscluster_crawler.redirects import leads_elsewhere
from amscluster_crawler.site import Site
from amscluster_crawler.site_css import read_article
from amscluster_crawler.store import Page

_MAX_GARBLED_SHARE = 0.01

_PAGER_LINE = re.compile(
    r"(?=.*\d\D+\d|.*[页頁>›»]|.*(?:next|prev|page))"
    r"(?:[\W\d]|[上下前后後首末尾第共一页頁]|全文|阅读|next|prev(?:ious)?|pages?|of|first|last)++",
    re.I,
)
_MAX_CAPTION_LENGTH = 80
_AFTER_PICTURE = re.compile(r"<img\b[^<>]*>(?:\s|<[^<>]*>)*+([^<]*)")


class Candidate(NamedTuple):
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
    content = "".join(clauses)
    if len(content) < min_characters:
        return flawed(Reason.EMPTY)
    title = re.sub(r"\W", "", title)
    return Candidate(
        *(page.link, page.url, page.listing, page.rank, None),
        *(article.title, article.text, article.date),
        text_key=hash_key(content),
        title_key=hash_key(title) if title else None,
        sketch=sketch_of(clauses),
    )


def _flaw(article: Article, title: str, text: str, html: str) -> Reason | None:
    if article.text.count("\ufffd") > _MAX_GARBLED_SHARE * len(article.text):
        return Reason.UNREADABLE
    return notice_in(title, text) or (Reason.PAYWALL if is_teaser(article.text, html) else None)


def _joined(texts: list[str]) -> str:
    """Without the pager, and with what each page repeats above or below its part only once."""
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
