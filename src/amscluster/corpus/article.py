"""An article's title, text and date, from its page."""

import datetime
from dataclasses import dataclass

import turbohtml

from amscluster.corpus.dates import parse_date
from amscluster.errors import InputError


@dataclass(frozen=True)
class Selectors:
    """A site's CSS selectors; `remove` names what to drop from the body."""

    body: str | None = None
    title: str | None = None
    date: str | None = None
    remove: tuple[str, ...] = ()


@dataclass(frozen=True)
class Article:
    title: str | None
    text: str
    date: datetime.date | None
    missed: tuple[str, ...] = ()  # of "body", "title" and "date": selectors that matched nothing


def extract_article(
    html: str, url: str | None = None, selectors: Selectors | None = None
) -> Article:
    """Each part comes from the site's selector, or, failing that, from general rules."""
    selectors = selectors or Selectors()
    page = turbohtml.parse(html)
    given = {part: getattr(selectors, part) for part in ("body", "title", "date")}
    try:
        found = {part: page.select_one(css) for part, css in given.items() if css}
        title = found.get("title") or page.select_one("h1, title")
        stamp = found.get("date")
        body = found.get("body")
        if body is not None and body.tag == "textarea":
            body = turbohtml.parse(body.text).select_one("body")
        for css in ("script, style", *selectors.remove):
            for node in (page if body is None else body).select(css):
                node.extract()
    except ValueError as error:
        raise InputError(f"A selector is not valid CSS: {error}") from error
    return Article(
        None if title is None else title.text.strip(),
        page.main_text() if body is None else body.text.strip(),
        None if stamp is None else parse_date(stamp.text, local=True),
        tuple(part for part, node in found.items() if node is None),
    )
