"""Datelines, bylines and feeds' footers, which say who wrote a text and not what it is about.

Each has a date, a name or a title in it, so no two are alike enough to be learnt as boilerplate.
But agencies and feeds write them in a few fixed forms.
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
# (总台央视记者 王梦), 【编辑:苏亦瑜】, and 新华社记者石中玉 on a line of its own.
_BYLINE = re.compile(
    rf"[(（](?:[\w-]{{0,12}}(?:记者|通讯员)|{_ROLE}[：:\s])[^()（）#，。\n]{{0,30}}[)）]"
    rf"|【{_ROLE}[：:\s][^【】#，。\n]{{0,30}}】"
    rf"|^[ \t]*(?:\w{{0,8}}[报社网台]记者\s?|{_ROLE}[：:])[^\W\d][^，。：\n]{{1,24}}$",
    re.MULTILINE,
)
_FOOTER = re.compile(
    r"The post .{1,300} (?:appeared first|first appeared) on .{1,80}\s*$"
    r"|(?:[.…]*(?:展开|收起)全文\w?|\s\w{2,12}的(?:微博|秒拍)(?:视频|直播))[\s.\u200b]*$"
)


def without_credits(text: str) -> str:
    """The text without the datelines, bylines and footers that lie near its ends."""
    if footer := _FOOTER.search(text, max(len(text) - 2 * _REACH, 0)):
        text = text[: footer.start()]
    head = [*_DATELINE.finditer(text, 0, _REACH), *_BYLINE.finditer(text, 0, _REACH)]
    # A match that reaches the end of the search may be half a line that passes for a whole one.
    spans = [match.span() for match in head if match.end() < _REACH]
    spans += [match.span() for match in _BYLINE.finditer(text, max(len(text) - _REACH, 0))]
    pieces, done = [], 0
    for start, stop in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, stop)
    return ("".join(pieces) + text[done:]).strip() or text
