"""A link's whole address, and the key by which two addresses are one article's."""

import hashlib
import re
from functools import lru_cache
from urllib.parse import quote, urljoin

from w3lib.url import canonicalize_url, safe_url_string, url_query_cleaner

from amscluster.util.urls import without_credentials
from amscluster_crawler.site import host_of

TRACKING = ["utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "spm"]
_MAX_URL_LENGTH = 2000
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_PLAIN_URL = re.compile(r"[\w:/?=&.,-]+", re.ASCII)


def absolute(base: str, link: str, encoding: str = "utf-8") -> str | None:
    """The link as a whole http or https address, or None if it cannot be one.

    As in a browser, the query is sent in `encoding`, that of its page, and the path in UTF-8.
    """
    try:
        url = urljoin(base, link.strip()).partition("#")[0]
        if not _PLAIN_URL.fullmatch(url):  # escaping is slow, and seldom needed
            url = safe_url_string(without_credentials(_with_query_in(encoding, url)))
    except ValueError:
        return None
    return url if host_of(url) and len(url) <= _MAX_URL_LENGTH else None


def _with_query_in(encoding: str, url: str) -> str:
    if encoding.startswith("utf"):  # a page in UTF-16 sends UTF-8 too
        return url
    address, mark, query = url.partition("?")
    query = _NOT_ASCII.sub(lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
    return address + mark + query


def hash_key(text: str) -> int:
    """A 64-bit hash of the text, signed so that SQLite can store it."""
    digest = hashlib.blake2b(text.encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@lru_cache(maxsize=256)  # storing one page asks for its key several times
def address_key(url: str) -> int:
    """A hash of a URL that ignores its scheme, a leading www. and its tracking parameters."""
    if "?" in url or "%" in url or not url.isascii():
        url = canonicalize_url(url_query_cleaner(url, TRACKING, remove=True, unique=False))
    return hash_key(url.partition("://")[2].removeprefix("www."))
