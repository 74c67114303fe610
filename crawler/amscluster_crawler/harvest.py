"""A site's stored pages during a crawl: what they amount to, and adding to them."""

import logging
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from amscluster_crawler.candidate import examine
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.ledger import Ledger, address_key
from amscluster_crawler.reasons import Reason
from amscluster_crawler.store import Page, PageWriter, read_failures, read_pages, write_failures

logger = logging.getLogger(__name__)


class Harvest:
    def __init__(self, name: str, config: CrawlConfig, pages: Path) -> None:
        self._site, self._min_characters = config.site(name), config.min_characters
        self._pages = pages
        self._writer = PageWriter(pages)
        self._failures = read_failures(pages)
        self.ledger = Ledger()
        self.quota = config.quota(name)
        self.kept: Counter[str] = Counter()
        self.dropped: dict[str, Counter[Reason]] = defaultdict(Counter)

    def close(self) -> None:
        self._writer.close()
        self.ledger.close()
        write_failures(self._pages, self._failures)

    def missing(self, category: str) -> int:
        return max(0, self.quota - self.kept[category])

    def count_stored(self, path: Path) -> None:
        """Take stock of one file from an earlier crawl; call this on each, oldest first."""
        for page in read_pages(path):
            if page.listing in self._site.category_of:
                self._count(page)
            else:
                self.ledger.add("spare", address_key(page.link), path.name)

    def claim(self, link: str) -> bool:
        """True once for a link that is not stored, so that one category alone asks for it."""
        return self.ledger.add("link", address_key(link))

    def reuse(self, link: str, listing: str, rank: int) -> Page | None:
        """The link's page, if it was stored for a listing that the config no longer has."""
        key = address_key(link)
        if name := self.ledger.note("spare", key):
            for page in read_pages(self._pages / name):
                if address_key(page.link) == key:
                    if examine(page, self._site, 1).flaw == Reason.BLOCKED:
                        return None
                    return replace(page, link=link, listing=listing, rank=rank)
        return None

    def add(self, page: Page, headers: bytes = b"") -> Reason | None:
        """Store the page, and say why it does not count, if it does not."""
        self._writer.write(page, headers)
        return self._count(page)

    def add_failure(self, link: str, listing: str, reason: Reason) -> None:
        self._failures[link] = [listing, reason.value]
        self.dropped[self._site.category_of[listing]][reason] += 1

    def _count(self, page: Page) -> Reason | None:
        self._failures.pop(page.link, None)
        category = self._site.category_of[page.listing]
        found = examine(page, self._site, self._min_characters)
        reason = Reason(found.flaw) if found.flaw else None
        if reason is not Reason.BLOCKED:  # a challenge is not the page: ask again next time
            self.claim(page.link)
            self.claim(page.url)
        if not reason and self.ledger.is_reprint(
            found.url, found.text_key, found.title_key, found.sketch
        ):
            reason = Reason.REPRINT
        if reason:
            logger.info("%s does not count: %s", page.url, reason)
            self.dropped[category][reason] += 1
        else:
            self.kept[category] += 1
        return reason
