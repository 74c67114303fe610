"""Reading a listing page of any kind: HTML, a feed, a sitemap, JSON, JSONP or an inline script."""

import gzip
import io
import re
import zlib

from amscluster.corpus.decode import choose_codec, decode
from amscluster_crawler.addresses import absolute
from amscluster_crawler.listings.feeds import MAX_SITEMAP_BYTES, SITEMAP_ROOTS, read_xml
from amscluster_crawler.listings.from_html import read_html
from amscluster_crawler.listings.from_json import json_rows, script_value
from amscluster_crawler.listings.rows import ListingError, ListingPage, Row
from amscluster_crawler.site import Listing

_URL_LINE = re.compile(r"https?://\S+[ \t]*(?:[\r\n]|\Z)")
_XML_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex|html)[\s>]")
# JSON, bare or behind a callback or an assignment.
_DATA_START = re.compile(r"(?=[\[{])|[^<]*?[(=]\s*(?=[\[{])")


def read_listing(body: bytes, url: str, listing: Listing, max_bytes: int) -> ListingPage:
    """Every http or https link that the page lists, made absolute."""
    if body.startswith(b"\x1f\x8b"):
        body = _gunzip(body, max(max_bytes, MAX_SITEMAP_BYTES))
    encoding = choose_codec(body)
    text = decode(body, encoding).strip()
    root = _XML_ROOT.search(text, 0, 2000) if text.startswith("<") else None
    is_text_sitemap = _URL_LINE.match(text)
    if len(body) > max_bytes and not (is_text_sitemap or (root and root[1] in SITEMAP_ROOTS)):
        raise ListingError("it is over crawl.max_page_mb")
    if is_text_sitemap:
        lines = filter(_URL_LINE.match, map(str.strip, text.splitlines()))
        page = ListingPage(list(map(Row, lines)), is_sitemap=True)
    elif listing.variable:
        page = ListingPage(json_rows(script_value(text, listing.variable), listing))
    elif root and root[1] != "html":
        page = read_xml(text[root.start() :], root[1], url, encoding)
    elif start := _DATA_START.match(text, 0, 500):
        page = ListingPage(json_rows(text[start.end() :], listing))
    else:
        page, url = read_html(text, url, listing, encoding)
    template = listing.link_template or "{}"
    links = (
        (absolute(url, template.replace("{}", row.url.strip()), encoding), row)
        for row in page.rows
        if row.url.strip()
    )
    page.rows = [row._replace(url=link) for link, row in links if link]
    page.next_urls = [link for each in page.next_urls if (link := absolute(url, each, encoding))]
    return page


def _gunzip(body: bytes, max_bytes: int) -> bytes:
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise ListingError("it is a damaged gzip file") from None
    if len(body) > max_bytes:
        raise ListingError("unpacked, it is over the 50 MB that a sitemap may have")
    return body
