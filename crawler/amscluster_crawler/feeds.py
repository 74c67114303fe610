"""The listings that have a specification: RSS, Atom and sitemaps."""

import io
import re
from collections.abc import Iterator

from lxml import etree
from parsel import Selector

from amscluster_crawler.addresses import absolute
from amscluster_crawler.rows import ListingError, ListingPage, Row, as_labels

MAX_SITEMAP_BYTES = 52_428_800  # sitemaps.org's limit
SITEMAP_ROOTS = ("urlset", "sitemapindex")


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
    entries = etree.iterparse(
        io.BytesIO(text.encode()), tag=f"{{*}}{tag}", recover=True, resolve_entities=False
    )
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
    xml = Selector(text=text, type="xml")
    xml.remove_namespaces()
    rows = []
    for item in xml.xpath("//item | //entry"):
        links = _links(item, "link[not(@rel) or @rel='alternate']", url)
        links += _links(item, "guid[not(@isPermaLink='false')]", url)
        labels = as_labels(item.xpath("category/text() | category/@term").getall())
        published = item.xpath("normalize-space(pubDate | published | date)").get("")
        changed = item.xpath("normalize-space(updated)").get("")
        rows.append(Row(next(iter(links), ""), labels, published=published, changed=changed))
    return ListingPage(rows, _links(xml, "(. | channel)/link[@rel='next']", url)[:1])


def _links(parent: Selector, path: str, url: str) -> list[str]:
    """Each resolved against every xml:base around it."""
    links = []
    for element in parent.xpath(path):
        base = url
        for step in element.xpath("ancestor-or-self::*/@base").getall():
            base = absolute(base, step) or base
        if link := element.attrib.get("href") or element.xpath("normalize-space()").get(""):
            links.append(absolute(base, link) or "")
    return links
