"""What the first crawl and a refresh share: the pages folder, and taking an article into it."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from amscluster.util.errors import InputError
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.digest import INDEX
from amscluster_crawler.download import fetch_article
from amscluster_crawler.fetch import FetchError
from amscluster_crawler.harvest import Harvest
from amscluster_crawler.reasons import Reason
from amscluster_crawler.site import Listing
from amscluster_crawler.spider import SiteSpider
from amscluster_crawler.store import Page, mend
from amscluster_crawler.walk import SharedPages, Walk


class StoringSpider(SiteSpider):
    harvest: Harvest

    def __init__(self, site: str, config: CrawlConfig, pages: Path) -> None:
        super().__init__(site, config)
        self.pages = pages
        self.shared_pages: SharedPages = {}
        # Wider than a host's concurrency, so that requests that back off do not hold up the rest.
        self.window = 4 * config.concurrency

    @asynccontextmanager
    async def storing(self, folder_in: Callable[[Path], Path]) -> AsyncIterator[None]:
        """Hold the pages folder, with stock taken of what is in it."""
        self.pages.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.pages / ".lock")
        await self._wait_for(lock)
        try:
            self.harvest = Harvest(self.site_name, self.config, self.pages, folder_in(self.pages))
            with closing(self.harvest):
                await self._take_stock()
                yield
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.pages / INDEX} cannot be used: {error}. If the disk has room, delete that "
                "file: it is made again from the pages."
            ) from None
        finally:
            lock.release()

    async def _wait_for(self, lock: FileLock) -> None:
        told = False
        while True:
            with suppress(Timeout):
                lock.acquire(blocking=False)
                return
            if not told:
                self.tell(f"Waiting for another crawl, which is writing to {self.pages}.")
                told = True
            await asyncio.sleep(0.2)

    async def _take_stock(self) -> None:
        for path in self.harvest.uncounted():
            if mend(path):
                self.tell(f"{path.name} ended in a torn record, whose page no longer counts.")
            if path.exists():
                self.harvest.count_stored(path)
            await asyncio.sleep(0)  # lets Ctrl-C in

    def walk(self, listing: Listing) -> Walk:
        def is_new(link: str) -> bool:
            return self.harvest.ledger.add_listed(listing.key, self.harvest.key(link))

        return Walk(self, listing, is_new, self.shared_pages)

    async def download(self, link: str, listing: str, rank: int) -> Page:
        """The article, or a FetchError that has been logged and counted."""
        harvest, category_of = self.harvest, self.site.category_of

        def categories_listing(url: str) -> set[str]:
            return {category_of[each] for each in harvest.ledger.listers(harvest.key(url))}

        def is_listed(url: str) -> bool:
            is_stored = harvest.ledger.note("link", harvest.key(url)) is not None
            return is_stored or bool(categories_listing(url))

        try:
            page = await fetch_article(self, link, listing, rank, is_listed)
            others = categories_listing(page.url) if page.url != page.link else None
            if others and category_of[listing] not in others:
                raise FetchError(Reason.OTHER_ARTICLE, f"redirected to {page.url}")
        except FetchError as error:
            self.logger.info("No page for %s: %s (%s)", link, error.reason, error)
            harvest.dropped[category_of[listing]][error.reason] += 1
            raise
        return page
