"""Whether a phrase says again what others do."""

import re
from collections.abc import Iterable
from functools import lru_cache

from amscluster.text.normalise import HAN, is_han

_RUN = re.compile(rf"[{HAN}]+|[^\W{HAN}]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ing|ers?|es?|s|y)$")


def distinct(phrases: Iterable[str], most: int) -> list[str]:
    """The first phrases that do not repeat one before them."""
    kept: list[str] = []
    for phrase in phrases:
        if not repeats(phrase, kept):
            kept.append(phrase)
            if len(kept) == most:
                break
    return kept


def repeats(phrase: str, others: list[str]) -> bool:
    return not all(map(_stems(phrase).isdisjoint, map(_stems, others)))


@lru_cache(maxsize=1000)
def _stems(phrase: str) -> set[str]:
    """Pairs of Chinese characters, and the starts of other words: Tory and Tories share one."""
    stems: set[str] = set()
    for run in _RUN.findall(phrase.lower()):
        if is_han(run[0]):
            stems.update(run[n : n + 2] for n in range(max(len(run) - 1, 1)))
        elif any(map(str.isdigit, run)):
            stems.add(run)
        else:
            stems.add(_ENDING.sub("", run)[:7])
    return stems
