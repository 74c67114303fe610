"""The listings that have a specification: RSS, Atom and sitemaps."""

import io
import re
import time
from collections.abc import Iterator
from html import escape
from typing import Any

import feedparser

from amscluster.corpus.dates import parse_date
from amscluster.util.entities import unescape
from amscluster_crawler.addresses import absolute
from amscluster_crawler.listings.rows import ListingError, ListingPage, Row, as_labels

MAX_SITEMAP_BYTES = 52_428_800  # sitemaps.org's limit
SITEMAP_ROOTS = ("urlset", "sitemapindex")

_COMMENT = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|<!--.*?(?:-->|\Z)", re.S)
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f]")
# A reference, a bare &, or a < that starts no tag. CDATA is matched so that it is passed over.
_TO_ESCAPE = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:#?\w{1,32};)?"
    r"|<(?=/?(?:tags|links)[\s/>])"  # a site's own element would overwrite feedparser's list
    r"|<(?!\?|/?[A-Za-z_][\w:.-]*+(?:\s*+/?>|\s++[\w:.-]++\s*+=))",
    re.S | re.A,
)


def read_xml(text: str, root: str, url: str, encoding: str) -> ListingPage:
    """The rows of a feed or sitemap whose root element is called `root`."""
    if not re.search(rf"</(\w+:)?{root}\s*>|^<[^<>]*/>", text[-5000:]):
        raise ListingError("it is cut short")
    text = _COMMENT.sub(lambda found: found[1] or "", _CONTROL.sub("", text))
    if root == "urlset":
        return ListingPage(list(_sitemap_rows(text, "url")), is_sitemap=True)
    if root == "sitemapindex":
        return _read_index(list(_sitemap_rows(text, "sitemap")), url, encoding)
    return _read_feed(text, url)


def _sitemap_rows(text: str, tag: str) -> Iterator[Row]:
    """Each entry, read on its own: an XML parser lets one slip spoil the entries after it."""
    prefix = found[1] if (found := re.match(r"<(\w+:)", text)) else ""  # image:loc is no page
    fields = [
        re.compile(rf"<{name}(?:\s[^<>]*)?>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))")
        for name in (f"{prefix}loc", r"(?:\w+:)?publication_date", f"{prefix}lastmod")
    ]
    for entry in re.split(rf"<{prefix}{tag}(?:\s[^<>]*)?>", text)[1:]:
        link, published, changed = (
            (found[1] or unescape(found[2] or "")).strip() if found else ""
            for found in (field.search(entry) for field in fields)
        )
        yield Row(link, published=published, changed=changed)


def _read_index(maps: list[Row], url: str, encoding: str) -> ListingPage:
    maps.sort(key=lambda row: row.changed, reverse=True)
    # A sitemap may change again on the latest day, under the same date.
    versions = {
        absolute(url, row.url, encoding) or "": row.changed
        for row in maps
        if "T" in row.changed or "" < row.changed < maps[0].changed[:10]
    }
    return ListingPage([], [row.url for row in maps], is_sitemap=True, versions=versions)


def _read_feed(text: str, url: str) -> ListingPage:
    # Left to itself, feedparser reads the &copy in a link as ©, and a<b as a tag.
    text = _TO_ESCAPE.sub(lambda found: found[1] or escape(unescape(found[0])), text)
    try:
        feed = feedparser.parse(
            io.BytesIO(text.encode()),  # it would take a string for an address to fetch
            response_headers={"content-location": url, "content-type": "text/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,  # in the entries' HTML
        )
    except (TypeError, LookupError, ValueError):  # from its handlers, on badly nested elements
        raise ListingError("it is a damaged feed") from None
    rows = []
    for entry in map(dict, feed.entries):
        names = (tag.get(key) for tag in entry.get("tags", ()) for key in ("term", "label"))
        published, changed = _date(entry, "published"), _date(entry, "updated")
        if not feed.version.startswith("atom"):  # feedparser calls RSS 1.0's dc:date "updated"
            published = published or changed
        labels = as_labels(filter(None, names))
        rows.append(Row(_link(entry), labels, published=published, changed=changed))
    following = [each for each in feed.feed.get("links", ()) if each["rel"] == "next"]
    return ListingPage(rows, [each.get("href", "") for each in following[:1]])


def _link(entry: dict[str, Any]) -> str:
    """The entry's first link to a web page, or else its id if that is an address."""
    links = entry.get("links", ())
    pages = (e.get("href") for e in links if e["rel"] == "alternate" and "html" in e["type"])
    own_id = entry["id"] if entry.get("id", "").startswith("http") else ""
    return next(filter(None, pages), None) or entry.get("link") or own_id


def _date(entry: dict[str, Any], name: str) -> str:
    """A date as `parse_date` reads it. feedparser takes Chinese times without a zone for UTC."""
    written, parsed = entry.get(name, ""), entry.get(f"{name}_parsed")
    if isinstance(parsed, time.struct_time) and not parse_date(written):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", parsed)
    return written
