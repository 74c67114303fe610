"""A site's stored pages during a crawl or a refresh: counting them, and adding to them."""

import datetime as dt
import json
import logging
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from amscluster import __version__
from amscluster_crawler.addresses import address_key, hash_key
from amscluster_crawler.articles.candidate import Candidate, examine
from amscluster_crawler.articles.page import Page
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.reasons import TRANSIENT, Reason
from amscluster_crawler.storage.folder import FIRST, INDEX, all_segments, batch_of, crawled_size
from amscluster_crawler.storage.index import PAGE_TABLES, open_index
from amscluster_crawler.storage.warc import Marker, PageWriter, read_markers, read_pages

logger = logging.getLogger(__name__)


class Verdict(NamedTuple):
    """What came of storing one page."""

    reason: Reason | None  # why the page does not count
    date: dt.date | None


class PageStore:
    """The pages and their index. New pages go to `folder`: `pages` itself, or a batch in it."""

    def __init__(self, name: str, config: CrawlConfig, pages: Path, folder: Path) -> None:
        self._site, self._min_characters = config.site(name), config.min_characters
        self._period = config.period
        self._settings = hash_key(
            json.dumps([config.judging_params(name), __version__, PAGE_TABLES])
        )
        self._pages, self._writer = pages, PageWriter(folder)
        self.batch = batch_of(self._pages, folder)
        self.index = open_index(pages / INDEX)
        self.kept: Counter[str] = Counter()
        self.dropped: dict[str, Counter[Reason]] = defaultdict(Counter)

    def close(self) -> None:
        self._writer.close()
        for path in self._writer.paths:
            self._note_file(path, is_located=True)
        self.index.close()

    def key(self, link: str) -> int:
        """The link's key in the index."""
        return address_key(self._site.secrets.strip(link))

    def uncounted(self) -> list[Path]:
        """The files that `count_stored` must read: all, unless a refresh can use the index."""
        files = all_segments(self._pages)
        noted = dict(self.index.run("SELECT name, size FROM files"))
        has_lost = any(
            name not in files or crawled_size(files[name]) != size for name, size in noted.items()
        )
        if has_lost:  # their links are known, and would never be asked for again
            self.index.clear("known", "bookmarks")
        if has_lost or self.batch == FIRST or self.index.note("settings", self._settings) is None:
            self.index.clear(*PAGE_TABLES)
            self.index.add("settings", self._settings)
            noted = {}
        return [path for name, path in files.items() if name not in noted]

    def count_stored(self, path: Path) -> None:
        """Count and index one file from an earlier run. Call this on each file, oldest first."""
        batch = batch_of(self._pages, path.parent)
        # The first crawl's quota is not filled by later batches, but may draw on them.
        is_apart = self.batch == FIRST != batch
        is_located = True
        for marker in read_markers(path):
            self._count_marker(marker, path, is_apart)
        for page in read_pages(path, with_partial=True):
            if not page.is_whole:
                is_located = False
            elif is_apart or (batch == FIRST and page.listing not in self._site.category_of):
                self.index.add("spare", self.key(page.link), self._name(path))
                is_located = False
            else:
                self._count(page, examine(page, self._site, self._min_characters), path)
        if not is_apart:
            self._note_file(path, is_located)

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
        """Judge the page and store it, unless it repeats an article that the user has erased."""
        found = examine(page, self._site, self._min_characters)
        if self.index.is_erased(found):
            self.index.add("link", self.key(page.link))
            self._tally(page.listing, Reason.REMOVED)
            return Verdict(Reason.REMOVED, found.date)
        self._writer.write(page)
        return self._count(page, found, self._writer.paths[-1])

    def _count(self, page: Page, found: Candidate, path: Path) -> Verdict:
        batch = batch_of(self._pages, path.parent)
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
        # Only a page that was dropped can be erased for its title, as another's reprint.
        hashes = (found.text_key, found.title_key if reason else None)
        keys = {*page.address_keys(), *filter(None, hashes)}
        self.index.locate(keys, self._name(path), found.text_key)
        if batch == self.batch:
            if reason:
                logger.info("%s does not count: %s", page.url, reason)
            self._tally(page.listing, reason)
        return Verdict(reason, found.date)

    def _count_marker(self, marker: Marker, path: Path, is_apart: bool) -> None:
        """An erased page keeps its place in the first crawl's quota."""
        batch, reason = batch_of(self._pages, path.parent), self.index.add_marker(marker)
        self.index.locate(marker.keys, self._name(path), marker.text_key)
        if is_apart:
            return
        flaw = reason or Reason.REMOVED
        row = batch, marker.listing, marker.keys[0], marker.rank, marker.date, flaw, marker.text_key
        self.index.run("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if batch == self.batch == FIRST:
            self._tally(marker.listing, reason or marker.outside(self._period))

    def _tally(self, listing: str, reason: Reason | None) -> None:
        if category := self._site.category_of.get(listing):
            if reason:
                self.dropped[category][reason] += 1
            else:
                self.kept[category] += 1

    def _note_file(self, path: Path, is_located: bool) -> None:
        name = self._name(path)
        self.index.run("INSERT OR REPLACE INTO files VALUES (?, ?)", (name, crawled_size(path)))
        if is_located:
            self.index.run("INSERT OR IGNORE INTO located VALUES (?)", (name,))

    def _name(self, path: Path) -> str:
        return path.relative_to(self._pages).as_posix()
