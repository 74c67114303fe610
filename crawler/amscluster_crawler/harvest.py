"""A site's stored pages during a crawl or a refresh: what they amount to, and adding to them."""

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
from amscluster_crawler.candidate import examine
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.digest import INDEX, later_segments, segments
from amscluster_crawler.ledger import Ledger
from amscluster_crawler.period import Period
from amscluster_crawler.reasons import PASSING, Reason
from amscluster_crawler.store import Page, PageWriter, read_pages

logger = logging.getLogger(__name__)

FIRST = ""  # the first crawl, where a batch's name is asked for


class Verdict(NamedTuple):
    reason: Reason | None  # why the page does not count
    date: dt.date | None


class Harvest:
    """Writes to `folder`: the pages folder itself, or one batch's in it."""

    def __init__(self, name: str, config: CrawlConfig, pages: Path, folder: Path) -> None:
        self._site, self._min_characters = config.site(name), config.min_characters
        self._period = Period(config.since, config.until)
        self._settings = hash_key(json.dumps([config.judging_params(name), __version__]))
        self._pages, self._writer = pages, PageWriter(folder)
        self.batch = self._batch_of(folder)
        self.ledger = _open_ledger(pages / INDEX)
        self.kept: Counter[str] = Counter()
        self.dropped: dict[str, Counter[Reason]] = defaultdict(Counter)

    def close(self) -> None:
        self._writer.close()
        for path in self._writer.paths:
            self._note_file(path)
        self.ledger.close()

    def key(self, link: str) -> int:
        return address_key(self._site.secrets.strip(link))

    def uncounted(self) -> list[Path]:
        """The files for `count_stored`: all, unless a refresh can go on from the ledger."""
        files = {self._name(p): p for p in [*segments(self._pages), *later_segments(self._pages)]}
        noted = dict(self.ledger.run("SELECT name, size FROM files"))
        has_lost = any(
            name not in files or files[name].stat().st_size != size for name, size in noted.items()
        )
        if has_lost:  # their links are known, and would never be asked for again
            self.ledger.clear("known", "bookmarks")
        if has_lost or self.batch == FIRST or self.ledger.note("settings", self._settings) is None:
            self.ledger.clear("seen", "titles", "files", "pages")
            self.ledger.add("settings", self._settings)
            noted = {}
        return [path for name, path in files.items() if name not in noted]

    def count_stored(self, path: Path) -> None:
        """Take stock of one file from an earlier run; call this on each, oldest first."""
        batch = self._batch_of(path.parent)
        # The first crawl's quota is not filled by later batches, but may draw on them.
        is_apart = self.batch == FIRST != batch
        for page in read_pages(path):
            if is_apart or (batch == FIRST and page.listing not in self._site.category_of):
                self.ledger.add("spare", self.key(page.link), self._name(path))
            else:
                self._count(page, batch)
        if not is_apart:
            self._note_file(path)

    def reuse(self, link: str, listing: str, rank: int) -> Page | None:
        """The link's page, if a refresh stored it, or a listing that the config no longer has."""
        key = self.key(link)
        if name := self.ledger.note("spare", key):
            for page in read_pages(self._pages / name):
                if self.key(page.link) == key and examine(page, self._site, 1).flaw not in PASSING:
                    return replace(page, listing=listing, rank=rank)
        return None

    def add(self, page: Page) -> Verdict:
        """Store the page, and judge it."""
        self._writer.write(page)
        return self._count(page, self.batch)

    def _count(self, page: Page, batch: str) -> Verdict:
        found = examine(page, self._site, self._min_characters)
        reason = Reason(found.flaw) if found.flaw else None
        if reason not in PASSING:  # a challenge is not the page: ask again next time
            own = () if reason is Reason.OTHER_ARTICLE else (page, *page.later)
            for url in {page.link, *(each.url for each in own)}:
                self.ledger.add("link", self.key(url))
        if not reason and batch == FIRST:
            reason = self._period.excludes(found.date)
        if not reason and self.ledger.is_reprint(found):
            reason = Reason.REPRINT
        date = found.date and found.date.isoformat()
        row = batch, page.listing, self.key(page.link), page.rank, date, reason, found.text_key
        self.ledger.run("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if batch == self.batch and (category := self._site.category_of.get(page.listing)):
            if reason:
                logger.info("%s does not count: %s", page.url, reason)
                self.dropped[category][reason] += 1
            else:
                self.kept[category] += 1
        return Verdict(reason, found.date)

    def _note_file(self, path: Path) -> None:
        row = self._name(path), path.stat().st_size
        self.ledger.run("INSERT OR REPLACE INTO files VALUES (?, ?)", row)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._pages).as_posix()

    def _batch_of(self, folder: Path) -> str:
        return FIRST if folder == self._pages else folder.name


def _open_ledger(path: Path) -> Ledger:
    try:
        return Ledger(path)
    except sqlite3.OperationalError:  # the disk's fault, not the file's
        raise
    except sqlite3.DatabaseError:
        logger.warning("%s is damaged, and is made again from the pages.", path)
        path.unlink()
        return Ledger(path)
