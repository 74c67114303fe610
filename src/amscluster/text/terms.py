"""Which tokens count as terms, and how those are written."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.text.languages import FOREIGN
from amscluster.text.normalise import HAN, is_han, normalise
from amscluster.text.options import TextOptions
from amscluster.text.spelling import ENGLISH_MARK, joined, spelling

LONGEST_TERM = 40
# The English stop list was made for web search; these are words of the news.
_TOPICAL = {"ai", "bill", "computer", "fire", "microsoft", "novel", "research", "tv", "uk", "web"}
_OTHER_SCRIPTS = ["ar", "el", "he", "hi", "ja", "ko", "ru", "th", "uk"]
_LONG_NUMBER = re.compile(r"(?:\d\D*){7}")  # of a phone, an account or an identity card


def can_be_term(term: str) -> bool:
    if len(term) == 1:
        return is_han(term)
    if len(term) >= 7 and _LONG_NUMBER.search(term[:LONGEST_TERM]):
        return False
    return 1 < len(term) <= LONGEST_TERM and not term.isdecimal()


def terms_of(tokens: pa.StringArray, options: TextOptions) -> pa.StringArray:
    """The term of each token, or null. Most are Chinese words that stand as they are."""
    is_odd = pc.or_(
        pc.match_substring_regex(tokens, f"[^{HAN}]"), pc.is_in(tokens, _listed(options))
    )
    is_odd = pc.or_(is_odd, pc.greater(pc.binary_length(tokens), LONGEST_TERM))
    terms = list(map(term_of(options), tokens.filter(is_odd).to_pylist()))
    return pc.replace_with_mask(tokens, is_odd, pa.array(terms, pa.string()))


@lru_cache(maxsize=4)
def _listed(options: TextOptions) -> pa.StringArray:
    return pa.array(["", *stop_words(options), *as_written(options)])


@lru_cache(maxsize=4)
def term_of(options: TextOptions) -> Callable[[str], str | None]:
    """A function from a token to its term, if it has one.

    Terms are in lower case, but for acronyms that would then be stop words.
    """
    stopped, written = stop_words(options), as_written(options)
    unwanted = _closed_up(options.stop_words + options.site_words)

    def term(token: str) -> str | None:
        word = token.lower()
        if not can_be_term(word):
            return None
        if word in stopped:
            is_acronym = token.isascii() and token.islower() and word not in unwanted
            return token.upper() if is_acronym else None
        if token.startswith(ENGLISH_MARK):
            return f"not {word.removeprefix(ENGLISH_MARK)}"
        return written.get(word, word)

    return term


def as_written(options: TextOptions) -> dict[str, str]:
    """The dictionary's words that have a space or hyphen, by their closed-up form."""
    words = ((spelling(word).strip().lower(), word) for word, _ in options.dictionary)
    return {joined(key): " ".join(normalise(word).split()) for key, word in words if " " in key}


@lru_cache(maxsize=4)
def stop_words(options: TextOptions) -> frozenset[str]:
    import stopwordsiso

    built_in = stopwordsiso.stopwords(["zh", "en"]) - _TOPICAL
    # The longer words of these lists include Moscow and life.
    others = stopwordsiso.stopwords(_OTHER_SCRIPTS)
    built_in |= {word for word in others if len(word) <= 3 and FOREIGN.match(word)}
    built_in |= {word.lower() for word in options.site_words}
    # A word in the user's dictionary is wanted, whatever the built-in lists say.
    wanted = _closed_up(word for word, _ in options.dictionary)
    return frozenset((built_in - wanted) | _closed_up(options.stop_words))


def _closed_up(words: Iterable[str]) -> set[str]:
    return {joined(spelling(word)).lower() for word in words}
