"""What has been seen, kept in a temporary database so that memory does not grow with a crawl."""

import sqlite3

import numpy as np
from w3lib.url import canonicalize_url, url_query_cleaner

from amscluster_crawler.candidate import SKETCH_SIZE, hash_key

_MIN_SHARED_CLAUSES = 0.6
_MAX_NAMESAKES = 20  # compared with; more are a column's fixed title, or a poor title selector
_TRACKING = ["utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "spm"]


def address_key(url: str) -> int:
    """The same for a URL by http or https, with or without www., and whatever tracks the click."""
    if "?" in url or "%" in url or not url.isascii():
        url = canonicalize_url(url_query_cleaner(url, _TRACKING, remove=True, unique=False))
    return hash_key(url.partition("://")[2].removeprefix("www."))


class Ledger:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript("""
            PRAGMA journal_mode = OFF;
            CREATE TABLE seen (kind, key, note, PRIMARY KEY (kind, key)) WITHOUT ROWID;
            CREATE TABLE titles (key, sketch);
            CREATE INDEX by_title ON titles (key);
        """)

    def close(self) -> None:
        self._database.close()

    def add(self, kind: str, key: int, note: str = "") -> bool:
        """Note a key of some kind; True if it is new."""
        query = "INSERT OR IGNORE INTO seen VALUES (?, ?, ?)"
        return bool(self._database.execute(query, (kind, key, note)).rowcount)

    def note(self, kind: str, key: int) -> str | None:
        query = "SELECT note FROM seen WHERE kind = ? AND key = ?"
        row = self._database.execute(query, (kind, key)).fetchone()
        return row[0] if row else None

    def is_reprint(self, url: str, text_key: int, title_key: int | None, sketch: bytes) -> bool:
        """Whether an earlier article has this address, this text, or this title and most of it."""
        if not (self.add("article", address_key(url)) and self.add("text", text_key)):
            return True
        if title_key is None:
            return False
        query = "SELECT sketch FROM titles WHERE key = ? LIMIT ?"
        namesakes = self._database.execute(query, (title_key, _MAX_NAMESAKES)).fetchall()
        if any(_shared_share(sketch, other) >= _MIN_SHARED_CLAUSES for (other,) in namesakes):
            return True
        self._database.execute("INSERT INTO titles VALUES (?, ?)", (title_key, sketch))
        return False


def _shared_share(sketch: bytes, other: bytes) -> float:
    """The bottom-k estimate of the Jaccard index of two texts' clauses."""
    ours, theirs = (set(np.frombuffer(each, "<u4").tolist()) for each in (sketch, other))
    lowest = sorted(ours | theirs)[:SKETCH_SIZE]
    return sum(key in ours and key in theirs for key in lowest) / max(len(lowest), 1)
