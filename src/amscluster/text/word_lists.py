"""Reading a user's dictionary and stop words."""

import re
from pathlib import Path

from amscluster.errors import InputError
from amscluster.text.options import TextOptions

# jieba's format: a word, then optionally its frequency and its part of speech.
_ENTRY = re.compile(r"(.+?)(?:\s+(\d+))?(?:\s+[a-z]{1,3})?")
_MAX_BYTES = 100_000_000
_MAX_FREQUENCY = 10**12


def text_options(segmenter: str, dictionary: Path | None, stop_words: Path | None) -> TextOptions:
    entries = (_ENTRY.fullmatch(line) for line in _lines(dictionary))
    return TextOptions(
        segmenter,
        tuple((e[1], min(int(e[2]), _MAX_FREQUENCY) if e[2] else None) for e in entries if e),
        tuple(word for line in _lines(stop_words) for word in re.split(r"[\s,，、;；]+", line)),
    )


def _lines(path: Path | None) -> list[str]:
    if path is None:
        return []
    from amscluster.corpus.decode import check_legible, decode

    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file. Check the path.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over the {_MAX_BYTES:,} bytes that a list of words may have.")
    text = decode(path.read_bytes())
    check_legible(text, path)
    return [line.strip() for line in text.splitlines() if line.strip()]
