"""Reading a user's dictionary and stop words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from amscluster.text.options import SEGMENTERS, TextOptions
from amscluster.util.errors import InputError

# After a Latin word, only jieba's own tags are taken for tags, so that "cold war" is a phrase.
_TAGS = "[a-z]|a[dgn]|d[fg]|eng|m[gq]|n[grstwz]|nrfg|nrt|r[grz]|tg|u[dgjlvz]|v[dginq]|zg"
# jieba's format: a word, then optionally its frequency and its part of speech.
_ENTRY = re.compile(rf"(.+?)(?:\s+(\d+)(?:\s+[A-Za-z]\w*)?|(?<=[^ -~])\s+[a-z]+|\s+(?:{_TAGS}))?")
# Lines such as "iPhone 15" and "vitamin d" are read both ways.
_NUMBERED = re.compile(r"[ -~]*[A-Za-z] (?:\d+|[a-z])")
_SEPARATOR = re.compile(r"\s*[,，、;；\t]\s*")
_PHRASE = re.compile(r"[!-~]+(?: [!-~]+){1,3}")
_MAX_BYTES = 100_000_000
_MAX_FREQUENCY = 10**12

WordList = str | Path | Iterable[str] | None  # a file, or its lines


@dataclass(frozen=True)
class WordFiles:
    """The word settings as a step's flags give them."""

    segmenter: str = SEGMENTERS[0]
    dictionary: Path | None = None
    stop_words: Path | None = None

    def read(self) -> TextOptions:
        return text_options(self.segmenter, self.dictionary, self.stop_words)


def text_options(segmenter: str, dictionary: WordList, stop_words: WordList) -> TextOptions:
    return TextOptions(
        segmenter,
        tuple(dict.fromkeys(entry for line in _lines(dictionary) for entry in _entries(line))),
        tuple(word for line in _lines(stop_words) for word in _stop_words(line)),
    )


def _entries(line: str) -> Iterator[tuple[str, int | None]]:
    if entry := _ENTRY.fullmatch(line):
        yield entry[1], min(int(entry[2]), _MAX_FREQUENCY) if entry[2] else None
    if _NUMBERED.fullmatch(line):
        yield line, None


def _stop_words(line: str) -> list[str]:
    """Spaces separate words too, but for those in a short Latin phrase."""
    parts = _SEPARATOR.split(line)
    return [
        word for part in parts for word in ([part] if _PHRASE.fullmatch(part) else part.split())
    ]


def _lines(words: WordList) -> list[str]:
    if isinstance(words, str | Path):
        words = read_typed_file(Path(words).expanduser()).splitlines() if words else None
    if not isinstance(words, Iterable | None):
        raise InputError(f"A list of words must be a file or a list, not {words!r}.")
    return [] if words is None else [line for word in words if (line := str(word).strip())]


def read_typed_file(path: Path) -> str:
    """The text of a file that the user has typed, in whatever encoding it was saved."""
    from amscluster.corpus.decode import check_legible, decode

    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file. Check the path.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over the {_MAX_BYTES:,} bytes that a list of words may have.")
    text = decode(path.read_bytes())
    check_legible(text, path)
    return text
