"""A page's headline and date of publication, by general rules."""

import datetime
import re

from turbohtml import Document

from amscluster.corpus.dates import parse_date
from amscluster.corpus.page_text import PageText

_SITE_SUFFIX = re.compile(r"\s*(?:[_|｜]|--|——|\s[-–—]\s|(?<=[^\x00-\x7f])-|-(?=[^\x00-\x7f]))\s*")
_DATE_NAMES = re.compile(
    r"(?:\w+:)*(?:published?[_-]?(?:time|date)|pub[_-]?(?:date|time)|date[_-]?published"
    r"|release_date|firstpublishedtime|dc\.date\.issued)",
    re.IGNORECASE,
)
_JSON_DATE = re.compile(r'"(?:datePublished|pubDate)"\s*:\s*"([^"]{8,40})"')
_URL_DATE = re.compile(r"(?<![^\W_t])(20[0-3]\d)[-/]?([01]\d)[-/]?([0-3]\d)(?![^\W_])")
_NOT_PUBLICATION = re.compile(r"今天|今日|星期.\s*农历|更新|修改|截止|[Uu]pdated|[Mm]odified")
_PUBLICATION = re.compile(r"发布|發布|發佈|发表|發表|[Pp]ublished|[Pp]osted")


def find_title(document: Document, page: PageText) -> tuple[str | None, int | None]:
    """The headline, without the site's and the channel's name, and the index of its line."""
    node = document.select_one("title")
    stated = [node.text] if node else []
    stated += [m.attr("content") or "" for m in document.select('meta[property="og:title"]')]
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
        merit = 2 * matches + (tag == "h1" and len(letters) > 5 and not line.linked)
        if merit:
            merit += 0.5 * (tag in ("h1", "h2", "h3")) - 0.7 * bool(line.linked)
        if merit > best_merit:
            best, best_merit = at, merit
    if best is not None:
        return page.lines[best].text, best
    return (parts[-1] if parts else None), None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def find_date(
    document: Document, page: PageText, headline: int | None, body: list[int], url: str | None
) -> datetime.date | None:
    """The date by the headline, or else the declared one. Dates elsewhere are others' dates."""
    declared = declared_date(document)
    shown = _shown_date(page, headline, body)
    in_url = _URL_DATE.search(url or "")
    linked = parse_date("-".join(in_url.groups())) if in_url else None
    if declared and shown and declared != shown:
        return linked if linked in (declared, shown) else None
    return shown or declared


def declared_date(document: Document) -> datetime.date | None:
    stamps = []
    for meta in document.select("meta[content]"):
        name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or ""
        if _DATE_NAMES.fullmatch(name):
            stamps.append(meta.attr("content") or "")
    if not stamps:
        for script in document.select('script[type="application/ld+json"]'):
            stamps += _JSON_DATE.findall(script.text)
    days = {parse_date(stamp, local=True) for stamp in stamps} - {None}
    return days.pop() if len(days) == 1 else None


def _shown_date(page: PageText, headline: int | None, body: list[int]) -> datetime.date | None:
    if headline is None:
        return None
    first_prose = next(
        (at for at in body if "。" in page.lines[at].text or len(page.lines[at].text) > 120),
        len(page.lines),
    )
    for line in page.lines[headline + 1 : min(first_prose, headline + 13)]:
        text = line.text
        if len(text) > 120 or (_NOT_PUBLICATION.search(text) and not _PUBLICATION.search(text)):
            continue
        if day := parse_date(text, local=True):
            return day
    return None
