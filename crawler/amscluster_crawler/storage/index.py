"""The SQLite index of the stored pages, which keeps memory and a refresh's time from growing."""

import logging
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from amscluster.util.errors import InputError
from amscluster_crawler.addresses import address_key
from amscluster_crawler.articles.candidate import Candidate
from amscluster_crawler.articles.fingerprint import are_alike
from amscluster_crawler.reasons import Reason
from amscluster_crawler.storage.warc import Marker

logger = logging.getLogger(__name__)

FORMAT = 1
_MAX_SAME_TITLE = 20  # compared with; more are a column's fixed title, or a poor title selector

_TABLES = f"""
    PRAGMA user_version = {FORMAT};
    -- What the stored pages come to
    CREATE TABLE IF NOT EXISTS seen (kind, key, note, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS titles (key, sketch);
    CREATE INDEX IF NOT EXISTS by_title ON titles (key);
    CREATE TABLE IF NOT EXISTS files (name PRIMARY KEY, size);
    CREATE TABLE IF NOT EXISTS pages (batch, listing, key, rank, date, flaw, text_key);
    CREATE INDEX IF NOT EXISTS by_batch ON pages (batch, listing, date);
    CREATE TABLE IF NOT EXISTS erased_titles (key, sketch, PRIMARY KEY (key, sketch));
    -- The files in which to look for a page by the key of an address, a text or a title
    CREATE TABLE IF NOT EXISTS locations (key, file, text_key, PRIMARY KEY (key, file, text_key))
        WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS located (name PRIMARY KEY);
    -- How each listing was left
    CREATE TABLE IF NOT EXISTS known (listing, key, PRIMARY KEY (listing, key)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS bookmarks (listing PRIMARY KEY, content);
    -- This run's alone
    CREATE TEMP TABLE claimed (key PRIMARY KEY) WITHOUT ROWID;
    CREATE TEMP TABLE listed (listing, key, PRIMARY KEY (listing, key)) WITHOUT ROWID;
    CREATE INDEX temp.by_key ON listed (key);
"""
# The tables that are made again by counting the stored pages.
PAGE_TABLES = ("seen", "titles", "erased_titles", "files", "pages", "locations", "located")


class Judgement(NamedTuple):
    """What a crawl made of a stored page."""

    flaw: str | None
    date: str | None
    text_key: int


