"""An article's links to its own other pages, told apart from links to other articles.

A link counts if it reads as a page's and adds a number to the address, or reads "next page" and
leads to the same title.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import turbohtml

from amscluster_crawler.addresses import TRACKING, absolute

_PAGE_PARAMETER = re.compile(r"(cur(rent)?_?)?(page|pg)_?(no|num(ber)?|index|d)?|pn|p", re.I)
_ENDING = re.compile(r"(/index)?(\.[a-z]\w{1,4})?/?$")
_MARKER = r"(?:\.[a-z]\w{1,4})?(?:/index)?[-_/,.~](?:(?:page|pg|p)[-_/]?)?(\d{1,2})"
_FIRST_MARKER = re.compile(r"[-_/,.~](?:(?:page|pg|p)[-_/]?)?(0?[01])$")
_NUMBER = re.compile(r"\W*(?:第|page)?\s*(\d{1,2})\s*[页頁]?\W*", re.I)
_NEXT_PAGE = re.compile(r"\W*(下一?[页頁]|[后後]一?[页頁]|next\s+page)\W*", re.I)
_ONWARD = re.compile(r"\W*(next|continued?( reading)?|继续阅读)\W*|[>›»→]{1,2}", re.I)
_BACK = re.compile(r"\W*(上一?[页頁]|前一?[页頁]|首[页頁]|prev(ious)?( page)?|first)\W*", re.I)
# TRS, which many Chinese sites publish with, writes its pager from (count, index, name, suffix).
_SCRIPTED = re.compile(
    r"""createPageHTML\(\s*["']?(\d+)\W+(\d+)\W*?["']([\w-]+)["']\W+(\w+)["']""",
)
# A page with none of these need not be parsed. Each starts at a rare character, to skip to.
_HINTS = [
    re.compile(pattern)
    for pattern in (
        r"页(?<=[一上下前后\d\s].)",
        r"頁(?<=[一上下前後\d\s].)",
        r"续(?<=继续)阅读",
        r"x(?<=[Nn]ex)t",
        r"X(?<=NEX)T",
        r"P(?:rev|ageHTML)",
        r"Continue",
        r">[\s\[【(Ppage]*+[\d>›»→&][\da-z>›»→&;]{0,12}[\s\]】)]*</",
    )
]
_MAY_BE_LABEL = re.compile(r"\W*(?:[\d第上下前后後首继]|page|next|prev|cont|first|$)", re.I)


class Label(IntEnum):
    """What a link calls itself, the surest first."""

    NUMBER = 0
    NEXT_PAGE = 1
    ONWARD = 2  # "next" or an arrow, which may as well mean the next article
    BACK = 3


class Link(NamedTuple):
    """A link in an article's pager."""

    label: Label
    number: int  # that it shows, or 0
    url: str


class Next(NamedTuple):
    """The address of an article's next page, and how far it can be trusted."""

    url: str
    is_sure: bool  # its address is the first page's with a number added
    is_past_the_end: bool = False  # the pager shows numbers, and not this page's


def pager_links(html: str, url: str, encoding: str = "utf-8") -> list[Link]:
    """The links on a page that read as page numbers, "next" or "previous", the surest first."""
    if not any(hint.search(html) for hint in _HINTS):
        return []
    document = turbohtml.parse(html)
    if (base := document.select_one("base[href]")) is not None:
        url = absolute(url, base.attr("href") or "", encoding) or url
    found = list(_scripted(html))
    for element in document.select("a[href], link[rel~=next], option[value]"):
        if not _MAY_BE_LABEL.match(text := element.text) or len(text := text.strip()) > 40:
            continue
        target = element.attr("href") or element.attr("value") or ""
        text = text or element.attr("title") or element.attr("aria-label") or ""
        if not text and (picture := element.select_one("img")) is not None:
            text = picture.attr("alt") or ""
        if number := _NUMBER.fullmatch(text):
            if not target.isdigit() or element.tag == "a":
                found.append(Link(Label.NUMBER, int(number[1]), target))
        elif _NEXT_PAGE.fullmatch(text):
            found.append(Link(Label.NEXT_PAGE, 0, target))
        elif _ONWARD.fullmatch(text) or (not text and "next" in element.serialize()[:300]):
            found.append(Link(Label.ONWARD, 0, target))
        elif _BACK.fullmatch(text):
            found.append(Link(Label.BACK, 0, target))
    links = (
        (link, absolute(url, link.url, encoding)) for link in sorted(found) if link.url[:1] != "#"
    )
    return [link._replace(url=whole) for link, whole in links if whole]


def _scripted(html: str) -> Iterator[Link]:
    for count, index, name, suffix in _SCRIPTED.findall(html):
        if (following := int(index) + 1) < int(count):
            yield Link(Label.NUMBER, following + 1, f"{name}_{following}.{suffix}")


def first_page(url: str, links: list[Link]) -> str | None:
    """The address of the article's first page, if `url` is one of its later pages."""
    for link in links:
        if link.label is Label.BACK or link.number == 1:
            number, is_sure = _place(link.url, url)
            if is_sure and (number > 1 or any(each.number == 1 for each in links)):
                return link.url
    return None


def next_page(read: list[str], links: list[Link]) -> Next | None:
    """The page after those `read`, from the links on the last of them."""
    first, wanted = read[0], len(read) + 1
    has_numbers = any(link.number and _place(first, link.url)[0] for link in links)
    links = [link for link in links if link.url not in read and link.label is not Label.BACK]
    onward = [link for link in links if link.number in (0, wanted)]
    current = _place(first, read[-1])[0] if len(read) > 1 else 0
    for link in onward:
        number, is_sure = _place(first, link.url)
        # Sites count from 0 or from 1.
        follows = number == current + 1 if current else number in (1, 2) and len(read) == 1
        if follows and (is_sure or link.label is not Label.ONWARD):
            return Next(link.url, is_sure, wanted > 2 and has_numbers and not link.number)
    if current:  # once the pages' form is known, any other address is another article's
        return None
    worded = [link.url for link in onward if link.label is Label.NEXT_PAGE]
    return Next(worded[0], is_sure=False) if worded else None


def _place(first: str, url: str) -> tuple[int, bool]:
    """The number by which `url` is a page of `first`, or 0; and whether only a page could be."""
    ours, theirs = urlsplit(first), urlsplit(url)
    if ours.netloc.removeprefix("www.") != theirs.netloc.removeprefix("www."):
        return 0, False
    (own, own_name, own_number), (other, name, number) = map(_query, (ours.query, theirs.query))
    if not other <= own:
        return 0, False
    if ours.path == theirs.path:
        if number <= own_number or own_number > 1:
            return 0, False
        return number, own == other and not (own_name == name == "p")  # p may be an article's id
    stem, path = _ENDING.sub("", ours.path), _ENDING.sub("", theirs.path)
    if found := re.fullmatch(re.escape(stem) + _MARKER, path):
        return int(found[1]), True
    if own_marker := _FIRST_MARKER.search(stem):
        found = re.fullmatch(re.escape(stem[: own_marker.start()]) + _MARKER, path)
        if found and int(found[1]) > int(own_marker[1]):
            return int(found[1]), False
    return 0, False


def _query(query: str) -> tuple[set[tuple[str, str]], str, int]:
    """The parameters that name the article, and the name and value of the page's number."""
    # Latin-1 keeps values apart, whatever their real encoding is.
    pairs = {pair for pair in parse_qsl(query, encoding="latin-1") if pair[0] not in TRACKING}
    for name, value in sorted(pairs, key=lambda pair: -len(pair[0])):
        if _PAGE_PARAMETER.fullmatch(name) and value.isdecimal() and len(value) < 3:
            return pairs - {(name, value)}, name, int(value)
    return pairs, "", 0
