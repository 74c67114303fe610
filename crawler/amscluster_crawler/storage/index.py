"""The SQLite index of the stored pages, which keeps memory and a refresh's time from growing."""

import sqlite3
from pathlib import Path

from amscluster.util.errors import InputError
from amscluster_crawler.addresses import address_key
from amscluster_crawler.articles.candidate import Candidate
from amscluster_crawler.articles.fingerprint import are_alike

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
    -- How each listing was left
    CREATE TABLE IF NOT EXISTS known (listing, key, PRIMARY KEY (listing, key)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS bookmarks (listing PRIMARY KEY, content);
    -- This run's alone
    CREATE TEMP TABLE claimed (key PRIMARY KEY) WITHOUT ROWID;
    CREATE TEMP TABLE listed (listing, key, PRIMARY KEY (listing, key)) WITHOUT ROWID;
    CREATE INDEX temp.by_key ON listed (key);
"""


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
        if not (self.add("article", address_key(found.url)) and self.add("text", found.text_key)):
            return True
        if found.title_key is None:
            return False
        query = "SELECT sketch FROM titles WHERE key = ? LIMIT ?"
        same_title = self.run(query, (found.title_key, _MAX_SAME_TITLE)).fetchall()
        if any(are_alike(found.sketch, other) for (other,) in same_title):
            return True
        self.run("INSERT INTO titles VALUES (?, ?)", (found.title_key, found.sketch))
        return False
