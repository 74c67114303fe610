"""Following a listing from page to page, and saying why it ended."""

import asyncio
import datetime as dt
import re
from collections import Counter, deque
from collections.abc import AsyncGenerator, Callable, Iterator
from typing import NamedTuple

from amscluster.corpus.decode import decode
from amscluster.corpus.pages.article import extract_article
from amscluster.text.normalise import normalise
from amscluster_crawler.addresses import address_key, hash_key
from amscluster_crawler.articles.notices import notice_in
from amscluster_crawler.config import Period
from amscluster_crawler.listings.feeds import MAX_SITEMAP_BYTES
from amscluster_crawler.listings.read import read_listing
from amscluster_crawler.listings.rows import ListingError, ListingPage, Row
from amscluster_crawler.net.fetch import FetchError
from amscluster_crawler.reasons import TRANSIENT, Reason, advice
from amscluster_crawler.site import Listing, host_of, numbered_urls
from amscluster_crawler.spiders.base import SiteSpider

# Pages in a row with no new article, after which a listing has ended.
MAX_EMPTY_PAGES = 5
MAX_EMPTY_SPARSE_PAGES = 30  # for dates and labels, which a page can well be without
MAX_FAILED_PAGES = 3
_SITEMAP_TIMEOUTS = 6  # a full one is five times the largest page
_MAX_NOTICE_PAGE_BYTES = 200_000
_ALL_TIME = Period()

SharedPages = dict[tuple[str, str], asyncio.Task[ListingPage | Exception]]


class WalkedPage(NamedTuple):
    """One page of a listing, with the category's articles that no page before it had."""

    url: str
    rows: list[Row]
    is_sitemap: bool


