"""A document's headline and its opening sentences, as a brief quotes them."""

import re

from amscluster.run.results.quoting import excerpt, readable
from amscluster.text.credits import without_credits

_HEADLINE_BYTES, _QUOTED_BYTES, _ENOUGH_BYTES = 180, 420, 170  # a Chinese character has three
_OPENING, _READ = 2000, 20_000  # characters of a text, with its markup
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]"
)
# A post starts with its headline in brackets, perhaps after some tags.
_BRACKETED = re.compile(r"\s*(?:#[^#\n]{1,30}#\s*)*【([^【】]{6,})】")
_TAGS = re.compile(r"^(?:\s*#[^#\n]{1,30}#)+\s*(?=\w.{12})")
_HASH_MARKS = re.compile(r"#([^#\s][^#\n]{0,40})#")
_CRY = re.compile(r"^(?:\w{2,4}[！!]\s*)+(?=.{6})")  # as in 转扩！
_SOURCE_LINE = re.compile(r"^\w{2,8}消息[(（]\w{1,12}[)）][：:]\s*", re.MULTILINE)
_SENTENCE = re.compile(
    r".+?(?:[。！？；]+[”’」）]*|(?<![A-Z])(?<!\b[A-Z][a-z])(?<!\b(?:Mrs|Inc|Gov|Sen|Rep|Gen))"
    r"[.!?][\"”’)]?(?= [\"“]?[A-Z]| ?$)|$)"
)
_ENDED = re.compile(r"(?<!\.\.)[。！？；.!?][”’」）\")]*$")
_APPEAL = re.compile("[↓→]|戳[图视链]|转发|转扩|转给|点击|网页链接|的(?:微博|秒拍)视频|https?://")
_CLAUSE_END = re.compile(r"[，、；：,; ]")
_NOT_A_LETTER = re.compile(r"\W+")


def headline_of(title: str | None, text: str) -> str:
    """The title; or else a post's bracketed headline; or else the first sentence."""
    line = plain_text(title or "").strip()
    if not line:
        text = without_credits(plain_text(text[:_OPENING]))
        if match := _BRACKETED.match(text):
            line = _CRY.sub("", _HASH_MARKS.sub(r"\1", match[1].replace("##", "# #")))
        else:
            text = _HASH_MARKS.sub(r"\1", _TAGS.sub("", text))
            line = next(iter(_SENTENCE.findall(text)), "").rstrip("。； ")
            line = text if len(text.encode()) <= _HEADLINE_BYTES else line
    return _shortened(line, _HEADLINE_BYTES).rstrip("。")


def quotation_of(headline: str, title: str | None, text: str) -> str:
    """The first sentence or two that say more than the headline. There may be none."""
    text = _SOURCE_LINE.sub("", without_credits(plain_text(text)))
    if match := _BRACKETED.match(text):
        text = text[match.end() :]
    said = _NOT_A_LETTER.sub("", headline + (title or ""))
    sentences = [
        sentence
        for line in _HASH_MARKS.sub(r"\1", _TAGS.sub("", text)).splitlines()
        for sentence in _SENTENCE.findall(line.strip())
        if not _APPEAL.search(sentence) and _NOT_A_LETTER.sub("", sentence) not in said
    ]
    # What has no full stop is a heading, a caption or cut off, and serves only if it is all.
    whole = [sentence for sentence in sentences if _ENDED.search(sentence)]
    if not whole:
        longest = max(sentences, key=len, default="")
        return _shortened(longest, _QUOTED_BYTES) if len(longest) > 1.5 * len(headline) else ""
    first, both = whole[0], (" " if whole[0].isascii() else "").join(whole[:2])
    is_short = len(first.encode()) < _ENOUGH_BYTES and len(both.encode()) <= _QUOTED_BYTES
    return re.sub("；$", "。", _shortened(both if is_short else first, _QUOTED_BYTES))


def plain_line(text: str, size: int = _HEADLINE_BYTES) -> str:
    """A name or another short text of the user's on one line, of at most `size` bytes."""
    return _shortened(plain_text(text), size)


def plain_text(text: str) -> str:
    """The start of a text without markup, secrets, or characters that do not show."""
    return _INVISIBLE.sub("", readable(text[:_READ]))


def _shortened(text: str, size: int) -> str:
    """On one line, and if it has more than `size` bytes, up to the end of a clause."""
    line = excerpt(text, None, size + 1)
    if len(line.encode()) <= size:
        return line
    line = line.encode()[:size].decode(errors="ignore")
    ends = [match.start() for match in _CLAUSE_END.finditer(line, len(line) // 2)]
    return line[: max(ends, default=len(line))] + "…"
