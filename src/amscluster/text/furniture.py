"""Words that belong to a site rather than to its news."""

import re
from collections import Counter

from amscluster.text.count import tokenise
from amscluster.text.options import TextOptions

_TAG_LENGTH = 24
_DIGITS, _BREAK = re.compile(r"\d+"), re.compile(r"\W+")
_FEWEST_TAGS = 10
_VARIANTS = 5


def furniture_words(
    kept: list[str], removed: list[list[str]], options: TextOptions
) -> tuple[str, ...]:
    """Words that are in tags and credits more often than anywhere else, such as a site's name.

    They also come in too many short variants for each to be learnt. `kept` and `removed` are as
    `Boilerplate.split` gives them.
    """
    tags: Counter[str] = Counter()
    for passages in removed:
        short = " ".join(passage for passage in passages if len(passage) <= _TAG_LENGTH)
        tags.update(set(_BREAK.split(_DIGITS.sub("", short.lower()))))
    rest = [text.lower() for text in kept]
    words = []
    for word in map(str.lower, tokenise(list(tags), options).terms.to_pylist()):
        tagged = [count for tag, count in tags.items() if word in tag]
        # The desk's name in one or two tags, as in "Daily Lottery", is a word of the news.
        telling = len(tagged) >= _VARIANTS or 2 * tags[word] > sum(tagged)
        common = len(word) > 1 and sum(tagged) >= _FEWEST_TAGS
        if telling and common and 0 < sum(word in text for text in rest) <= sum(tagged):
            words.append(word)
    return tuple(sorted(words))
