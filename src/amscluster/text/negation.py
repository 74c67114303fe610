"""Keeping a negation with its word, so that 不好吃 does not count as 好吃."""

import re
from collections.abc import Container

from amscluster.text.normalise import HAN

ENGLISH_MARK = "not"
_CHINESE = re.compile(
    f"([不没未])(?<![^ ].)(?:是|有)?(?: ?(?:很|太|够|大|算|特别|那么|怎么))? ([{HAN}]+)"
)
# The apostrophe is a space by now, so "isn't" is ISN T.
_ENGLISH = re.compile(r"N(?:(?<![^ ]N)(?:OT|EVER)|( T)) (?:(?:VERY|SO|TOO) )?([A-Z]{2,})(?![^ ])")


def join_chinese(tokens: str, stopped: Container[str]) -> str:
    """`tokens` have one space between them, and more where the text had a break."""
    return _CHINESE.sub(lambda m: m[0] if m[2] in stopped else m[1] + m[2], tokens)


def join_english(spelt: str, stopped: Container[str]) -> str:
    def join(match: re.Match[str]) -> str:
        if match[2].lower() in stopped:
            return match[0]
        return ("N " if match[1] else "") + ENGLISH_MARK + match[2]

    return _ENGLISH.sub(join, spelt)
