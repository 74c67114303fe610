"""A document's headline and its opening sentences, as a brief quotes them."""

import re

from amscluster.run.results.quoting import excerpt, readable
from amscluster.text.credits import split_post, without_credits, without_hash_marks

_HEADLINE_BYTES, _QUOTED_BYTES, _ENOUGH_BYTES = 180, 420, 170  # a Chinese character has three
_OPENING, _READ = 2000, 20_000  # characters of a text, with its markup
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]"
)
_TAGS = re.compile(r"^(?:\s*#[^#\n]{1,30}#)+\s*(?=\w.{12})")
_SOURCE_LINE = re.compile(r"^\w{2,8}消息[(（]\w{1,12}[)）][：:]\s*", re.MULTILINE)
_SENTENCE = re.compile(
    r".+?(?:[。！？；]+[”’」）]*|(?<![A-Z])(?<!\b[A-Z][a-z])(?<!\b(?:Mrs|Inc|Gov|Sen|Rep|Gen))"
    r"[.!?][\"”’)]?(?= [\"“]?[A-Z]| ?$)|$)"
)
_ENDED = re.compile(r"(?<!\.\.)[。！？；.!?][”’」）\")]*$")
# Sentences that report nothing: appeals to the reader, questions and short cries.
_APPEAL = re.compile(
    r"[↓→]|戳[图视链]|转[发扩给起]|点击|网页链接|https?://|[?？]$|^[^。]{,14}！$"
    r"|(?i:\b(?:click here|read more|subscribe|sign up)\b)"
)
_LAST_CRIES = re.compile(
    r"(?<=.{8})(?: (?:转|\w{,4}转[起发扩存]|泪目|致敬|加油)\w{,2}[！ ].{,14}|[ 。]*网页链接)$"
)
_CLAUSE_END = re.compile(r"[，、；：,; ]")
_NOT_A_LETTER = re.compile(r"\W+")


def headline_of(title: str | None, text: str) -> str:
    """The title; or else a post's bracketed headline; or else the first sentence."""
    line = plain_text(title or "").strip()
    if not line:
        line, text = split_post(without_credits(plain_text(text[:_OPENING])))
        if not line:
            text = without_hash_marks(_TAGS.sub("", text))
            line = next(iter(_SENTENCE.findall(text)), "").rstrip("。； ")
            line = text if len(text.encode()) <= _HEADLINE_BYTES else line
    return _shortened(_LAST_CRIES.sub("", line.strip()), _HEADLINE_BYTES).rstrip("。")


def quotation_of(headline: str, title: str | None, text: str) -> str:
    """The first sentence or two that say more than the headline. There may be none."""
    _, text = split_post(_SOURCE_LINE.sub("", without_credits(plain_text(text))))
    said = _NOT_A_LETTER.sub("", headline + (title or ""))
    sentences = [
        sentence
        for line in without_hash_marks(_TAGS.sub("", text)).splitlines()
        for sentence in _SENTENCE.findall(line.strip())
    ]
    telling = [
        place
        for place, sentence in enumerate(sentences)
        if not _APPEAL.search(sentence) and _NOT_A_LETTER.sub("", sentence) not in said
    ]
    # What has no full stop is a heading, a caption or cut off, and serves only if it is all.
    if not (whole := [place for place in telling if _ENDED.search(sentences[place])]):
        longest = max((sentences[place].strip() for place in telling), key=len, default="")
        is_telling = len(longest.encode()) > max(len(headline.encode()), _ENOUGH_BYTES / 1.5)
        return _shortened(longest.rstrip(".… ") + "…", _QUOTED_BYTES) if is_telling else ""
    quoted = sentences[whole[0]]
    if len(quoted.encode()) < _ENOUGH_BYTES and whole[0] + 1 in whole:
        both = quoted + " " * quoted[-1].isascii() + sentences[whole[0] + 1]
        quoted = both if len(both.encode()) <= _QUOTED_BYTES else quoted
    quoted = re.sub("；$", "…", _shortened(quoted, _QUOTED_BYTES))
    return quoted.rstrip("…") + "…”" if quoted.count("“") > quoted.count("”") else quoted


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
