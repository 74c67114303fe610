"""The fixed forms around a news text: datelines, bylines, feeds' footers and posts' headlines.

Credits say who wrote a text and not what it is about. Each has a date, a name or a title in it, so
no two are alike enough to be learnt as boilerplate, but agencies and feeds write them in few ways.
"""

import re

_REACH = 200  # characters from each end of a text
_ROLE = "(?:记者|通讯员|(?:责任)?编辑|责编|作者|来源)"
# 中新网杭州4月3日电(童笑雨), 本报讯, and "LONDON, March 3 (Reuters) -".
_DATELINE = re.compile(
    r"^\s*(?:[【\[]?(?:[^\W\d]{0,16}\s?\d{1,2}月\d{1,2}日\s?(?:专?电(?![话视影力子信商网动池器])|讯)"
    r"|[^\W\d]{1,10}?[报网社]讯(?!息))[】\]]?[\s：:，,]*(?:[(（][^()（）\n]{0,40}[)）])?"
    r"|[A-Z][A-Z ./-]{2,30}(?:, [\w .,]{2,30})? [(/][A-Za-z ]{2,24}[)/] ?[-–—]+"
    r"|\((?:Reuters|AP|AFP|Bloomberg)\) ?[-–—]+)\s*",
    re.MULTILINE,
)
# (总台央视记者 王梦), 【编辑:苏亦瑜】, 某某的微博视频, and 新华社记者石中玉 on a line of its own.
_BYLINE = re.compile(
    rf"[(（](?:[\w-]{{0,12}}(?:记者|通讯员)|{_ROLE}[：:\s])[^()（）#，。\n]{{0,30}}[)）]"
    r"|\b\w{2,12}的(?:微博|秒拍)(?:视频|直播)\b"
    rf"|【{_ROLE}[：:\s][^【】#，。\n]{{0,30}}】"
    rf"|^[ \t]*(?:\w{{0,8}}[报社网台]记者\s?|{_ROLE}[：:])[^\W\d][^，。：\n]{{1,24}}$",
    re.MULTILINE,
)
_FOOTER = re.compile(
    r"The post .{1,300} (?:appeared first|first appeared) on .{1,80}\s*$"
    r"|[.…]*(?:展开|收起)全文\w?\s*$"
)
# Every match has one of its pattern's clues, which are far quicker to look for.
_CLUES = {
    _DATELINE: ("电", "讯", "-", "–", "—"),
    _BYLINE: ("记者", "通讯员", "编", "作者", "来源", "微博", "秒拍"),
    _FOOTER: ("The post", "全文"),
}
# A post may open with hashtags and then a headline in brackets. A shorter one is a mere label.
_BRACKETED = re.compile(r"\s*(?:#[^#\n]{1,40}#\s*){0,5}【([^【】]{6,120})】")
_HASHTAG = re.compile(r"#([^#\s][^#\n]{0,40})#")
_CRY = re.compile(r"^(?:\w{2,4}[！!]\s*)+(?=.{6})")  # as in 转扩！


def without_credits(text: str) -> str:
    """The text without the datelines, bylines and footers that lie near its ends."""
    for footer in _found(_FOOTER, text, max(len(text) - 2 * _REACH, 0), len(text)):
        text = text[: footer[0]]
    # A match that reaches the end of the search may be half a line that passes for a whole one.
    head = _found(_DATELINE, text, 0, _REACH) + _found(_BYLINE, text, 0, _REACH)
    spans = [(start, stop) for start, stop in head if stop < _REACH]
    spans += _found(_BYLINE, text, max(len(text) - _REACH, 0), len(text))
    pieces, done = [], 0
    for start, stop in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, stop)
    return ("".join(pieces) + text[done:]).strip() or text


def _found(pattern: re.Pattern[str], text: str, start: int, stop: int) -> list[tuple[int, int]]:
    """The spans of a pattern's matches in part of a text."""
    if not any(map(text[start:stop].__contains__, _CLUES[pattern])):
        return []
    return [match.span() for match in pattern.finditer(text, start, stop)]


def split_post(text: str) -> tuple[str, str]:
    """A post's bracketed headline, which is empty if it has none, and the text that follows."""
    if not (match := _BRACKETED.match(text)):
        return "", text
    return _CRY.sub("", match[1].replace("##", " ").replace("#", "")).strip(), text[match.end() :]


def without_hash_marks(text: str) -> str:
    """The text with each #hashtag# as its plain words."""
    return _HASHTAG.sub(r"\1", text)
