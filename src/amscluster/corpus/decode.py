"""Decoding bytes as text. Every reader does it here."""

import codecs
import re
from itertools import islice

from amscluster.util.errors import InputError

_ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5", "cp932", "euc-jp", "cp949", "cp1252")
# Files that go by the first name commonly use characters of the second.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
# A page's scripts, styles and comments are often pasted in from files in other encodings.
_UNSEEN = r"<(s(?:cript|tyle))(?:[^<]++|<(?!/?\1))*+</\1|<!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->"
# Stepping over the markup within a match takes half the time of searching past it.
_MARKUP = r"[^<\x80-\xff]*+(?:<(?!s(?:cript|tyle)|!--)[^<\x80-\xff]*+)*+"
_WORDS = r'\A[\xfe\xff]{2}.{,200}|[\x80-\xff][^\0-\x1f<",]*'
_PHRASE = re.compile(rf"(?is){_MARKUP}(?:{_UNSEEN}|({_WORDS})|.|\Z)".encode())
_BOTH = re.compile(rb"(?:[\0-\x7f]|[\xc2-\xd7][\xa1-\xbf])*+")  # UTF-8, and common Chinese in GBK
_ALPHABETS = [f"cp{page}" for page in range(1250, 1259)]
# A run of NULs counts once: real exports pad their text with them. U+0001 parts columns.
_CONTROL = re.compile(r"[\x00\x02-\x08\x0e-\x19]\x00*")


def decode(data: bytes, encoding: str | None = None, among: tuple[str, ...] = _ENCODINGS) -> str:
    """The bytes as text, without a byte-order mark. A damaged character becomes U+FFFD."""
    return data.decode(choose_codec(data, encoding, among), "replace").removeprefix("\ufeff")


def choose_codec(
    data: bytes, encoding: str | None = None, among: tuple[str, ...] = _ENCODINGS
) -> str:
    """The codec for these bytes, which may be only the start of a file."""
    if encoding is None:
        import chardet  # which Parquet and Excel files do without

        # Given a whole file, chardet rules its encoding out for one cut character or some NULs.
        phrases = [found[2] or b"" for found in islice(_PHRASE.finditer(data), 300)]
        phrases.sort(key=len, reverse=True)
        sample = b"\n".join(phrases).rstrip()
        found = chardet.detect(
            sample, max_bytes=60, include_encodings=among, no_match_encoding="utf-8"
        )
        encoding = "gbk" if _is_utf8_by_chance(sample) else found["encoding"] or "utf-8"
    try:
        b" ".decode(encoding, "replace")
    except (LookupError, UnicodeError):
        raise InputError(
            f"The encoding {encoding!r} is unknown. Try utf-8, utf-16, gb18030 or big5."
        ) from None
    name = codecs.lookup(encoding).name
    return _SUPERSETS.get(name, name)


def _is_utf8_by_chance(data: bytes) -> bool:
    """Whether GBK is also valid UTF-8, as 农业 is. That reads "ũҵ", which no alphabet spells."""
    if not _BOTH.fullmatch(data):
        return False
    return not all(
        any(b"?" not in word.encode(alphabet, "replace") for alphabet in _ALPHABETS)
        for word in re.findall(r"[^\0-\x7f]{2,}", data.decode())
    )


def check_legible(text: str, path: object) -> None:
    """Refuse what is not text, or was decoded wrongly, judging by its start."""
    start = re.sub(_UNSEEN, "", text[:50_000], flags=re.IGNORECASE)[:1000]
    is_binary = len(_CONTROL.findall(start)) > 1 + len(start) / 40
    if is_binary or start.startswith(("%PDF-", "{\\rtf", "\0\0")):
        raise InputError(
            f"{path} is a binary file, not plain text. Save it as UTF-8 text, or, if it is UTF-16 "
            "with no byte-order mark, set --encoding utf-16-le."
        )
    if start.count("\ufffd") > 3 + len(start) / 10:
        raise InputError(
            f"{path} is not legible in the encoding that was used. "
            "Name the right one with --encoding (utf-8, gb18030, big5), or save it as UTF-8."
        )
