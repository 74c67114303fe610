"""The text that a reader would see in a cell that holds markup, escapes or a placeholder."""

import re

from amscluster.util.entities import unescape
from amscluster.util.urls import without_secrets

# Prose has angle brackets too, as in "a<b" and "<Hamlet>", but not these.
_HTML = re.compile(
    r"</[a-z][\w:]{0,20}>|<[a-z][\w:]{0,20}\s+[\w:-]{1,40}\s?=|<(?:br|p|hr|div|li)\s?/?>|<!--", re.I
)
_CUT_TAG = re.compile(
    r"""<[a-z][\w:]*(?:\s+[\w:-]+=(?:"[^"<]*"?|'[^'<]*'?|[!-;=?-~]*))*+\s*$""", re.I | re.A
)
# A parser would drop all that follows one of these, up to the end of the next tag.
_UNCLOSED = re.compile(r"<(?=/?[a-z][^<>]*+(?:<|$)|!--[^<>]*+$)", re.I)
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_FORUM_TAG = re.compile(r"\[(?:/[a-z]{1,10}|[a-z]{1,10}=[^\[\]\n]{1,500}|[biu]|img|url)\]", re.I)
_FORUM_IMAGE = re.compile(r"\[img\b[^\[\]]{0,100}\][^\[\]]{0,2000}", re.I)
_MARKDOWN_LINK = re.compile(
    r"!\[[^\[\]\n]{0,300}\]\([^()\n]{1,2000}\)|(?<=\])\((?:https?:)?/[!-'*-~]*\)"
)
# What is left when a program's repr or JSON of a text is saved in place of the text.
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|((?:\\x[0-9a-f]{2})+)|\\[nrt]")
_SURE_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-f]{2}|[nrt](?![a-z]))")  # unlike \theta
_PATH = re.compile(r"\b[A-Z]:\\")
_PLACEHOLDER = re.compile(
    r"\W*(?:n/?a|nan|nat|null|nil|none|undefined|unknown|empty|deleted|removed|error|tbd"
    r"|(?:value|ref|name|num|div/0)[!?]|no (?:content|data|text|title)|untitled"
    r"|(?:error )?(?:[45]\d\d\W*)?(?:(?:page )?not found|forbidden|bad gateway|access denied)?"
    r"|空|略|未知|暂无|暂?无(?:内容|正文|标题|数据|摘要)?|(?:该|此)?(?:页面|内容|文章)?(?:不存在|已被?删除)"
    r")\W*",
    re.I,
)
_LONGEST_PLACEHOLDER = 40


def visible(text: str) -> str:
    """The text without its markup; nothing, if it only stands in for a missing one."""
    if not text:
        return text
    if "\\" in text and _SURE_ESCAPE.search(text) and not _PATH.search(text):
        text = _ESCAPE.sub(_unescaped, text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if "&lt;" in text and not _HTML.search(text):
        text = unescape(text)
    if "<" in text:
        text = _CDATA.sub("", text)
        if _HTML.search(text):
            from turbohtml import parse

            text = parse(_UNCLOSED.sub("&lt;", _CUT_TAG.sub("", text))).to_text()
    if "[/" in text:
        text = _FORUM_TAG.sub("", _FORUM_IMAGE.sub("", text))
    if "](" in text:
        text = _MARKDOWN_LINK.sub("", text)
    text = without_entities(text)
    return "" if len(text) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(text) else text


def without_entities(text: str) -> str:
    if "&" not in text:
        return text
    # Scraped text is often escaped twice, as in "&amp;nbsp;".
    return unescape(unescape(text.replace("&nbsp;", " ").replace("&nbsp", " ")))


def _unescaped(escape: re.Match[str]) -> str:
    if not escape[2]:
        return chr(int(escape[1], 16)) if escape[1] else "\n"
    data = bytes.fromhex(escape[2].replace("\\x", ""))
    try:
        return data.decode()  # the repr of bytes
    except UnicodeDecodeError:
        return data.decode("latin-1")  # of a text, as in \xa0


def one_line(text: str, length: int) -> str:
    line = " ".join(without_secrets(without_entities(text)).replace("\0", "").split())
    return line if len(line) <= length else line[: length - 1] + "…"
