"""A site's stored pages during a crawl or a refresh: counting them, and adding to them."""

import datetime as dt
import json
import logging
import sqlite3
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from amscluster import __version__
from amscluster_crawler.addresses import address_key, hash_key
from amscluster_crawler.articles.candidate import examine
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.reasons import TRANSIENT, Reason
from amscluster_crawler.storage.folder import INDEX, later_segments, segments
from amscluster_crawler.storage.index import PageIndex
from amscluster_crawler.storage.warc import Page, PageWriter, read_pages

logger = logging.getLogger(__name__)

FIRST = ""  # the first crawl, where a batch's name is asked for


class Verdict(NamedTuple):
    """What came of storing one page."""

    reason: Reason | None  # why the page does not count
    date: dt.date | None


class PageStore:
    """The pages and their index. New pages go to `folder`: `pages` itself, or a batch in it."""

    def __init__(self, name: str, config: CrawlConfig, pages: Path, folder: Path) -> None:
        self._site, self._min_characters = config.site(name), config.min_characters
        self._period = config.period
        self._settings = hash_key(json.dumps([config.judging_params(name), __version__]))
        self._pages, self._writer = pages, PageWriter(folder)
        self.batch = self._batch_of(folder)
        self.index = _open_index(pages / INDEX)
        self.kept: Counter[str] = Counter()
        self.dropped: dict[str, Counter[Reason]] = defaultdict(Counter)

    def close(self) -> None:
        self._writer.close()
        for path in self._writer.paths:
            self._note_file(path)
        self.index.close()

    def key(self, link: str) -> int:
        """The link's key in the index."""
        return address_key(self._site.secrets.strip(link))

    def uncounted(self) -> list[Path]:
        """The files that `count_stored` must read: all, unless a refresh can use the index."""
        files = {self._name(p): p for p in [*segments(self._pages), *later_segments(self._pages)]}
        noted = dict(self.index.run("SELECT name, size FROM files"))
        has_lost = any(
            name not in files or files[name].stat().st_size != size for name, size in noted.items()
        )
        if has_lost:  # their links are known, and would never be asked for again
            self.index.clear("known", "bookmarks")
        if has_lost or self.batch == FIRST or self.index.note("settings", self._settings) is None:
            self.index.clear("seen", "titles", "files", "pages")
            self.index.add("settings", self._settings)
            noted = {}
        return [path for name, path in files.items() if name not in noted]

    def count_stored(self, path: Path) -> None:
        """Count and index one file from an earlier run. Call this on each file, oldest first."""
        batch = self._batch_of(path.parent)
        # The first crawl's quota is not filled by later batches, but may draw on them.
        is_apart = self.batch == FIRST != batch
        for page in read_pages(path):
            if is_apart or (batch == FIRST and page.listing not in self._site.category_of):
                self.index.add("spare", self.key(page.link), self._name(path))
            else:
                self._count(page, batch)
        if not is_apart:
            self._note_file(path)

    def reuse(self, link: str, listing: str, rank: int) -> Page | None:
        """The link's page, if a refresh or a listing that is no longer configured stored it."""
        key = self.key(link)
        if name := self.index.note("spare", key):
            for page in read_pages(self._pages / name):
                if (
                    self.key(page.link) == key
                    and examine(page, self._site, 1).flaw not in TRANSIENT
                ):
                    return replace(page, listing=listing, rank=rank)
        return None

    def add(self, page: Page) -> Verdict:
        """Store the page, and judge it."""
        self._writer.write(page)
        return self._count(page, self.batch)

    def _count(self, page: Page, batch: str) -> Verdict:
        found = examine(page, self._site, self._min_characters)
        reason = Reason(found.flaw) if found.flaw else None
        if reason not in TRANSIENT:  # a challenge is not the page: ask again next time
            own = () if reason is Reason.OTHER_ARTICLE else (page, *page.later)
            for url in {page.link, *(each.url for each in own)}:
                self.index.add("link", self.key(url))
        if not reason and batch == FIRST:
            reason = self._period.excludes(found.date)
        if not reason and self.index.is_reprint(found):
            reason = Reason.REPRINT
        date = found.date and found.date.isoformat()
        row = batch, page.listing, self.key(page.link), page.rank, date, reason, found.text_key
        self.index.run("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if batch == self.batch and (category := self._site.category_of.get(page.listing)):
            if reason:
                logger.info("%s does not count: %s", page.url, reason)
                self.dropped[category][reason] += 1
            else:
                self.kept[category] += 1
        return Verdict(reason, found.date)

    def _note_file(self, path: Path) -> None:
        row = self._name(path), path.stat().st_size
        self.index.run("INSERT OR REPLACE INTO files VALUES (?, ?)", row)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._pages).as_posix()

    def _batch_of(self, folder: Path) -> str:
        return FIRST if folder == self._pages else folder.name


def _open_index(path: Path) -> PageIndex:
    try:
        return PageIndex(path)
    except sqlite3.OperationalError:  # the disk's fault, not the file's
        raise
    except sqlite3.DatabaseError:
        logger.warning("%s is damaged, and is made again from the pages.", path)
        path.unlink()
        return PageIndex(path)
