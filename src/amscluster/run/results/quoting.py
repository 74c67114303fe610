"""Users' texts as the report and the workbook quote them: without markup or secrets.

No word of an article is dropped in silence. Where a quotation leaves something out, it has a "…".
"""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.text.markup import visible, without_entities
from amscluster.util.arrays import as_text
from amscluster.util.urls import MAY_BE_SECRET, without_secrets

_ELEMENTS = "p|div|span|a|b|i|u|em|strong|font|li|[uo]l|t[dhr]|h[1-6]|su[bp]|section|article|body"
# Plain text may mention <br> or have a<b and c>d, but it has none of these.
_IS_HTML = re.compile(
    rf"(?:<|&lt;)(?:/(?:{_ELEMENTS})(?:>|&gt;)|(?:{_ELEMENTS}|img)\s+[\w:-]+=(?:[\"']|&quot;|http))",
    re.I,
)
_COMPARISON = re.compile(r"<(?=[a-z]\s+\w[^<>=]*>)", re.I)
# HTML without these has its paragraphs in its line ends.
_BLOCK = re.compile(r"(?:<|&lt;)(?:p|div|br|li|tr)\b", re.I)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->|^\s*<!\[CDATA\[|]]>\s*$", re.S)
_BREAK = re.compile(r"<(?:br|p)\s?/?>", re.I)
_MENTION = re.compile(rf"[\w,，、][ \"'“‘`]?{_BREAK.pattern}[ \"'”’`]?[\w,，、]", re.I)
_FEW_MENTIONS = 2
_EMAIL = r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_TELEPHONE = (
    r"(?<![\d.])(?:\+\d{1,3}[ -]?\(?\d[\d ()-]{6,14}\d|1[3-9]\d(?:[ -]?\d{4}){2}"
    r"|[(（]?0\d{2,3}[)） －—-]{0,2}\d{3,4}[ -]?\d{4}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}"
    r"|[48]00(?:[ -]?\d{3,4}){2}(?<=[ -]\d{4}))(?!\d)"
)
_CONTACT = re.compile(f"{_EMAIL}|{_TELEPHONE}", re.A)
_ADDRESS = r"(?:https?://|www\.)[!-~]+"
_PARTICULARS = re.compile(rf"(?a:{_EMAIL}|{_ADDRESS})|[(（+]?\d[\d ()（）－—-]{{3,}}")
_SENTENCES = re.compile(r".*(?:[。！？]|[.!?] )[”’）)\s]*")
_SHORT_PASSAGE = 16  # letters; boilerplate that is shorter is a turn of phrase, and no footer
_LONGEST_CONTACT = 50
_SEARCHED = 10  # times an excerpt's length, of a text's start
_SAMPLE_BYTES, _LEAST_SAMPLE = 36, 4  # 12 Chinese characters or 36 Latin ones


def readable(text: str) -> str:
    """A title or a text as its reader should see it."""
    if ("<" in text or "&lt;" in text) and _IS_HTML.search(text):
        text = _COMPARISON.sub("&lt;", text)
        text = visible(text if _BLOCK.search(text) else text.replace("\n", "<br>"))
        return without_secrets("\n".join(filter(None, map(str.strip, text.split("\n")))))
    if "<" in text:
        text = _COMMENT.sub("", text)
        breaks = len(_BREAK.findall(text))
        if breaks > _FEW_MENTIONS or breaks > len(_MENTION.findall(text)):
            text = _BREAK.sub("\n", text)
    return without_secrets(without_entities(text))


def readable_column(texts: pa.ChunkedArray) -> pa.Array:
    return _changed(texts, f"<[!/a-zA-Z]|&[#a-zA-Z]|{MAY_BE_SECRET}", readable)


def shareable_column(values: pa.ChunkedArray) -> pa.Array:
    """Ids, addresses or other values that are no prose, as text without secrets."""
    return _changed(values, MAY_BE_SECRET, without_secrets)


def excerpt(text: str, kept: str | None, length: int) -> str:
    """The opening of a readable text on one line, without footers and contact details.

    `kept` is how the text starts once its boilerplate is gone, if it has any.
    """
    line = _single_line(text[: _SEARCHED * length])
    line = line if kept is None else _marked(line, _single_line(kept))
    start = _CONTACT.sub("…", line[: length + _LONGEST_CONTACT])
    is_whole = len(start) <= length and len(line) <= length + _LONGEST_CONTACT
    return start if is_whole else start[: length - 1] + "…"


def sample_of(notice: str) -> str:
    """Enough of a notice or footer to recognise it: its start, without numbers or addresses."""
    line = _PARTICULARS.sub("…", _single_line(without_secrets(notice)))
    start = line[: max(len(line) // 2, _LEAST_SAMPLE)].encode()[:_SAMPLE_BYTES]
    sample = start.decode(errors="ignore")
    return line if sample == line else sample.rstrip("… ") + "…"


def _single_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def _marked(text: str, kept: str) -> str:
    """The text with "…" for the longer passages that `kept` lacks.

    Boilerplate that runs on into a sentence of the article stays, since it may be its subject.
    """
    quoted, done = "", 0
    for word in re.finditer(r"\S+", kept):
        # With what follows it, a common word is not mistaken for one in the boilerplate.
        start = text.find(kept[word.start() :][:_SHORT_PASSAGE], done)
        if start >= 0 or (start := text.find(word[0], done)) >= 0:
            sentences = _SENTENCES.match(text, done, start)
            end = sentences.end() if sentences else done
            quoted += _passage(text[done:end]) + text[end:start] + word[0]
            done = start + len(word[0])
    return quoted + _passage(text[done:])


def _passage(boilerplate: str) -> str:
    return boilerplate if len(boilerplate) < _SHORT_PASSAGE else "…"


def _changed(column: pa.ChunkedArray, pattern: str, change: Callable[[str], str]) -> pa.Array:
    """The column with `change` made to those values that have the pattern."""
    texts = as_text(column)
    is_found = pc.match_substring_regex(texts, pattern).fill_null(False)
    if not is_found.true_count:
        return texts
    changed = pa.array(map(change, texts.filter(is_found).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, is_found, changed)
