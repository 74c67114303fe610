"""Extracting an article's title, text and date from its page."""

import datetime
from dataclasses import dataclass

import turbohtml
from turbohtml import Document, Element

from amscluster.corpus.dates import parse_date
from amscluster.corpus.pages.body import body_lines, is_stray
from amscluster.corpus.pages.metadata import (
    description,
    find_date,
    find_time,
    find_title,
    title_above,
)
from amscluster.corpus.pages.text import PageText, read_text
from amscluster.util.errors import InputError


@dataclass(frozen=True)
class Selectors:
    """A site's CSS selectors; `remove` names what to drop from the body."""

    body: str | None = None
    title: str | None = None
    date: str | None = None
    remove: tuple[str, ...] = ()


@dataclass(frozen=True)
class Article:
    """What was extracted from one page."""

    title: str | None
    text: str
    date: datetime.date | None
    missed: tuple[str, ...] = ()  # of "body", "title" and "date": selectors that matched nothing
    time_of_day: datetime.time | None = None


def extract_article(
    html: str, url: str | None = None, selectors: Selectors | None = None
) -> Article:
    """The article on a page. Each part comes from the site's selector, or else general rules."""
    selectors = selectors or Selectors()
    document = turbohtml.parse(html)
    given = {"body": selectors.body, "title": selectors.title, "date": selectors.date}
    found = {part: _select(document, css) for part, css in given.items() if css}
    missed = tuple(part for part, elements in found.items() if not elements)
    title = next(filter(None, map(_value, found.get("title", []))), None)
    stamps = (parse_date(_value(element), local=True) for element in found.get("date", []))
    date = next(filter(None, stamps), None)
    text = _selected_text(found["body"], selectors.remove) if found.get("body") else None
    if text is not None and title and date:
        return Article(title, text, date, missed)

    if text is None and (post := document.select("#js_content")):  # WeChat's, hidden until shown
        text = _selected_text(post, selectors.remove) or description(document)
    root = document.select_one("body")
    if root is not None and text is None:
        _open_textareas(root)
        _remove(root, selectors.remove)
    page = PageText() if root is None else read_text(root)
    general_title, headline = find_title(document, page)
    body = body_lines(page, headline)
    if (heading := title_above(page, headline, body)) is not None:
        if heading in body or (headline or 0) > heading:
            body = body_lines(page, heading)
        general_title, headline = page.lines[heading].text, heading
    if text is None and is_stray(page, body, general_title):
        text = description(document)
    if text is None:
        text = "\n".join(page.lines[at].text for at in body)
    date = date or find_date(document, page, headline, body, url)
    return Article(
        title or general_title, text, date, missed, find_time(document, page, body, date)
    )


def _select(root: Document | Element, css: str) -> list[Element]:
    try:
        return root.select(css)
    except ValueError as error:
        raise InputError(f"The selector {css!r} is not valid CSS: {error}") from error


def _remove(root: Element, selectors: tuple[str, ...]) -> None:
    for css in selectors:
        for element in _select(root, css):
            element.extract()


def _value(element: Element) -> str:
    stated = element.attr("content") or element.attr("datetime") or element.attr("value")
    return " ".join((stated or element.text).split())


def _selected_text(elements: list[Element], remove: tuple[str, ...]) -> str:
    """The text of every match, counting those inside another once."""
    matches = set(elements)
    lines = []
    for element in [each for each in elements if matches.isdisjoint(each.ancestors)]:
        root = _parsed(element) if element.tag == "textarea" else element
        _remove(root, remove)
        lines += [line.text for line in read_text(root).lines]
    return "\n".join(lines)


def _open_textareas(root: Element) -> None:
    """Parse any textarea that keeps the article's HTML for a script to show."""
    for textarea in root.select("textarea"):
        if "</p>" in textarea.text:
            textarea.replace_with(_parsed(textarea))


def _parsed(textarea: Element) -> Element:
    holder = Element("div")
    holder.set_inner_html(textarea.text)
    return holder
