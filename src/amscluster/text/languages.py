"""The scripts that a corpus is written in, and words in scripts other than Chinese and Latin."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from amscluster.text.normalise import HAN, is_japanese
from amscluster.util.errors import InputError

_UNSPACED = {
    "Thai": "\u0e01-\u0e4e",
    "Lao": "\u0e81-\u0ecd",
    "Tibetan": "\u0f40-\u0fbc",
    "Burmese": "\u1000-\u109f",
    "Khmer": "\u1780-\u17d3",
}
_EXAMINED = 300, 300  # texts, and characters of each

FOREIGN = re.compile(f"[^ 0-9A-Za-z{HAN}]")
# These two are slow to compile, and most corpora never need them.
# Japanese changes script between a word and its ending, which is nearly as good as a space.
_RUN = (
    f"[{HAN}々]+|[0-9A-Za-z]+|[ァ-ヺー]+|を|[ぁ-ゑん-ゖ][ぁ-ゑん-ゖー]*|[^ 0-9A-Za-z{HAN}々ぁ-ー]+"
)
_OUTSIDE_CHINESE = f"([^ 0-9A-Za-z{HAN}]+)"
_PARTICLES = re.compile("^(?:から|まで|[のがはにでともへ])(?=...)|(?<=...)[のがはにともへ]$")


def languages(texts: Sequence[str]) -> list[str]:
    """The scripts that a tenth or more of the texts are in, commonest first."""
    found = Counter(filter(None, (_script(text[: _EXAMINED[1]]) for text in texts[: _EXAMINED[0]])))
    return [name for name, count in found.most_common() if 10 * count >= found.total()]


def _script(text: str) -> str | None:
    if is_japanese(text):
        return "Japanese"
    sizes = Counter(map(_script_of, filter(str.isalpha, text)))
    sizes["Chinese"] = 5 * sizes.pop("Cjk", 0)  # Chinese text borrows Latin words freely
    return sizes.most_common(1)[0][0] if sizes.total() else None


@cache
def _script_of(letter: str) -> str:
    return unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "other").split()[0].title()


def check_language(texts: Sequence[str], segmenter: str) -> None:
    """Refuse a corpus of which much is in a script whose words we cannot find."""
    if segmenter == "whitespace":
        return
    examined = "".join(text[: _EXAMINED[1]] for text in texts[: _EXAMINED[0]])
    for language, letters in _UNSPACED.items():
        if 4 * len(re.findall(f"[{letters}]", examined)) > len(examined):
            raise InputError(
                f"Much of the text is {language}, which has no spaces between its words, and "
                "amscluster has no segmenter for it. Put spaces between the words with a tool for "
                f"{language}, and give --segmenter whitespace."
            )


def cut_mixed(text: str, cut: Callable[[str], list[str]]) -> list[str]:
    """The tokens of spelt text that has foreign letters; `cut` takes the Chinese."""
    text = unicodedata.normalize("NFC", text)
    if is_japanese(text):
        runs = re.findall(_RUN, text)
        return [_PARTICLES.sub("", run) if "ぁ" <= run[0] <= "ゖ" else run for run in runs]
    tokens: list[str] = []
    for place, part in enumerate(re.split(_OUTSIDE_CHINESE, text)):
        tokens += [part] if place % 2 else cut(part)
    return tokens
