"""A page's headline, by general rules."""

import re

from turbohtml import Document

from amscluster.corpus.dates import parse_date
from amscluster.corpus.pages.text import PageText

_SITE_SUFFIX = re.compile(r"\s*(?:[_|｜]|--|——|\s[-–—]\s|(?<=[^\x00-\x7f])-|-(?=[^\x00-\x7f]))\s*")
_TITLES = 'meta[property="og:title"], meta[name="twitter:title"], meta[name="ArticleTitle" i]'


def find_title(document: Document, page: PageText) -> tuple[str | None, int | None]:
    """The headline, without the site's and the channel's name, and the index of its line."""
    node = document.select_one("title")
    stated = [node.text] if node else []
    stated += [m.attr("content") or "" for m in document.select(_TITLES)]
    stated = [" ".join(title.split())[:500] for title in stated if title.strip()]
    # The longest part of a title is the headline.
    parts = [max(_SITE_SUFFIX.split(title), key=len) for title in stated]
    squeezed = [_letters(title) for title in stated]
    least = 0.6 * min((len(_letters(part)) for part in parts), default=0)
    best, best_merit = None, 0.0
    for at, line in enumerate(page.lines):
        tag = line.block.element.tag
        if len(line.text) > 200 or (len(line.text) < least and tag != "h1"):
            continue
        letters = _letters(line.text)
        matches = len(letters) >= max(least, 2) and any(letters in title for title in squeezed)
        merit = 2.0 * matches + (tag == "h1" and len(letters) > 5 and not line.linked)
        if merit:
            # The site's name is in the stated title too, but is seldom its first or longest part.
            merit += 0.8 * any(title.startswith(letters) for title in squeezed)
            merit += 0.8 * any(letters == _letters(part) for part in parts)
            merit += 0.5 * (tag in ("h1", "h2", "h3")) - 0.7 * bool(line.linked)
        if merit > best_merit:
            best, best_merit = at, merit
    if best is not None:
        return page.lines[best].text, best
    return (parts[-1] if parts else None), None


def title_above(page: PageText, headline: int | None, body: list[int]) -> int | None:
    """A heading just above the body, for pages whose stated title names only a site or a menu."""
    if not body or (headline is not None and len(page.lines[headline].text) > 6):
        return None
    for at in range(body[0] - 1, max(body[0] - 8, -1 if headline is None else headline - 1), -1):
        line = page.lines[at]
        element = line.block.element
        is_heading = element.tag in ("h1", "h2", "h3") or "tit" in (element.attr("class") or "")
        if is_heading and 6 < len(line.text) < 120 and not (line.linked or parse_date(line.text)):
            return at
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()