class ListingWalk:
    """One category's pass over one listing."""

    def __init__(
        self,
        spider: SiteSpider,
        listing: Listing,
        is_new: Callable[[str], bool],
        shared: SharedPages,
    ) -> None:
        self.spider, self.listing, self.is_new, self.shared = spider, listing, is_new, shared
        self.pages_read = self.links_found = 0
        self.ending = ""
        self.fault = ""  # the first page that should have been read, and was not
        self.dead_end = ""  # a page that the one before it led to, and that gave no articles
        self.is_at_end = False  # no page follows the one last given
        self._indexed: dict[str, str | None] = {}  # an index's sitemaps, and their versions
        self._sitemaps_read: list[str] = []
        self._gap = ""  # the first page without articles after one with them
        self._trouble = ""  # the first since the last page with news
        self._has_main_links = self._has_others = False
        self._asides = 0

    def __str__(self) -> str:
        found = f"{self.links_found} article links on {self.pages_read} pages"
        if self._asides:
            found += f" (and {self._asides} in sidebars, left out unless its rows is set)"
        ending = self.fault or self.ending
        return f"{self.listing.url} gave {found}" + (f": {ending}" if ending else "")

    @property
    def is_broken(self) -> bool:
        """Whether the listing failed or gave nothing.

        A news sitemap may rightly be empty for a while, and so may one category's part of a feed.
        """
        is_empty_sitemap = self._sitemaps_read and (self._indexed or not self._trouble)
        may_be_empty = self._has_others or is_empty_sitemap
        return bool(self.fault) or not (self.links_found or (may_be_empty and self.is_at_end))

    def sitemap_keys(self) -> Iterator[int]:
        """Keys to keep with the known links, by which a later walk knows this one's sitemaps."""
        for url, version in self._indexed.items():
            yield from (_sitemap_key(url, "indexed"), _sitemap_key(url, version))
        yield from (_sitemap_key(url, "read") for url in self._sitemaps_read)

    def is_accounted_for(self, url: str, is_known: Callable[[int], bool]) -> bool:
        """Whether a sitemap was read before, or has been added to an index that was."""
        is_added = url in self._indexed and not is_known(_sitemap_key(url, "indexed"))
        return is_known(_sitemap_key(self._sitemaps_read[0] if is_added else url, "read"))

    async def pages(
        self, period: Period = _ALL_TIME, is_known: Callable[[int], bool] = lambda mark: False
    ) -> AsyncGenerator[WalkedPage, None]:
        """Yield the pages, each fetched only when asked for, and sitemaps only if changed."""
        listing, config = self.listing, self.spider.config
        is_sparse = listing.is_dated or listing.label
        patience = MAX_EMPTY_SPARSE_PAGES if is_sparse else MAX_EMPTY_PAGES
        limit = min(config.max_listing_pages, listing.max_pages or config.max_listing_pages)
        # The latest date on Earth: the site may be a day ahead of us, or answer 404.
        today = (dt.datetime.now(dt.UTC) + dt.timedelta(hours=14)).date()
        numbered = numbered_urls(listing, min(today, period.until or today), period.since)
        queue: deque[str] = deque()
        visited: set[str] = set()
        empty = failed = 0
        ending = "it has no further page"
        while url := queue.popleft() if queue else next(numbered, None):
            if len(visited) >= limit:
                setting = "max_pages" if limit == listing.max_pages else "crawl.max_listing_pages"
                ending = f"{setting} stops it there"
                break
            if url in visited:  # a page linked twice, or a date format coarser than a day
                continue
            visited.add(url)
            page = await self._page(url)
            rows = []
            if isinstance(page, ListingPage):
                self.pages_read, failed = self.pages_read + 1, 0
                following = self._following(url, page, is_known)
                queue += [link for link in following[:limit] if link not in visited]
                self.is_at_end = not (self.listing.is_numbered or queue)
                articles = self._articles(url, page.rows)
                rows = [row for row in articles if self.is_new(row.url)]
                if not (articles or is_sparse or listing.article_urls or page.is_sitemap):
                    self._note_gap(f"{url} has no article links")
                elif rows and not is_sparse:
                    self.fault = self.fault or self._gap  # it was not the end after all
                self.links_found += len(rows)
                if rows or page.is_sitemap:
                    yield WalkedPage(url, rows, page.is_sitemap)
            else:
                failed += self._note_failure(url, page)
            if rows:
                empty, self._trouble = 0, ""
            else:
                empty += not self._sitemaps_read
            if empty >= patience or failed >= MAX_FAILED_PAGES:
                ending = f"its last {empty} pages had no new article"
                self.is_at_end = bool(self.links_found) and not is_sparse
                break
        self.ending = self._trouble or (ending if self.pages_read else "its pages do not exist")

    def _following(self, url: str, page: ListingPage, is_known: Callable[[int], bool]) -> list[str]:
        if page.is_sitemap:
            self._sitemaps_read.append(url)
            versions = {each: page.versions.get(each) for each in page.next_urls}
            self._indexed |= versions
            return [u for u, v in versions.items() if not (v and is_known(_sitemap_key(u, v)))]
        if self.listing.is_numbered:
            return page.next_urls if self.listing.is_dated else []
        by_number = page.pager.get(self.pages_read + 1)
        return page.next_urls or ([by_number] if by_number else [])

    async def _page(self, url: str) -> ListingPage | Exception:
        if not self.listing.label:
            return await self._read(url)
        # Categories that differ only in their label read the same pages: fetch those once.
        key = (url, self.listing.model_dump_json(exclude={"label", "max_pages"}))
        if key not in self.shared:
            self.shared[key] = asyncio.create_task(self._read(url))
        return await self.shared[key]

    async def _read(self, url: str) -> ListingPage | Exception:
        spider = self.spider
        limits: dict[str, float] = {"download_maxsize": max(spider.max_bytes, MAX_SITEMAP_BYTES)}
        if self._sitemaps_read or re.search(r"sitemap|\.gz$", url, re.I):
            limits["download_timeout"] = _SITEMAP_TIMEOUTS * spider.config.timeout
        body = b""
        try:
            response = await spider.fetch(self.listing.with_query(url), **limits)
            body = response.body
            page = read_listing(body, response.url, self.listing, spider.max_bytes)
            if page.is_sitemap or any(spider.site.is_article(row.url) for row in page.rows):
                return page
            return _notice(body) or page
        except (FetchError, ListingError) as error:
            spider.logger.info("Listing page %s: %s", url, error)
            return _notice(body) or error.with_traceback(None)

    def _note_failure(self, url: str, error: Exception) -> bool:
        """Remember what went wrong; True if further pages are likely to fail alike."""
        reason = error.reason if isinstance(error, FetchError) else None
        # Numbered pages end in a 404 or in a page of another kind, and dated ones may begin so.
        if reason is Reason.NOT_FOUND and self.listing.is_numbered:
            self._note_gap(f"{url} is missing")
            return False
        trouble = f"{advice(reason, self.spider.site_name)} ({error})" if reason else str(error)
        trouble = self._note(url, trouble)
        if reason in TRANSIENT or self._sitemaps_read:
            self.fault = self.fault or trouble
        self._note_gap(trouble)
        return reason is not Reason.NOT_FOUND if reason else not self.pages_read

    def _note_gap(self, trouble: str) -> None:
        if self.links_found:
            self._gap = self._gap or trouble
            self.dead_end = "" if self.listing.is_numbered else self._gap

    def _note(self, url: str, trouble: str) -> str:
        trouble = trouble if url == self.listing.url else f"at {url}, {trouble}"
        self._trouble = self._trouble or trouble
        return trouble

    def _articles(self, url: str, rows: list[Row]) -> list[Row]:
        """The rows that are this category's articles. Notes the setting that leaves none."""
        site, listing = self.spider.site, self.listing
        setting = f"crawl.sites.{self.spider.site_name}"
        pattern = re.compile(listing.article_urls or "")
        articles = [row for row in rows if site.is_article(row.url) and pattern.search(row.url)]
        own = [row for row in articles if self.spider.owns(row.url)]
        labelled = [row for row in own if not listing.label or listing.label in row.labels]
        self._has_main_links |= any(not row.aside for row in labelled)
        is_sorted = (row.labels or not listing.label for row in rows if site.is_article(row.url))
        self._has_others |= bool(listing.label or listing.article_urls) and any(is_sorted)
        if rows and not labelled and not self.links_found:
            if not articles:
                example = max(rows, key=lambda row: len(row.url)).url
                trouble = f"{setting}.article_urls matches none of its links, such as {example}"
            elif not own:
                trouble = f"its articles are on {host_of(articles[0].url)}, not in {setting}.hosts"
            else:
                seen = Counter(label for row in own for label in row.labels).most_common(12)
                found = ", ".join(label for label, _ in seen) or "nothing"
                trouble = f"no row has the label {listing.label}; label_from finds {found}"
            self._note(url, trouble)
        main = [row for row in labelled if not (row.aside and self._has_main_links)]
        self._asides += len(labelled) - len(main)
        return main


def _sitemap_key(sitemap: str, state: str | None) -> int:
    return hash_key(f"{address_key(sitemap)} {state}")


def _notice(body: bytes) -> FetchError | None:
    """The error that a page stands for, if it is a notice rather than the listing's end."""
    if not 0 < len(body) < _MAX_NOTICE_PAGE_BYTES:
        return None
    found = extract_article(decode(body))
    reason = notice_in(normalise(found.title or ""), normalise(found.text))
    return FetchError(reason, "a notice in the page's place") if reason else None
