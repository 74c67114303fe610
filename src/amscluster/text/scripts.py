"""Words in scripts other than Chinese and Latin, which jieba would cut into single letters."""

import re
import unicodedata
from collections.abc import Callable

from amscluster.text.normalise import HAN, is_japanese

FOREIGN = re.compile(f"[^ 0-9A-Za-z{HAN}]")
# These two are slow to compile, and most corpora never need them.
# Japanese changes script between a word and its ending, which is nearly as good as a space.
_RUN = (
    f"[{HAN}々]+|[0-9A-Za-z]+|[ァ-ヺー]+|を|[ぁ-ゑん-ゖ][ぁ-ゑん-ゖー]*|[^ 0-9A-Za-z{HAN}々ぁ-ー]+"
)
_OUTSIDE_CHINESE = f"([^ 0-9A-Za-z{HAN}]+)"
_PARTICLES = re.compile("^(?:から|まで|[のがはにでともへ])(?=...)|(?<=...)[のがはにともへ]$")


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
