"""Text as the segmenters see it: words in upper case, and spaces for everything else.

A negation stays with its word, so that 不好吃 does not count as 好吃.
"""

import re
import unicodedata
from collections.abc import Container, Sequence

from amscluster.text.normalise import (
    HAN,
    SPACE,
    CharacterMap,
    code_points,
    fold_each,
    from_code_points,
)

_LINK = re.compile(r"(?:https?://|www\.)[!-~]+", re.I)
_MAIL = re.compile(r"(?a)(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_MODEL_NUMBER = re.compile(r"-(?<=[A-Za-z]-)(?=\d)")  # F-16 and F16 are one term
_INITIALS = re.compile(r"\.(?<=[A-Z]\.)(?<![A-Za-z.][A-Z]\.)[A-Z](?:\.[A-Z])*(?![A-Za-z])")
# Three words in a row are a headline in capitals.
_CAPITALS = re.compile(r"[A-Z](?<![A-Za-z0-9].)[A-Z]*(?:((?:[ '][A-Z]+){2,})|[A-Z])(?![A-Za-z0-9])")
_LONGEST_ACRONYM = 4
_BETWEEN_TEXTS = "\x1e"  # folding leaves no control characters

ENGLISH_MARK = "not"
_CHINESE_NEGATION = re.compile(
    f"([不没未])(?<![^ ].)(?:是|有)?(?: ?(?:很|太|够|大|算|特别|那么|怎么))? ([{HAN}]+)"
)
# The apostrophe is a space by now, so "isn't" is ISN T.
_ENGLISH_NEGATION = re.compile(
    r"N(?:(?<![^ ]N)(?:OT|EVER)|( T)) (?:(?:VERY|SO|TOO) )?([A-Z]{2,})(?![^ ])"
)


def spelling(text: str) -> str:
    """One text as the segmenters see it."""
    return spell_each([text])[0]


def spell_each(texts: Sequence[str], stopped: Container[str] = ()) -> list[str]:
    """The texts as the segmenters see them.

    Acronyms that would pass for `stopped` words, such as WHO, are marked by lower case.
    """
    text = _BETWEEN_TEXTS.join(map(without_addresses, fold_each(texts)))
    text = _INITIALS.sub(lambda match: match[0].replace(".", ""), _MODEL_NUMBER.sub("", text))
    codes = _word_characters(code_points(text))
    for match in _CAPITALS.finditer(text):
        if not match[1] and len(match[0]) <= _LONGEST_ACRONYM and match[0].lower() in stopped:
            codes[match.start() : match.end()] += ord("a") - ord("A")
    return from_code_points(codes).split(_BETWEEN_TEXTS)[: len(texts)]


def without_addresses(text: str) -> str:
    """The text with a space in place of each web or e-mail address."""
    if "://" in text or "www." in text or "WWW." in text:
        text = _LINK.sub(" ", text)
    return _MAIL.sub(" ", text) if "@" in text else text


def joined(word: str) -> str:
    return word.replace(" ", "")


@CharacterMap
def _word_characters(character: str) -> int:
    # jieba's dictionary spells its mixed words in upper case: A股, B超, T恤.
    if character.isalnum() or unicodedata.category(character) in ("Mn", "Mc"):
        return ord(character.upper() if character.isascii() else character)
    return ord(character) if character == _BETWEEN_TEXTS else SPACE


def join_chinese(tokens: str, stopped: Container[str]) -> str:
    """Chinese tokens with each negation joined to the word that follows it.

    `tokens` have one space between them, and more where the text had a break.
    """
    return _CHINESE_NEGATION.sub(lambda m: m[0] if m[2] in stopped else m[1] + m[2], tokens)


def join_english(spelt: str, stopped: Container[str]) -> str:
    """Spelt English with each negation joined to the word that follows it."""

    def join(match: re.Match[str]) -> str:
        if match[2].lower() in stopped:
            return match[0]
        return ("N " if match[1] else "") + ENGLISH_MARK + match[2]

    return _ENGLISH_NEGATION.sub(join, spelt)
