"""The rows of a listing in HTML, and its links to later pages."""

import re
from collections.abc import Iterator
from typing import Any

from cssselect import SelectorError
from parsel import Selector, SelectorList

from amscluster_crawler.addresses import absolute
from amscluster_crawler.listings.rows import ListingError, ListingPage, Row, as_labels
from amscluster_crawler.site import Listing

_NEXT_TEXT = re.compile(
    r"\W*(下一?[页頁]|[后後]一?[页頁]|next( page)?|older( \w+)?)\W*|[>›»]", re.I
)
_SIDEBAR_NAME = re.compile(
    r"(?:^|\s)(?:side|hot|rank|recommend|related|popular|trending|foot|nav)|right[-_]?(?:bar|col)",
    re.I,
)
_QUOTED_PATH = re.compile(r"""["']((?:https?:|\\?/)[^"'\s<>]+)["']""")


def read_html(text: str, url: str, listing: Listing, encoding: str) -> tuple[ListingPage, str]:
    """The page's rows and further pages, and the address that its links are relative to."""
    html = Selector(text=text or "<html/>", type="html")
    base = absolute(url, html.css("base::attr(href)").get(""), encoding) or url
    try:
        page = ListingPage(_html_rows(html, listing), _next_links(html, listing))
    except SelectorError as error:
        raise ListingError(f"rows, link, label_from or next is not CSS ({error})") from None
    page.pager = {} if page.next_urls or listing.next else _pager(html, base, encoding)
    return page, base


def _select(parent: Selector, css: str) -> SelectorList[Selector]:
    """The elements that match, even if the selector asks for ::text or ::attr(href)."""
    return parent.css(re.sub(r"::(text|attr\(href\))", "", css))


def _html_rows(html: Selector, listing: Listing) -> list[Row]:
    if not (listing.rows or listing.link):
        return [*_unguided_rows(html), *_script_rows(html)]
    if listing.label and not (listing.rows and listing.label_from):
        raise ListingError("its label needs the settings rows and label_from")
    elements = _select(html, listing.rows) if listing.rows else [html]
    if not elements:
        raise ListingError(f"rows ({listing.rows}) matches nothing")
    rows: list[Row] = []
    for element in elements:
        labels: tuple[str, ...] = ()
        if listing.label and listing.label_from:
            labels = as_labels(_select(element, listing.label_from).xpath("string()").getall())
        links = _select(element, listing.link or "a").xpath("descendant-or-self::a/@href").getall()
        rows += [Row(link, labels) for link in links]
    if not rows:
        raise ListingError(f"link ({listing.link or 'a'}) matches no link")
    return rows


def _unguided_rows(html: Selector) -> Iterator[Row]:
    """Links outside menus and footers, marked where they may be in a sidebar or the masthead."""
    stack = [(html.root, False, False)]
    while stack:
        element, aside, in_content = stack.pop()
        if element.tag in ("nav", "aside", "footer"):
            continue
        if element.tag == "a":
            yield Row(element.get("href", ""), aside=aside)
        elif element.tag not in ("html", "body"):
            names = f"{element.get('class', '')} {element.get('id', '')}"
            is_masthead = element.tag == "header" and not in_content
            aside = aside or is_masthead or bool(_SIDEBAR_NAME.search(names))
            in_content = in_content or element.tag in ("article", "li", "main")
        stack += [(child, aside, in_content) for child in element.iterchildren("*", reversed=True)]


def _script_rows(html: Selector) -> Iterator[Row]:
    for script in html.css("script::text").getall():
        for link in _QUOTED_PATH.findall(script):
            yield Row(link.replace("\\/", "/").replace("\\u0026", "&"), aside=True)


def _next_links(html: Selector, listing: Listing) -> list[str]:
    if listing.next:
        return _select(html, listing.next).xpath("descendant-or-self::*/@href").getall()[:1]
    links = html.css("a[rel~=next], link[rel~=next]").xpath("@href").getall()
    anchors = [(_text(each).strip(), each) for each in html.root.iter("a")]
    # Words before arrows: » may well lead to the last page.
    worded = sorted(
        (len(text) == 1, text == "»", anchor.get("href", ""))
        for text, anchor in anchors
        if len(text) < 30 and _NEXT_TEXT.fullmatch(text)
    )
    links += [link for *_, link in worded]
    return _first_real(links) or _first_real(html.css("a.next, .next > a").xpath("@href").getall())


def _first_real(links: list[str]) -> list[str]:
    return [link for link in links if not re.match(r"\s*(#|javascript:|$)", link, re.I)][:1]


def _text(element: Any) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""


def _pager(html: Selector, url: str, encoding: str) -> dict[int, str]:
    """The links whose text is a bare page number, by that number."""
    # Only addresses that begin like this page's: a calendar has numbered links too.
    stem = re.sub(r"(\W*index)?[\W_]*\d*/?(\.\w+)?$", "", url.partition("?")[0])
    anchors = html.root.xpath("//a[number(.) > 1 and number(.) < 100000]")
    links = (
        (each.xpath("number(.)"), absolute(url, each.get("href", ""), encoding)) for each in anchors
    )
    return {int(number): link for number, link in links if link and link.startswith(stem)}
