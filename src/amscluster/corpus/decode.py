"""The one place where bytes become text."""

import codecs
import re
from collections import Counter
from itertools import islice

from turbohtml.detect import Detection, detect

from amscluster.errors import InputError

_CODECS = {
    "UTF-8": "utf-8",
    "UTF-8-SIG": "utf-8",
    "UTF-16LE": "utf-16",
    "UTF-16BE": "utf-16",
    "GBK": "gb18030",
    "Big5": "cp950",
    "windows-1252": "cp1252",
}
_CANDIDATES = Detection(allowed=frozenset(_CODECS))
_NOT_WESTERN = Detection(allowed=frozenset(_CODECS) - {"windows-1252"})
# Files that go by the first name commonly use characters of the second.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_PHRASE = re.compile(rb"[\x80-\xff][0-9@-~\x80-\xff]*")
_SAMPLE_PHRASES = 100
_CHINESE_RUN = re.compile(rb"[\x80-\xff]{6}")
# A run of NULs counts once: real exports pad their text with them.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]\x00*")


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text without a byte-order mark; a damaged character becomes U+FFFD."""
    return data.decode(choose_codec(data, encoding), "replace").removeprefix("\ufeff")


def choose_codec(data: bytes, encoding: str | None = None) -> str:
    """The codec for these bytes, which may be only the start of a file."""
    if encoding is not None:
        try:
            b" ".decode(encoding, "replace")
        except (LookupError, UnicodeError):
            raise InputError(
                f"The encoding {encoding!r} is unknown. Try utf-8, utf-16, gb18030 or big5."
            ) from None
        name = codecs.lookup(encoding).name
        return _SUPERSETS.get(name, name)
    samples = _samples(data)
    candidates = _NOT_WESTERN if _CHINESE_RUN.search(samples[0]) else _CANDIDATES
    votes = Counter(filter(None, (detect(sample, candidates).encoding for sample in samples)))
    return _CODECS[max(votes, key=votes.__getitem__, default="UTF-8")]


def _samples(data: bytes) -> list[bytes]:
    """The longest phrases: a whole page misleads by a false charset or one cut character."""
    if data.isascii() or detect(data[:3]).bom:
        return [data[:3]]
    phrases = (found[0] for found in islice(_PHRASE.finditer(data), _SAMPLE_PHRASES))
    return sorted(phrases, key=len, reverse=True)[:5]


def check_legible(text: str, path: object) -> None:
    """Refuse what is not text, or was decoded wrongly, judging by its start."""
    start = text[:1000]
    if start.startswith(("%PDF-", "\0\0")) or len(_CONTROL.findall(start)) > 1 + len(start) / 40:
        raise InputError(
            f"{path} is a binary file, not text. Save it as UTF-8 text, or, if it is UTF-16 "
            "with no byte-order mark, set --encoding utf-16-le."
        )
    if start.count("\ufffd") > 3 + len(start) / 10:
        raise InputError(
            f"{path} is not legible in the encoding that was used. "
            "Name the right one with --encoding (utf-8, gb18030, big5), or save it as UTF-8."
        )
