"""The spider that tops each category of a site up to its quota."""

import asyncio
from collections import defaultdict
from contextlib import aclosing, closing, suppress
from pathlib import Path

import yaml
from filelock import FileLock, Timeout
from scrapy.utils.conf import closest_scrapy_cfg

from amscluster.errors import InputError
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.digest import segments
from amscluster_crawler.fetch import FetchError
from amscluster_crawler.harvest import Harvest
from amscluster_crawler.ledger import address_key
from amscluster_crawler.progress import show_progress
from amscluster_crawler.reasons import advice
from amscluster_crawler.shortfall import describe_drops, describe_shortfall, how_to_accept
from amscluster_crawler.site import Listing, host_of
from amscluster_crawler.spider import SiteSpider
from amscluster_crawler.store import mend
from amscluster_crawler.walk import SharedPages, Walk

MAX_MISSES = 100  # articles in a row that do not count, after which a listing is given up


class NewsSpider(SiteSpider):
    """scrapy crawl news [-a site=NAME] [-a config=FILE] [-a pages=FOLDER]"""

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
        super().__init__(site, config)
        self.pages = Path(pages or checkout / "results" / site / "pages")
        self.walks: dict[str, list[Walk]] = defaultdict(list)
        self.shared_pages: SharedPages = {}
        self.ran_out_of_time = False

    async def work(self) -> None:
        self.pages.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.pages / ".lock")
        await self._wait_for(lock)
        try:
            with closing(Harvest(self.site_name, self.config, self.pages)) as self.harvest:
                await self._take_stock()
                await self._fill_all()
                self._check_counts()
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
        for path in segments(self.pages):
            if mend(path):
                self.tell(f"{path.name} ended in a torn record, whose page no longer counts.")
            if path.exists():
                self.harvest.count_stored(path)
            await asyncio.sleep(0)  # lets Ctrl-C in

    async def _fill_all(self) -> None:
        categories, harvest = list(self.site.listings), self.harvest
        limit = asyncio.timeout(self.config.max_hours * 3600)
        try:
            async with limit, asyncio.TaskGroup() as group:
                progress = group.create_task(show_progress(categories, harvest.kept, harvest.quota))
                await asyncio.wait([group.create_task(self._fill(name)) for name in categories])
                progress.cancel()
        except TimeoutError:
            self.ran_out_of_time = True

    async def _fill(self, category: str) -> None:
        for listing in self.site.listings[category]:
            if self.harvest.missing(category):
                await self._follow(category, listing)

    async def _follow(self, category: str, listing: Listing) -> None:
        """Take the listing's articles in order, with no more in flight than are missing."""
        harvest, kind = self.harvest, f"walk {category} {len(self.walks[category])}"
        walk = Walk(
            self,
            listing,
            lambda link: harvest.ledger.add(kind, address_key(link)),
            self.shared_pages,
        )
        self.walks[category].append(walk)
        # Wider than a host's concurrency, so that requests that back off do not hold up the rest.
        window = 4 * self.config.concurrency
        in_flight = misses = 0
        landed = asyncio.Event()

        async def take(link: str, rank: int) -> None:
            nonlocal in_flight, misses
            misses = 0 if await self._take(link, listing.key, rank) else misses + 1
            in_flight -= 1
            landed.set()

        async with asyncio.TaskGroup() as group, aclosing(walk.links()) as links:
            async for link in links:
                if failure := self.abandoned.get(host_of(link)):
                    walk.ending = f"{advice(failure.reason, self.site_name)} ({failure})"
                    break
                if not harvest.claim(link):
                    continue
                in_flight += 1
                group.create_task(take(link, walk.links_found))
                while in_flight and in_flight >= min(window, harvest.missing(category)):
                    await landed.wait()
                    landed.clear()
                if misses >= MAX_MISSES:
                    walk.ending = f"given up after {MAX_MISSES} in a row that did not count"
                if walk.ending or not harvest.missing(category):
                    break

    async def _take(self, link: str, listing: str, rank: int) -> bool:
        """Fetch and store one article; True if it counts."""
        if page := self.harvest.reuse(link, listing, rank):
            return not self.harvest.add(page)
        try:
            page, headers = await self.fetch_article(link, listing, rank)
        except FetchError as error:
            self.logger.info("No page for %s: %s (%s)", link, error.reason, error)
            self.harvest.add_failure(link, listing, error.reason)
            return False
        return not self.harvest.add(page, headers)

    def _check_counts(self) -> None:
        harvest = self.harvest
        causes = {name: self._causes(name) for name in self.site.listings if harvest.missing(name)}
        if not causes:
            return
        report = describe_shortfall(harvest.kept, harvest.quota, causes)
        if min(harvest.kept[name] for name in causes) >= self.config.minimum(self.site_name):
            self.tell(f"Accepting fewer articles, as crawl.min_per_category allows:\n{report}")
            return
        raise InputError(
            f"The crawl of {self.site_name} fell short:\n{report}\n"
            f"The pages stay in {self.pages}, and a rerun fetches only what is missing. "
            f"`amscluster check-site {self.site_name}` tries the site's settings. "
            + how_to_accept(harvest.kept, causes)
        )

    def _causes(self, category: str) -> list[str]:
        causes = ["the crawl reached crawl.max_hours"] if self.ran_out_of_time else []
        causes += map(str, self.walks[category])
        if dropped := self.harvest.dropped[category]:
            causes.append(describe_drops(dropped, self.site_name))
        return causes
