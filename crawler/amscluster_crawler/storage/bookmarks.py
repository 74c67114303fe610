"""How a listing was left, so that a refresh can tell its new articles from its old ones."""

import datetime as dt
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

from amscluster_crawler.addresses import hash_key
from amscluster_crawler.storage.folder import FIRST
from amscluster_crawler.storage.index import PageIndex

DEEPEST_LINKS = 10


@dataclass
class Bookmark:
    """How far a listing was read. Beside it, the index has every link that the listing showed."""

    # The deepest links that were read: below them lie articles from before the first crawl.
    deepest: list[int] = field(default_factory=list)
    is_whole: bool = False  # the listing was read to its end, so it has no such articles
    top: int | None = None  # a digest of its first page's links
    pending: dict[str, float] = field(default_factory=dict)  # links to try again, and since when

    @property
    def is_blank(self) -> bool:
        return not (self.deepest or self.is_whole)


def deepest_links(keys: Sequence[int]) -> list[int]:
    """The last few links read. They come from the lower half, which holds no pinned items."""
    return list(keys[len(keys) // 2 :][-DEEPEST_LINKS:])


def first_page_digest(keys: Iterable[int]) -> int:
    return hash_key(str(sorted(keys)))


def has_bookmark(index: PageIndex, listing: str) -> bool:
    return bool(index.run("SELECT 1 FROM bookmarks WHERE listing = ?", (listing,)).fetchone())


def read_bookmark(index: PageIndex, listing: str) -> Bookmark:
    """The listing's bookmark, or one worked out from the first crawl's pages if it has none."""
    query = "SELECT content FROM bookmarks WHERE listing = ?"
    if row := index.run(query, (listing,)).fetchone():
        stored = json.loads(row[0])
        return Bookmark(stored.pop("frontier"), **stored)
    query = "SELECT key FROM pages WHERE batch = ? AND listing = ? GROUP BY key ORDER BY max(rank)"
    keys = [key for (key,) in index.run(query, (FIRST, listing))]
    add_known(index, listing, keys)
    return Bookmark(deepest_links(keys))


def write_bookmark(
    index: PageIndex, listing: str, bookmark: Bookmark, unjudged: Iterable[int] = ()
) -> None:
    """Store the bookmark, and mark this run's links as known, except for the `unjudged`."""
    query = "DELETE FROM listed WHERE listing = ? AND key = ?"
    index.database.executemany(query, ((listing, key) for key in unjudged))
    index.run("INSERT OR IGNORE INTO known SELECT * FROM listed WHERE listing = ?", (listing,))
    stored = asdict(bookmark)
    stored["frontier"] = stored.pop("deepest")  # its name in the index's format 1
    row = listing, json.dumps(stored)
    index.run("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", row)


def add_known(index: PageIndex, listing: str, keys: Iterable[int]) -> None:
    query = "INSERT OR IGNORE INTO known VALUES (?, ?)"
    index.database.executemany(query, ((listing, key) for key in keys))


def is_known(index: PageIndex, listing: str, key: int) -> bool:
    query = "SELECT 1 FROM known WHERE listing = ? AND key = ?"
    return bool(index.run(query, (listing, key)).fetchone())


def crawled_days(index: PageIndex, listings: Iterable[str]) -> list[dt.date]:
    """The earliest and the latest date among the first crawl's pages of each listing."""
    # One aggregate at a time, which the index answers without a scan.
    query = "SELECT {}(date) FROM pages WHERE batch = ? AND listing = ?"
    days = (
        index.run(query.format(end), (FIRST, listing)).fetchone()[0]
        for listing in listings
        for end in ("min", "max")
    )
    return [dt.date.fromisoformat(day) for day in days if day]
