"""The listings that have a specification: RSS, Atom and sitemaps."""

import io
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from amscluster_crawler.addresses import absolute
from amscluster_crawler.listings.rows import ListingError, ListingPage, Row, as_labels

MAX_SITEMAP_BYTES = 52_428_800  # sitemaps.org's limit
SITEMAP_ROOTS = ("urlset", "sitemapindex")
_FORGIVING = {"recover": True, "resolve_entities": False}


def read_xml(text: str, root: str, url: str) -> ListingPage:
    # A bare & in a link is a common slip, and the forgiving parser would cut the link there.
    text = re.sub(
        r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", lambda m: m[1] or "&amp;", text, flags=re.S
    )
    if not re.search(rf"</(\w+:)?{root}\s*>|^<[^<>]*/>", text[-5000:]):
        raise ListingError("it is cut short")
    if root == "urlset":
        return ListingPage(list(_sitemap_rows(text, "url")), is_sitemap=True)
    if root == "sitemapindex":
        return _read_index(list(_sitemap_rows(text, "sitemap")), url)
    return _read_feed(text, url)


def _sitemap_rows(text: str, tag: str) -> Iterator[Row]:
    """Streamed, since the whole tree of a full sitemap takes ten times its size."""
    entries = etree.iterparse(io.BytesIO(text.encode()), tag=f"{{*}}{tag}", **_FORGIVING)
    for _, entry in entries:
        published = entry.findtext("{*}news/{*}publication_date", "").strip()
        changed = entry.findtext("{*}lastmod", "").strip()
        yield Row(entry.findtext("{*}loc", ""), published=published, changed=changed)
        entry.clear()


def _read_index(maps: list[Row], url: str) -> ListingPage:
    maps.sort(key=lambda row: row.changed, reverse=True)
    # A sitemap may change again on the latest day, under the same date.
    versions = {
        absolute(url, row.url) or "": row.changed
        for row in maps
        if "T" in row.changed or "" < row.changed < maps[0].changed[:10]
    }
    return ListingPage([], [row.url for row in maps], is_sitemap=True, versions=versions)


def _read_feed(text: str, url: str) -> ListingPage:
    feed = etree.fromstring(text.encode(), etree.XMLParser(**_FORGIVING))
    rows = []
    for item in feed.iter("{*}item", "{*}entry"):
        links = [e for e in item.iterfind("{*}link") if e.get("rel") in (None, "alternate")]
        links += [e for e in item.iterfind("{*}guid") if e.get("isPermaLink") != "false"]
        link = next(filter(None, (_link(each, url) for each in links)), "")
        labels = as_labels(each.get("term") or _text(each) for each in item.iterfind("{*}category"))
        published = next(map(_text, item.iterchildren("{*}pubDate", "{*}published", "{*}date")), "")
        changed = item.findtext("{*}updated", "").strip()
        rows.append(Row(link, labels, published=published, changed=changed))
    own = [*feed.iterfind("{*}link"), *feed.iterfind("{*}channel/{*}link")]
    return ListingPage(rows, [_link(e, url) for e in own if e.get("rel") == "next"][:1])


def _link(element: Any, base: str) -> str:
    """Resolved against every xml:base around it. lxml's own `base` skips any that is not ASCII."""
    for step in element.xpath("ancestor-or-self::*/@xml:base"):
        base = absolute(base, step) or base
    link = element.get("href") or _text(element)
    return (absolute(base, link) or "") if link else ""


def _text(element: Any) -> str:
    return str(element.xpath("normalize-space()"))