class PageIndex:
    """The hashes of the links and texts that have been seen. With no path, it is temporary.

    All that a run adds is one transaction, so a kill leaves the index as it was before.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.database = sqlite3.connect(path or "")
        self.run = self.database.execute
        try:
            if (version := self.run("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise InputError(f"{path} has format {version}. Upgrade amscluster, or delete it.")
            self.database.executescript(_TABLES)
        except (sqlite3.DatabaseError, InputError):
            self.database.close()
            raise

    def close(self) -> None:
        self.database.commit()
        self.database.close()

    def clear(self, *tables: str) -> None:
        for table in tables:
            self.run(f"DELETE FROM {table}")

    def add(self, kind: str, key: int, note: str = "") -> bool:
        """Note a key of some kind; True if it is new."""
        query = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?)"
        return bool(self.run(query, (kind, key, note)).rowcount)

    def note(self, kind: str, key: int) -> str | None:
        """The note that was added with a key, or None if the key is unknown."""
        row = self.run("SELECT note FROM seen WHERE kind = ? AND key = ?", (kind, key)).fetchone()
        return row[0] if row else None

    def claim(self, key: int) -> bool:
        """Reserve a link that is not stored. Only the first category to ask gets True."""
        query = "INSERT OR IGNORE INTO claimed VALUES (?)"
        return self.note("link", key) is None and bool(self.run(query, (key,)).rowcount)

    def add_listed(self, listing: str, key: int) -> bool:
        """Note a link that a listing has shown in this run; True the first time."""
        return bool(self.run("INSERT OR IGNORE INTO listed VALUES (?, ?)", (listing, key)).rowcount)

    def listings_of(self, key: int) -> list[str]:
        """The listings that have shown a link in this run."""
        return [row[0] for row in self.run("SELECT listing FROM listed WHERE key = ?", (key,))]

    def is_reprint(self, found: Candidate) -> bool:
        """Whether an earlier article has this address, this text, or this title and most of it."""
        return self._repeats(address_key(found.url), found.text_key, found.title_key, found.sketch)

    def add_marker(self, marker: Marker) -> Reason | None:
        """Note an erased page, and return why it has no place in the quota, if it has none."""
        for key in marker.keys:
            self.add("link", key)
            self.add("erased", key)
        if marker.flaw:
            return Reason(marker.flaw)
        sketch = bytes.fromhex(marker.sketch)
        self.add("erased", marker.text_key)
        if marker.title_key is not None:
            self.run(
                "INSERT OR IGNORE INTO erased_titles VALUES (?, ?)", (marker.title_key, sketch)
            )
        is_repeat = self._repeats(marker.keys[1], marker.text_key, marker.title_key, sketch)
        return Reason.REPRINT if is_repeat else None

    def mark_erased(self, batch: str, markers: Iterable[Marker]) -> None:
        """Bring the index up to date with pages that have just been erased from one batch."""
        links = set()
        for marker in markers:
            self.add_marker(marker)
            links.add(marker.keys[0])
        rows = self.run("SELECT rowid, key FROM pages WHERE batch = ? AND flaw IS NULL", (batch,))
        changes = [(Reason.REMOVED, row) for row, key in rows if key in links]
        self.database.executemany("UPDATE pages SET flaw = ? WHERE rowid = ?", changes)

    def is_erased(self, found: Candidate) -> bool:
        """Whether a page is an erased article, or a reprint of one."""
        keys = (address_key(found.url), found.text_key)
        if any(self.note("erased", key) is not None for key in keys):
            return True
        return self._has_alike("erased_titles", found.title_key, found.sketch)

    def judgements(self, batch: str) -> dict[int, Judgement]:
        """The judgement of each link in a batch. Of a link stored twice, the usable one wins."""
        query = "SELECT key, flaw, date, text_key FROM pages WHERE batch = ? ORDER BY flaw IS NULL"
        return {key: Judgement(*rest) for key, *rest in self.run(query, (batch,))}

    def locate(self, keys: Iterable[int], file: str, text_key: int) -> None:
        """Note the file of a page that has these keys."""
        query = "INSERT OR IGNORE INTO locations VALUES (?, ?, ?)"
        self.database.executemany(query, ((key, file, text_key) for key in keys))

    def files_with(self, keys: Iterable[int]) -> set[str]:
        """The files that have a page with one of these keys, or with the text of such a page."""
        query = "SELECT file, text_key FROM locations WHERE key = ?"
        found = {row for key in keys for row in self.run(query, (key,))}
        found |= {row for _, text_key in found for row in self.run(query, (text_key,))}
        return {file for file, _ in found}

    def located_sizes(self) -> dict[str, int]:
        """The files whose pages `files_with` knows completely, each with its size at that time."""
        return dict(self.run("SELECT name, size FROM files JOIN located USING (name)"))

    def _repeats(self, url_key: int, text_key: int, title_key: int | None, sketch: bytes) -> bool:
        if not (self.add("article", url_key) and self.add("text", text_key)):
            return True
        if self._has_alike("titles", title_key, sketch):
            return True
        if title_key is not None:
            self.run("INSERT INTO titles VALUES (?, ?)", (title_key, sketch))
        return False

    def _has_alike(self, table: str, title_key: int | None, sketch: bytes) -> bool:
        query = f"SELECT sketch FROM {table} WHERE key = ? LIMIT ?"
        same_title = self.run(query, (title_key, _MAX_SAME_TITLE)).fetchall()
        return any(are_alike(sketch, other) for (other,) in same_title)


def open_index(path: Path | None) -> PageIndex:
    """The index at `path`, or an empty one in its place if it is damaged."""
    try:
        return PageIndex(path)
    except sqlite3.OperationalError:  # the disk's fault, not the file's
        raise
    except sqlite3.DatabaseError:
        assert path
        logger.warning("%s is damaged, and is made again from the pages.", path)
        path.unlink()
        return PageIndex(path)
