"""Reading an article's title, date and source from the lines that head its plain text."""

import re
from dataclasses import dataclass
from itertools import islice

from amscluster.corpus.dates import Moment, parse_moment
from amscluster.corpus.tables.names import role_of

HEADING = re.compile(r"(#{1,6})[ \t]+(.*?)(?:\s+#+)?$")
_LINE = re.compile(r"\S[^\r\n]*")
_YAML = re.compile(r"(?s)\s*(---|\+\+\+)[ \t]*\r?\n(?=\w+ ?[:=])(.{0,5000}?)\n\1[ \t]*\r?\n")
_FIELD = re.compile(r"[-*>\s]*(?:【([^】]{1,12})】[:：]?|([^\W\d][\w -]{0,20})\**[:：])\**\s*(.*)")
_YEAR = re.compile(r"(?:19|20)\d\d")
# A date's own characters, which leave nothing of a line that only gives a date.
_DATE_WORDS = re.compile(
    r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    r"|\b(?:[ap]m|gmt|utc|[ecmpb][sd]t|published|posted|on)\b|(?<=\d)(?:[TZ年月日时分版]|st|nd|rd|th)"
    r"|(?:星期|周)[一二三四五六日天]|第(?=\d)|发布于|[\W\d_]"
)
_SOURCE = re.compile(r"[来來]源\**[:：]\**\s*([^\s|｜]{2,30})")
# Not 媒体 or "media", with which headlines begin.
_SOURCE_KEY = re.compile(r"(?i).{0,2}[来來]源|出[处處]|公众号|source|publisher|publication|outlet")
_OTHER_KEY = re.compile(
    r"(?i)作者|.{0,2}[编編][辑輯]|记者|[关關][键鍵][词詞字]|版[次面]|authors?|by|tags"
)
_SENTENCE = re.compile(r"。|[^.][.!?！？；][\"'”’)）]?$")
_HEAD_LINES = 12
_OTHER_LINES = 4  # such as the headline, a subtitle and the author
_HEADLINE_BYTES = 180


@dataclass
class TextArticle:
    """An article's text, and what its first lines said about it."""

    text: str
    title: str | None = None
    moment: Moment | None = None
    source: str | None = None
    url: str | None = None


def read_article(text: str, has_headline: bool = False) -> TextArticle:
    """The text less its Markdown heading, YAML front matter, fields (标题：…) and date line.

    A plain first line is the title only if a date or a field follows it, or if `has_headline`.
    """
    article = TextArticle(text)
    if (front := _YAML.match(text)) is not None:
        for key, value in re.findall(r"(?m)^(\w+) ?[:=](.*)", front[2]):
            _take_field(article, key, value.strip().strip("\"'"))
        article.text = text = text[front.end() :].lstrip()
    taken: list[re.Match[str]] = []
    others: list[re.Match[str]] = []
    for found in islice(_LINE.finditer(text), _HEAD_LINES):
        line = found[0].rstrip()
        if len(line) <= 500 and _take_line(article, line):
            taken.append(found)
        elif is_sentence(line, may_ask=not others) or len(others) == _OTHER_LINES:
            break
        else:
            others.append(found)
    if others and not article.title and not _is_field(first := others[0][0].rstrip()):
        limit = others[2].start() if others[2:] else len(text)  # a subtitle may come between
        is_followed = any(others[0].start() < each.start() < limit for each in taken)
        if (has_headline or is_followed) and not is_date_line(first):
            article.title = first.strip("*")
            taken.append(others[0])
    for found in sorted(taken, key=lambda each: -each.start()):
        text = text[: found.start()].rstrip(" \t") + text[found.end() :].lstrip("\r\n")
    if taken:
        article.text = re.sub(r"^(?:正文|内容|內容)[:：]\s*", "", text.strip())
    return article


def is_sentence(line: str, may_ask: bool = False) -> bool:
    """Whether a line is running text. With `may_ask` it may end as headlines do, in ? or !."""
    if len(line[: _HEADLINE_BYTES + 1].encode(errors="replace")) > _HEADLINE_BYTES:
        return True
    return bool(_SENTENCE.search(line.rstrip("!?！？") if may_ask else line))


def is_date_line(line: str) -> bool:
    """Whether a line gives a date and little else, such as a source, an edition or a time."""
    if (
        len(line) > 80
        or not _YEAR.search(line)
        or "。" in line
        or re.search(r"\d日[^\W\d星周]", line)
    ):
        return False
    words = _DATE_WORDS.sub("", line).encode(errors="replace")
    return len(words) <= (90 if re.search(r"\d:\d\d|[来來]源|版", line) else 12) and bool(
        _moment(line)
    )


def _is_field(line: str) -> bool:
    """Whether a line is a field, unlike a headline such as 专家：… or "Analysis: …"."""
    key = (found := _FIELD.match(line)) and (found[1] or found[2])
    return bool(key and (role_of(key) or _SOURCE_KEY.fullmatch(key) or _OTHER_KEY.fullmatch(key)))


def _take_line(article: TextArticle, line: str) -> bool:
    """Note what a line says of the article, and tell whether nothing else is lost without it."""
    if not article.title and (heading := HEADING.match(line)) and _DATE_WORDS.sub("", line):
        article.title = heading[2].strip("*")
        return True
    if is_dated := is_date_line(line):
        article.moment = article.moment or _moment(line)
        if source := _SOURCE.search(line):
            article.source = article.source or source[1]
    if (field := _FIELD.match(line)) and _take_field(article, field[1] or field[2], field[3]):
        return True
    return is_dated and (bool(_SOURCE.search(line)) or not _DATE_WORDS.sub("", line))


def _take_field(article: TextArticle, key: str, value: str) -> bool:
    role = "source" if _SOURCE_KEY.fullmatch(key) else role_of(key)
    if role == "title" and value and not article.title:
        article.title = value
    elif role == "date" and "。" not in value and (moment := _moment(value)):
        article.moment = article.moment or moment
    elif role in ("url", "source") and (address := re.search(r"https?://[^\s<>)]+", value)):
        article.url = article.url or address[0]
    elif role == "source" and value and not is_sentence(value):
        article.source = article.source or value
    else:
        return False
    return True


def _moment(line: str) -> Moment | None:
    return parse_moment(line.strip("*_>#- "), local=True)
