"""The spider that stores what a site has published since the last crawl, as one batch."""

import asyncio
import datetime as dt
import time
from collections import Counter
from contextlib import aclosing, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path

from amscluster.util.errors import InputError
from amscluster_crawler.articles.candidate import examine
from amscluster_crawler.config import CrawlConfig, Period
from amscluster_crawler.listings.rows import Row
from amscluster_crawler.net.fetch import FetchError
from amscluster_crawler.reasons import LISTING_BROKE, TRANSIENT, Reason, describe_drops
from amscluster_crawler.site import Listing
from amscluster_crawler.spiders.base import run_spider
from amscluster_crawler.spiders.storing import StoringSpider
from amscluster_crawler.spiders.walk import WalkedPage
from amscluster_crawler.storage import bookmarks
from amscluster_crawler.storage.folder import LATER, open_batch, seal

QUIET_PAGES = 2  # in a row with nothing new, once the first page has changed
RETRY_DAYS = 14
_MAX_OLD = 5  # in a row, among links that only their articles' dates can tell about
_MAX_UNDATED = 100  # likewise
_MAX_OLD_AS_NEW = 30  # taken for new, yet older than all of the first crawl: the way is lost
_MIN_UNUSABLE = 5  # with none usable, for the listing to count as broken
# These say nothing about whether a site's settings still fit.
_HARMLESS = (Reason.TOO_OLD, Reason.GALLERY, Reason.PAYWALL, Reason.ROBOTS, Reason.REMOVED)


def refresh(name: str, config: CrawlConfig, pages: Path) -> None:
    """Store what is new as a batch, and then raise InputError if a listing has broken.

    Call this once in a process.
    """
    run_spider(RefreshSpider, site=name, config=config, pages=pages)


class RefreshSpider(StoringSpider):
    """Refreshes all of a site's listings at once, and seals what they gave as a batch."""

    name = "refresh"
    tells_delays = False  # cron mails whatever is printed

    async def work(self) -> None:
        faults = dict.fromkeys(self.site.category_of, "the refresh reached crawl.max_hours")

        async def refresh(listing: Listing) -> None:
            walk = ListingRefresh(self, listing)
            faults[listing.key] = await walk.run() or ""
            if walk.has_gap and not faults[listing.key]:
                self.tell(
                    f"{listing.url} no longer reaches back to an article that is known, so it may "
                    "have dropped some since the last refresh."
                )

        async with self.storing(open_batch):
            with suppress(TimeoutError):
                limit = asyncio.timeout(self.config.max_hours * 3600)
                async with limit, asyncio.TaskGroup() as group:
                    for listing in self.site.all_listings:
                        group.create_task(refresh(listing))
            self._seal()
        lines = [f"  {self.site.category_of[k]}: {fault}" for k, fault in faults.items() if fault]
        if lines:
            raise InputError(
                f"{LISTING_BROKE} of {self.site_name}:\n"
                + "\n".join(lines)
                + "\nWhat it fetched is kept, and the next refresh looks for the rest. "
                f"`amscluster check-site {self.site_name}` tries the site's settings."
            )

    def _seal(self) -> None:
        """Seal the batch if it has a usable article, counting those that a killed refresh left."""
        query = "SELECT listing, key, flaw, text_key FROM pages WHERE batch = ?"
        rows = self.store.index.run(query, (self.store.batch,)).fetchall()
        category_of = self.site.category_of
        kept = Counter(
            category_of[listing]
            for listing, _, flaw, _ in rows
            if not flaw and listing in category_of
        )
        if kept:
            reprints = {key: text for _, key, flaw, text in rows if flaw == Reason.REPRINT}
            seal(self.pages / LATER / self.store.batch, category_of, reprints)
            counts = ", ".join(f"{name} {kept[name]}" for name in sorted(kept))
            self.tell(f"New articles on {self.site_name}: {kept.total()} ({counts}).")


