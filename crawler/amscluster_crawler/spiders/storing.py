"""What the first crawl and a refresh share: the pages folder, and taking an article into it."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from amscluster.util.errors import InputError
from amscluster_crawler.articles.page import Page
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.net.fetch import FetchError
from amscluster_crawler.reasons import Reason
from amscluster_crawler.site import Listing
from amscluster_crawler.spiders.base import SiteSpider
from amscluster_crawler.spiders.download import fetch_article
from amscluster_crawler.spiders.walk import ListingWalk, SharedPages
from amscluster_crawler.storage.folder import INDEX, LOCK
from amscluster_crawler.storage.page_store import PageStore
from amscluster_crawler.storage.warc import cut_torn_tail


class StoringSpider(SiteSpider):
    """A spider that adds to a pages folder."""

    store: PageStore

    def __init__(self, site: str, config: CrawlConfig, pages: Path) -> None:
        super().__init__(site, config)
        self.pages = pages
        self.shared_pages: SharedPages = {}
        # Wider than a host's concurrency, so that requests that back off do not hold up the rest.
        self.window = 4 * config.concurrency

    @asynccontextmanager
    async def storing(self, folder_in: Callable[[Path], Path]) -> AsyncIterator[None]:
        """Lock the pages folder and count what is in it. `folder_in` says where new pages go."""
        self.pages.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.pages / LOCK)
        await self._wait_for(lock)
        try:
            self.store = PageStore(self.site_name, self.config, self.pages, folder_in(self.pages))
            with closing(self.store):
                await self._count_stored()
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

    async def _count_stored(self) -> None:
        for path in self.store.uncounted():
            if cut_torn_tail(path):
                self.tell(f"{path.name} ended in a torn record, whose page no longer counts.")
            if path.exists():
                self.store.count_stored(path)
            await asyncio.sleep(0)  # lets Ctrl-C in

    def walk(self, listing: Listing) -> ListingWalk:
        def is_new(link: str) -> bool:
            return self.store.index.add_listed(listing.key, self.store.key(link))

        return ListingWalk(self, listing, is_new, self.shared_pages)

    async def download(self, link: str, listing: str, rank: int) -> Page:
        """Download an article. A FetchError is logged and counted before it is raised."""
        store, category_of = self.store, self.site.category_of

        def categories_listing(url: str) -> set[str]:
            return {category_of[each] for each in store.index.listings_of(store.key(url))}

        def is_listed(url: str) -> bool:
            is_stored = store.index.note("link", store.key(url)) is not None
            return is_stored or bool(categories_listing(url))

        try:
            page = await fetch_article(self, link, listing, rank, is_listed)
            others = categories_listing(page.url) if page.url != page.link else None
            if others and category_of[listing] not in others:
                raise FetchError(Reason.OTHER_ARTICLE, f"redirected to {page.url}")
        except FetchError as error:
            self.logger.info("No page for %s: %s (%s)", link, error.reason, error)
            store.dropped[category_of[listing]][error.reason] += 1
            raise
        return page
