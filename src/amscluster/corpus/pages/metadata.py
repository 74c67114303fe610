"""Finding a page's headline and its date of publication, by general rules."""

import datetime
import re
from itertools import chain, islice

from turbohtml import Document

from amscluster.corpus.dates import parse_date, parse_moment
from amscluster.corpus.pages.text import Line, PageText
from amscluster.util.entities import unescape

_SITE_SUFFIX = re.compile(r"\s*(?:[_|｜]|--|——|\s[-–—]\s|(?<=[^\x00-\x7f])-|-(?=[^\x00-\x7f]))\s*")
_TITLES = 'meta[property="og:title"], meta[name="twitter:title"], meta[name="ArticleTitle" i]'
_PUBLISHED = re.compile(
    r"(?i)(?:\w+[:.-])*(?:publish(?:ed)?[_-]?(?:time|date|at)|pub[_-]?(?:date|time)"
    r"|publication_?date|date[_-]?published|release_date|firstpublishedtime|issued)"
)
_DATED = re.compile(r"(?i)(?:\w+[:.])*(?:date|(?:date[._]?)?created?(?:_at|_?time|_?date)?)")
_CHINESE = re.compile("[一-鿿]")
_JSON_DATE = re.compile(r'"(?:datePublished|pubDate)"\s*:\s*"([^"]{8,40})"')
_SCRIPT_DATE = re.compile(
    r"(?:var |window\.)(?:ct|(?:ori)?[cC]reate_?[tT]ime|pub(?:lish)?_?(?:[tT]ime|[dD]ate))"
    r"""\s*=\s*["']?(\d{10,13}|\d{4}-\d\d-\d\d[ \d:]*)"""
)
_URL_DATE = re.compile(r"(?<![^\W_t])(20[0-3]\d)[-/]?([01]\d)[-/]?([0-3]\d)(?![^\W_])")
_NOT_PUBLICATION = re.compile(r"今天|今日|星期.\s*农历|更新|修改|截止|[Uu]pdated|[Mm]odified")
_BYLINE_WORD = re.compile(
    r"来源|來源|作者|编辑|編輯|(?:时间|時間|日期) ?[:：]|[发發][布佈表]于|Published|Posted|\bBy "
)
_BYLINE = re.compile(rf"\d:\d\d|{_BYLINE_WORD.pattern}")
# A date, with at most a source's name set off from it.
_DATED_ONLY = re.compile(r"(?:\S{1,12}[ |·]+){0,3}\W?\d[\d\W年月日]{3,22}(?:[ |·]+\S{1,12}){0,3}")
_PUBLICATION = re.compile(r"发布|發布|發佈|发表|發表|[Pp]ublished|[Pp]osted")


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
    """A heading just above the body, for pages whose stated title names only a site or a menu.

    The line that matches such a title is short, or it is in the footer or above the site's menu.
    """
    if not body:
        return None
    is_vague = headline is None or len(page.lines[headline].text) <= 6 or headline > body[-1]
    top = headline if headline is not None and headline <= body[-1] else -1
    for at in range(body[0], max(body[0] - 8, top - 1, -1), -1):
        line = page.lines[at]
        element = line.block.element
        if not 6 < len(line.text) < 120 or line.linked or parse_date(line.text):
            continue
        has_byline = any(_is_dated_byline(each.text) for each in page.lines[at + 1 : at + 3])
        if at == body[0] and not has_byline:
            continue
        is_heading = element.tag in ("h1", "h2", "h3") or "tit" in (element.attr("class") or "")
        is_heading |= has_byline and element.tag in ("h4", "h5", "h6")
        is_below_menu = has_byline and any(map(_is_menu, page.lines[top + 1 : at]))
        if is_heading and (
            is_vague or (is_below_menu and page.lines[top].block.element.tag != "h1")
        ):
            return at
    return None


def _is_dated_byline(text: str) -> bool:
    return (
        len(text) < 120
        and bool(_BYLINE.search(text) or _DATED_ONLY.fullmatch(text))
        and bool(parse_date(text))
    )


def _is_menu(line: Line) -> bool:
    return line.linked > len(line.text) / 2 and bool(re.search("首页|首頁|Home", line.text))