class ListingRefresh:
    """One listing in a refresh: reading down to what is known, and fetching what is above it.

    A link is new if the listing has not shown it before, unless it lies below the deepest links
    that were read then. Where its place says nothing (in a listing never read, or a sitemap), its
    date decides.
    """

    def __init__(self, spider: StoringSpider, listing: Listing) -> None:
        self._spider, self._listing, self._walk = spider, listing, spider.walk(listing)
        self._index, self._key = spider.store.index, spider.store.key
        self._is_known = partial(bookmarks.is_known, self._index, listing.key)
        self._bookmark = bookmarks.read_bookmark(self._index, listing.key)
        site = spider.site
        siblings = [each.key for each in site.listings[site.category_of[listing.key]]]
        days = bookmarks.crawled_days(self._index, siblings)
        days = days or bookmarks.crawled_days(self._index, site.category_of)
        self._oldest, self._newest = min(days, default=None), max(days, default=None)
        self._met: list[int] = []  # those of the deepest links that have come up
        self._below: list[Row] = []  # unknown, and below the last of the deepest links so far
        self._keys: list[int] = []  # of the latest page
        self._tried: set[str] = set()
        self._old_as_new = 0
        self._outcomes: Counter[Reason | None] = Counter()
        self.has_gap = False

    async def run(self) -> str | None:
        """Fetch the new articles, and return what is wrong with the listing, if anything is."""
        bookmark, walk = self._bookmark, self._walk
        secrets = self._spider.site.secrets
        await self._take_all([Row(secrets.unmask(link)) for link in bookmark.pending])
        self._outcomes.clear()
        top = await self._read()
        await self._judge_below()
        if walk.is_broken:  # the bookmark stays, so the next refresh reads as far again
            return str(walk)
        if walk.dead_end and not self._is_known(self._keys[-1]):
            return f"{self._listing.url} ends before any known article: {walk.dead_end}"
        if bookmark.is_blank:
            bookmark.deepest, bookmark.is_whole = (
                bookmarks.deepest_links(self._keys),
                walk.is_at_end,
            )
        bookmark.top = top
        unjudged = (self._key(row.url) for row in self._below if row.url not in self._tried)
        bookmarks.write_bookmark(self._index, self._listing.key, bookmark, unjudged)
        bookmarks.add_known(self._index, self._listing.key, walk.sitemap_keys())
        faults = Counter({r: n for r, n in self._outcomes.items() if r and r not in _HARMLESS})
        if faults.total() >= _MIN_UNUSABLE and not self._outcomes[None]:
            drops = describe_drops(faults, self._spider.site_name)
            return f"none of the new articles of {self._listing.url} is usable: {drops}"
        return None

    async def _read(self) -> int | None:
        """Read pages until one has nothing new, and return the first page's digest."""
        bookmark, top, quiet, has_met = self._bookmark, None, 0, False
        async with aclosing(self._walk.pages(is_known=self._is_known)) as pages:
            async for page in pages:
                self._keys = [self._key(row.url) for row in page.rows] or self._keys
                if page.is_sitemap:
                    await self._read_sitemap(page)
                    continue
                if bookmark.is_blank:
                    top = top or bookmarks.first_page_digest(self._keys)
                    if not await self._take_by_date(page.rows):
                        break
                    continue
                has_met = has_met or any(map(self._is_known, self._keys))
                news = self._news(page.rows)
                await self._take_all(news)
                quiet = 0 if news else quiet + 1
                if top is None:
                    top = bookmarks.first_page_digest(self._keys)
                    if quiet and bookmark.top in (None, top):
                        break
                is_past = bookmark.deepest and len(self._met) == len(bookmark.deepest)
                if is_past or quiet == QUIET_PAGES or self._old_as_new >= _MAX_OLD_AS_NEW:
                    break
            else:
                self.has_gap = top is not None and not (has_met or bookmark.is_blank)
        return top

    def _news(self, rows: list[Row]) -> list[Row]:
        """The rows of one page that are new. Those below the deepest links are set aside."""
        deepest, news = self._bookmark.deepest, list[Row]()
        for row, key in zip(rows, self._keys, strict=True):
            if key in deepest:
                self._met.append(key)
                news, self._below = news + self._below, []
            elif not self._is_known(key):
                # One of the deepest links may have been pinned to the top, but not most.
                is_below = 2 * len(self._met) > len(deepest)
                (self._below if is_below else news).append(row)
        return news

    async def _judge_below(self) -> None:
        """Fetch the rows that were set aside if their dates are new or the order has changed."""
        newest = self._newest or dt.date.max
        await self._take_all([r for r in self._below if (r.first_day() or newest) > newest])
        places = map(self._bookmark.deepest.index, self._met)
        if sum(a > b for a, b in pairwise(places)) > 1:  # one may only have been pinned
            await self._take_by_date(self._below)

    async def _read_sitemap(self, page: WalkedPage) -> None:
        """Fetch a sitemap's new articles. It has no order, so dates may have to decide."""
        rows = [row for row in page.rows if not self._is_known(self._key(row.url))]
        if self._bookmark.is_whole or self._walk.is_accounted_for(page.url, self._is_known):
            await self._take_all(rows)
        else:
            await self._take_by_date(rows)
            await self._take_by_date(rows[::-1])

    async def _take_by_date(self, rows: list[Row]) -> bool:
        """Take those that are not older than the first crawl; True if more may follow."""
        period, old, undated, has_newer = Period(self._newest), 0, 0, False
        for row in rows:
            is_dated = self._newest and row.latest_day()
            if row.outside(period) or (
                not is_dated and (old >= _MAX_OLD or undated >= _MAX_UNDATED)
            ):
                continue
            date = await self._take(row, period)
            if date and self._newest and date > self._newest:
                old, undated, has_newer = 0, 0, True
            elif date and period.excludes(date):
                old += 1
            else:
                undated += 1
        return has_newer and not old

    async def _take_all(self, rows: list[Row]) -> None:
        waiting = iter(rows)

        async def work() -> None:
            for row in waiting:
                date = await self._take(row, Period())
                is_old = date and self._oldest and date < self._oldest
                self._old_as_new = self._old_as_new + 1 if is_old else 0

        async with asyncio.TaskGroup() as group:
            for _ in range(min(len(rows), self._spider.window)):
                group.create_task(work())

    async def _take(self, row: Row, period: Period) -> dt.date | None:
        """Fetch and store an article unless it is stored or too old. Returns its date if read."""
        spider, key, date = self._spider, self._key(row.url), None
        pending, link = self._bookmark.pending, spider.site.secrets.mask(row.url)
        self._tried.add(row.url)
        if self._index.note("spare", key) or not self._index.claim(key):
            if self._index.note("link", key) is not None:
                pending.pop(link, None)
            return None
        try:
            page = await spider.download(row.url, self._listing.key, len(self._tried))
        except FetchError as error:
            reason: Reason | None = error.reason
        else:
            date = examine(page, spider.site, 1).date if period.since else None
            reason = period.excludes(date) if date else None
            if not reason:
                reason, date = spider.store.add(page)
        self._outcomes[reason] += 1
        failing_since = pending.pop(link, time.time())
        if reason in TRANSIENT and time.time() - failing_since < RETRY_DAYS * 86400:
            pending[link] = failing_since
        return date
