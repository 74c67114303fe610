"""Downloading one article, with all of its pages."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from amscluster.corpus.limits import MAX_DOCUMENT_BYTES
from amscluster.text.normalise import normalise
from amscluster_crawler.articles.candidate import read_article
from amscluster_crawler.articles.page import Page
from amscluster_crawler.articles.pager import first_page, next_page, pager_links
from amscluster_crawler.net.fetch import FetchError
from amscluster_crawler.reasons import TRANSIENT, Reason
from amscluster_crawler.site import Site
from amscluster_crawler.spiders.base import SiteSpider

MAX_PAGES = 50

# Scrapy has undone the encodings that these describe, and cookies are nobody's business.
_UNSTORED_HEADERS = re.compile(
    rb"content-(encoding|length|type)|transfer-encoding|set-cookie", re.I
)
_NO_ARTICLE_PATH = re.compile(r"/?|/index\.\w+|.*/(404|error|login|captcha)(\.\w+|/)?", re.I)
_PAGE_IN_TITLE = re.compile(
    r"[(\[【]\s*[\d一二三四五六七八九十]+(\s*/\s*\d+)?\s*[)\]】]|第\w{1,3}页|page \d+( of \d+)?"
)


async def fetch_article(
    spider: SiteSpider, link: str, listing: str, rank: int, is_listed: Callable[[str], bool]
) -> Page:
    """Download an article with all its pages, or raise FetchError.

    `is_listed` says whether a listing has given an address as an article of its own.
    """

    async def fetch(url: str) -> Page:
        return await _fetch_page(spider, url, link, listing, rank)

    pages = [await fetch(link)]
    links = pager_links(pages[0].html, pages[0].url, pages[0].encoding) if pages[0].is_html else []
    if start := first_page(pages[0].url, links):
        if is_listed(start):
            raise FetchError(Reason.REPRINT, f"a later page of {start}")
        pages = [await fetch(start)]
        links = pager_links(pages[0].html, pages[0].url, pages[0].encoding)
    while following := next_page([page.url for page in pages], links):
        is_own = following.is_sure or (len(pages) > 1 and not is_listed(following.url))
        if not following.is_sure and (is_listed(following.url) or not spider.owns(following.url)):
            break
        try:
            page = await fetch(following.url)
        except FetchError as error:
            if error.reason in TRANSIENT:
                raise
            if following.is_past_the_end or not is_own:
                break
            raise FetchError(Reason.INCOMPLETE, f"page {len(pages) + 1}: {error}") from None
        if not _continues(pages, page, spider.site, following.is_sure):
            break
        pages.append(page)
        if len(pages) > MAX_PAGES or sum(len(each.body) for each in pages) > MAX_DOCUMENT_BYTES:
            raise FetchError(Reason.INCOMPLETE, f"over {MAX_PAGES} pages, or 16 MB in all")
        links = pager_links(page.html, page.url, page.encoding)
    return replace(pages[0], later=tuple(pages[1:])) if pages[1:] else pages[0]


def _continues(pages: list[Page], page: Page, site: Site, is_sure: bool) -> bool:
    """Whether a page continues the article. Past the end, a site may serve an earlier one."""
    if not page.is_html or any(page.url == each.url for each in pages):
        return False
    first, last, found = (read_article(p.html, p.url, site) for p in (pages[0], pages[-1], page))
    if found.text and found.text in (first.text, last.text):
        return False
    dates_agree = not (found.date and first.date) or found.date == first.date
    return is_sure or (dates_agree and _bare(found.title) == _bare(first.title))


def _bare(title: str | None) -> str:
    """The title without punctuation or a page number."""
    return re.sub(r"[\W_]", "", _PAGE_IN_TITLE.sub("", normalise(title or "")))


async def _fetch_page(spider: SiteSpider, address: str, link: str, listing: str, rank: int) -> Page:
    site, response = spider.site, await spider.fetch(address, is_article=True)
    url, path = response.url, urlsplit(response.url).path
    # Sites send the readers of a withdrawn article to the front page or an error page.
    moved = path != urlsplit(address).path and not site.is_article(url)
    if moved and (site.is_skipped(url) or _NO_ARTICLE_PATH.fullmatch(path)):
        raise FetchError(Reason.BAD_REDIRECT, f"redirected to {url}")
    kind = (response.headers.get("Content-Type") or b"").decode("ascii", "ignore")
    headers = b"".join(
        b"%s: %s\r\n" % (name, b" ".join(value.split()))
        for name in response.headers
        if not _UNSTORED_HEADERS.fullmatch(name)
        for value in response.headers.getlist(name)
    )
    if site.secrets.any:
        headers = site.secrets.hide(headers.decode("latin-1")).encode("latin-1")
    link, url = site.secrets.strip(link), site.secrets.strip(url)
    return Page(link, url, listing, rank, " ".join(kind.split()), response.body, headers)