def description(document: Document) -> str:
    """What the page says of itself where it is shared. A post with only pictures has no more."""
    tag = document.select_one('meta[property="og:description"]')
    text = "" if tag is None else tag.attr("content") or ""
    return unescape(text.replace("\\x0a", "\n").replace("\\x26", "&")).strip()  # WeChat's escapes


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def find_date(
    document: Document, page: PageText, headline: int | None, body: list[int], url: str | None
) -> datetime.date | None:
    """The date by the headline, or else the declared one, or the URL's. Others are not its own."""
    declared = _only_day(_declared_stamps(document), page, body)
    shown = _shown_date(page, headline, body)
    if not url and (canonical := document.select_one('link[rel="canonical"]')) is not None:
        url = canonical.attr("href")
    in_url = _URL_DATE.search(url or "")
    linked = parse_date("-".join(in_url.groups())) if in_url else None
    if declared and shown and declared != shown:
        return linked if linked in (declared, shown) else None
    day = shown or declared or _only_day(_vague(document, page, headline), page, body) or linked
    return day or _only_day(_script_stamps(document), page, body)


def find_time(
    document: Document, page: PageText, body: list[int], day: datetime.date | None
) -> datetime.time | None:
    """The time of day in the byline or the metadata, where it goes with the page's date."""
    above = page.lines[max(body[0] - 8, 0) : body[0] + 1] if body and day else []
    bylines = [line.text for line in above if _is_dated_byline(line.text) and line.linked <= 10]
    stamps = chain(bylines, *(find(document) for find in (_declared_stamps, _script_stamps) if day))
    moments = filter(None, (parse_moment(stamp, local=True) for stamp in stamps))
    return next(
        (each.time_of_day for each in moments if each.day == day and each.time_of_day), None
    )


def _declared_stamps(document: Document) -> list[str]:
    scripts = document.select('script[type="application/ld+json"]')
    in_json = [stamp for script in scripts for stamp in _JSON_DATE.findall(script.text)]
    return _stamps(document, _PUBLISHED) or in_json


def _script_stamps(document: Document) -> list[str]:
    """The times that a script would write into the byline, as on WeChat."""
    return [
        stamp for each in document.select("script") for stamp in _SCRIPT_DATE.findall(each.text)
    ]


def _stamps(document: Document, names: re.Pattern[str]) -> list[str]:
    return [
        tag.attr("content") or tag.attr("datetime") or tag.text
        for tag in document.select("meta[content]") + document.select(":not(meta)[itemprop]")[:50]
        if any(names.fullmatch(tag.attr(key) or "") for key in ("property", "name", "itemprop"))
    ]


def _vague(document: Document, page: PageText, headline: int | None) -> list[str]:
    """Dates that are not said to be of publication: in the metadata, or else by the headline."""
    near = page.lines[max(headline - 2, 0) : headline + 5] if headline is not None else []
    blocks = {line.block.element for line in near if not _NOT_PUBLICATION.search(line.text)}
    blocks -= {line.block.element for line in near if line.linked > 20}
    times = [t for t in document.select("time") if not blocks.isdisjoint(islice(t.ancestors, 2))]
    return _stamps(document, _DATED) or [time.attr("datetime") or time.text for time in times[:1]]


def _only_day(stamps: list[str], page: PageText, body: list[int]) -> datetime.date | None:
    if not any(_CHINESE.search(page.lines[at].text) for at in body[:5]):
        # Only Chinese pages can be taken to be at home in UTC+8.
        stamps = [re.sub(r"(?<=\d)T.*", "", stamp) for stamp in stamps]
    days = {parse_date(stamp, local=True) for stamp in stamps} - {None}
    return days.pop() if len(days) == 1 else None


def _shown_date(page: PageText, headline: int | None, body: list[int]) -> datetime.date | None:
    """The date in the byline, which lies between the headline and the first paragraph."""
    prose = (at for at in body if "。" in page.lines[at].text or len(page.lines[at].text) > 120)
    end = next(prose, body[-1] + 1 if body else len(page.lines))
    above = range(max(end - 4, 0 if headline is None else headline + 1), end)
    below = range(0) if headline is None else range(headline + 1, min(end, headline + 13))
    for at in (*below, *above):
        line = page.lines[at]
        text = line.text
        if len(text) > 120 or (_NOT_PUBLICATION.search(text) and not _PUBLICATION.search(text)):
            continue
        # Away from the headline, a bare date may be a clock's, or that of a linked article.
        is_byline = _BYLINE.search(text) and (at in below or not _DATED_ONLY.fullmatch(text))
        is_bare = at in below and _DATED_ONLY.fullmatch(text)
        is_link = line.linked > 10 and not _BYLINE_WORD.search(text)
        if (is_byline or is_bare) and not is_link and (day := parse_date(text, local=True)):
            return day
    return None
