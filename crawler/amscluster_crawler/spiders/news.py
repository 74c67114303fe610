"""The spider that tops each category of a site up to its quota."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

import yaml
from scrapy.utils.conf import closest_scrapy_cfg

from amscluster.util.errors import InputError
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.listings.rows import Row
from amscluster_crawler.net.fetch import FetchError
from amscluster_crawler.reasons import (
    Reason,
    advice,
    describe_drops,
    describe_shortfall,
    how_to_accept,
)
from amscluster_crawler.site import Listing, host_of
from amscluster_crawler.spiders.base import run_spider
from amscluster_crawler.spiders.progress import show_progress
from amscluster_crawler.spiders.storing import StoringSpider
from amscluster_crawler.spiders.walk import ListingWalk
from amscluster_crawler.storage import bookmarks
from amscluster_crawler.storage.bookmarks import Bookmark
from amscluster_crawler.storage.folder import read_failures, write_failures

# Articles in a row after which a listing is given up.
MAX_MISSES = 100  # that do not count
MAX_TOO_OLD = 30  # from before crawl.since; fewer may be pinned


def crawl(name: str, config: CrawlConfig, pages: Path) -> None:
    """Top `pages` up to the quota, or raise InputError. Call this once in a process."""
    run_spider(NewsSpider, site=name, config=config, pages=pages)


class NewsSpider(StoringSpider):
    """The first crawl. In crawler/, Scrapy's own command runs it too:

    scrapy crawl news [-a site=NAME] [-a config=FILE] [-a pages=FOLDER]
    """

    name = "news"

    def __init__(
        self,
        site: str = "sample",
        config: CrawlConfig | str | None = None,
        pages: Path | str | None = None,
    ) -> None:
        checkout = Path(closest_scrapy_cfg()).parent.parent
        if not isinstance(config, CrawlConfig):
            text = Path(config or checkout / "config.yaml").read_bytes()
            config = CrawlConfig.model_validate((yaml.safe_load(text) or {}).get("crawl") or {})
        super().__init__(site, config, Path(pages or checkout / "results" / site / "pages"))
        self.quota, self.period = config.quota(site), config.period
        self.walks: dict[str, list[ListingWalk]] = defaultdict(list)
        self.ran_out_of_time = False

    async def work(self) -> None:
        async with self.storing(lambda pages: pages):
            self.failures = read_failures(self.pages)
            try:
                await self._fill_all()
            finally:
                write_failures(self.pages, self.failures)
            self._check_counts()

    def _missing(self, category: str) -> int:
        return max(0, self.quota - self.store.kept[category])

    async def _fill_all(self) -> None:
        categories, store = list(self.site.listings), self.store
        limit = asyncio.timeout(self.config.max_hours * 3600)
        try:
            async with limit, asyncio.TaskGroup() as group:
                progress = group.create_task(show_progress(categories, store.kept, self.quota))
                await asyncio.wait([group.create_task(self._fill(name)) for name in categories])
                progress.cancel()
        except TimeoutError:
            self.ran_out_of_time = True

    async def _fill(self, category: str) -> None:
        for listing in self.site.listings[category]:
            if self._missing(category):
                await self._follow(category, listing)

    async def _follow(self, category: str, listing: Listing) -> None:
        """Take the listing's articles in order, with no more in flight than are missing."""
        store, walk = self.store, self.walk(listing)
        self.walks[category].append(walk)
        in_flight = misses = too_old = rank = 0
        finished = asyncio.Event()

        def tally(reason: Reason | None, is_ordered: bool) -> None:
            nonlocal misses, too_old
            if reason is Reason.TOO_OLD:
                too_old += is_ordered
            elif reason in (None, Reason.TOO_NEW):
                misses = too_old = 0
            else:
                misses += 1

        async def take(link: str, rank: int, is_ordered: bool) -> None:
            nonlocal in_flight
            tally(await self._take(link, listing.key, rank), is_ordered)
            in_flight -= 1
            finished.set()

        async with asyncio.TaskGroup() as group, aclosing(self._rows(walk)) as rows:
            async for row, is_ordered in rows:
                rank += 1
                if failure := self.abandoned.get(host_of(row.url)):
                    walk.ending = f"{advice(failure.reason, self.site_name)} ({failure})"
                elif reason := row.outside(self.period):
                    tally(reason, is_ordered)
                elif store.index.claim(store.key(row.url)):
                    in_flight += 1
                    group.create_task(take(row.url, rank, is_ordered))
                while in_flight and in_flight >= min(self.window, self._missing(category)):
                    await finished.wait()
                    finished.clear()
                if misses >= MAX_MISSES:
                    walk.ending = f"given up after {MAX_MISSES} in a row that did not count"
                elif too_old >= MAX_TOO_OLD:
                    walk.ending = "it has gone back past crawl.since"
                if walk.ending or not self._missing(category):
                    break

    async def _rows(self, walk: ListingWalk) -> AsyncGenerator[tuple[Row, bool], None]:
        """Yield each row and whether the listing is in order, and then leave a bookmark."""
        top, keys = None, list[int]()
        try:
            async with aclosing(walk.pages(self.period)) as pages:
                async for page in pages:
                    shown = [self.store.key(row.url) for row in page.rows]
                    top = top or bookmarks.first_page_digest(shown)
                    keys = keys[-2 * bookmarks.DEEPEST_LINKS :] + shown
                    for row in page.rows:
                        yield row, not page.is_sitemap
        finally:
            index, listing = self.store.index, walk.listing.key
            # A later top-up passes over new articles, which are still for a refresh to fetch.
            if keys and not bookmarks.has_bookmark(index, listing):
                is_whole = walk.is_at_end and not walk.fault
                deepest = [] if is_whole else bookmarks.deepest_links(keys)
                bookmarks.write_bookmark(index, listing, Bookmark(deepest, is_whole, top))
                bookmarks.add_known(index, listing, walk.sitemap_keys())

    async def _take(self, link: str, listing: str, rank: int) -> Reason | None:
        """Fetch and store one article. Returns the reason if it does not count."""
        try:
            stored = self.store.reuse(link, listing, rank)
            page = stored or await self.download(link, listing, rank)
        except FetchError as error:
            self.failures[self.site.secrets.strip(link)] = [listing, error.reason.value]
            return error.reason
        self.failures.pop(page.link, None)
        return self.store.add(page).reason

    def _check_counts(self) -> None:
        store = self.store
        causes = {name: self._causes(name) for name in self.site.listings if self._missing(name)}
        if not causes:
            return
        report = describe_shortfall(store.kept, self.quota, causes)
        if min(store.kept[name] for name in causes) >= self.config.minimum(self.site_name):
            self.tell(f"Accepting fewer articles, as crawl.min_per_category allows:\n{report}")
            return
        raise InputError(
            f"The crawl of {self.site_name} fell short:\n{report}\n"
            f"The pages stay in {self.pages}, and a rerun fetches only what is missing. "
            f"`amscluster check-site {self.site_name}` tries the site's settings. "
            + how_to_accept(store.kept, causes)
        )

    def _causes(self, category: str) -> list[str]:
        causes = ["the crawl reached crawl.max_hours"] if self.ran_out_of_time else []
        causes += map(str, self.walks[category])
        if dropped := self.store.dropped[category]:
            causes.append(describe_drops(dropped, self.site_name))
        return causes
