"""Following a listing from page to page, and saying why it ended."""

import asyncio
import datetime as dt
import re
from collections import Counter, deque
from collections.abc import AsyncGenerator, Callable, Iterator

from amscluster_crawler.fetch import FetchError
from amscluster_crawler.listing import ListingError, ListingPage, Row, read_listing
from amscluster_crawler.reasons import Reason, advice
from amscluster_crawler.site import PLACEHOLDER, Listing, host_of
from amscluster_crawler.spider import SiteSpider

# Pages in a row with no new article, after which a listing has run dry.
MAX_BARREN_PAGES = 5
MAX_BARREN_SPARSE_PAGES = 30  # for dates and labels, which a page can well be without
MAX_FAILED_PAGES = 3
_MAX_NUMBERS = 40_000  # as days, over a century

SharedPages = dict[tuple[str, str], asyncio.Task[ListingPage | Exception]]


def numbered_urls(listing: Listing, today: dt.date) -> Iterator[str]:
    """The listing's own address, then those that its {page} or {date} gives."""
    template = listing.later_urls or listing.url
    start = 2 if listing.later_urls else 1
    start = start if listing.start is None else listing.start
    if listing.later_urls:
        yield _fill(listing.url, 1, today)
    if not PLACEHOLDER.search(template):
        yield template
        return
    for index in range(_MAX_NUMBERS):
        yield _fill(template, start + index * listing.step, today - dt.timedelta(index))


def _fill(template: str, page: int, date: dt.date) -> str:
    values = {"page": page, "date": date}
    return PLACEHOLDER.sub(lambda match: format(values[match[1]], match[2] or ""), template)


class Walk:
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
        self._trouble = ""  # the first since the last page with news
        self._has_main_links = False
        self._asides = 0

    def __str__(self) -> str:
        found = f"{self.links_found} article links on {self.pages_read} pages"
        if self._asides:
            found += f" (and {self._asides} in sidebars, left out unless its rows is set)"
        return f"{self.listing.url} gave {found}" + (f": {self.ending}" if self.ending else "")

    async def links(self) -> AsyncGenerator[str, None]:
        """Each article's URL once; a page is fetched only when its links are asked for."""
        listing, config = self.listing, self.spider.config
        template = listing.later_urls or listing.url
        is_numbered, is_dated = bool(PLACEHOLDER.search(template)), "{date" in template
        patience = MAX_BARREN_SPARSE_PAGES if is_dated or listing.label else MAX_BARREN_PAGES
        limit = min(config.max_listing_pages, listing.max_pages or config.max_listing_pages)
        # The latest date on Earth: the site may be a day ahead of us, or answer 404.
        today = (dt.datetime.now(dt.UTC) + dt.timedelta(hours=14)).date()
        numbered = numbered_urls(listing, today)
        queue: deque[str] = deque()
        visited: set[str] = set()
        barren = failed = 0
        in_sitemaps, ending = False, "it has no further page"
        while url := queue.popleft() if queue else next(numbered, None):
            if len(visited) >= limit:
                setting = "max_pages" if limit == listing.max_pages else "crawl.max_listing_pages"
                ending = f"{setting} stops it there"
                break
            if url in visited:  # a page linked twice, or a date format coarser than a day
                continue
            visited.add(url)
            page = await self._page(url)
            found = self.links_found
            if isinstance(page, ListingPage):
                self.pages_read, failed = self.pages_read + 1, 0
                in_sitemaps |= page.is_sitemap
                if not is_numbered or is_dated or page.is_sitemap:
                    queue += [link for link in page.next_urls[:limit] if link not in visited]
                if not (is_numbered or queue) and self.pages_read + 1 in page.pager:
                    queue.append(page.pager[self.pages_read + 1])
                for link in filter(self.is_new, self._article_links(url, page.rows)):
                    self.links_found += 1
                    yield link
            else:
                failed += self._note_failure(url, page, is_numbered)
            if self.links_found > found:
                barren, self._trouble = 0, ""
            else:
                barren += not in_sitemaps
            if barren >= patience or failed >= MAX_FAILED_PAGES:
                ending = f"its last {barren} pages had no new article"
                break
        self.ending = self._trouble or (ending if self.pages_read else "its pages do not exist")

    async def _page(self, url: str) -> ListingPage | Exception:
        if not self.listing.label:
            return await self._read(url)
        # Categories that differ only in their label read the same pages: fetch those once.
        key = (url, self.listing.model_dump_json(exclude={"label", "max_pages"}))
        if key not in self.shared:
            self.shared[key] = asyncio.create_task(self._read(url))
        return await self.shared[key]

    async def _read(self, url: str) -> ListingPage | Exception:
        try:
            response = await self.spider.fetch(url)
            return read_listing(response.body, response.url, self.listing, self.spider.max_bytes)
        except (FetchError, ListingError) as error:
            self.spider.logger.info("Listing page %s: %s", url, error)
            return error.with_traceback(None)

    def _note_failure(self, url: str, error: Exception, is_numbered: bool) -> bool:
        """Remember what went wrong; True if further pages are likely to fail alike."""
        if not isinstance(error, FetchError):
            self._note(url, str(error))
            return not self.pages_read
        is_missing = error.reason is Reason.NOT_FOUND
        # Numbered pages end in a 404, and dated ones may begin with one.
        if not (is_missing and is_numbered):
            self._note(url, f"{advice(error.reason, self.spider.site_name)} ({error})")
        return not is_missing

    def _note(self, url: str, trouble: str) -> None:
        if not self._trouble:
            self._trouble = trouble if url == self.listing.url else f"at {url}, {trouble}"

    def _article_links(self, url: str, rows: list[Row]) -> list[str]:
        """The rows that are this category's articles. Notes the setting that leaves none."""
        site, listing = self.spider.site, self.listing
        setting = f"crawl.sites.{self.spider.site_name}"
        pattern = re.compile(listing.article_urls or "")
        articles = [row for row in rows if site.is_article(row.url) and pattern.search(row.url)]
        own = [row for row in articles if host_of(row.url) in site.own_hosts]
        labelled = [row for row in own if not listing.label or listing.label in row.labels]
        self._has_main_links |= any(not row.aside for row in labelled)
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
        links = [row.url for row in labelled if not (row.aside and self._has_main_links)]
        self._asides += len(labelled) - len(links)
        return links
