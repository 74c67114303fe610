"""Addresses as they may be shown to others: without passwords, keys, tokens and signatures."""

import re

_CREDENTIALS = re.compile(r"://[^/?#\s]*@")
# The names of parameters that are secret whatever they hold, as in api_key and X-Amz-Signature.
# Xiaohongshu's xsec_token is in every link that it gives out, and a post does not open without it.
_SECRET_NAME = r"""(?!xsec_token)(?:
    [a-z\d_.-]{0,40}(?:token|secret|password|passwd|signature|credentials?|sess(?:ion)?[_-]?id
        |(?:api|app|access|auth|secret|private|client|user|session|subscription|license|export
            |sign)[_-]?(?:key(?:[_-]?id)?)|(?:app|access|auth)[_-]?code|[_-]ticket)
    |(?:[a-z\d_.-]{0,40}[_.-])?(?:auth|authorization|pass|pwd|sig|sign|hmac|jwt|ak|sk))"""
# These also name a section, an article or a search word: a number or a word is no secret.
_DOUBTFUL_NAME = (
    r"(?:key|sid|session|ticket)(?!=(?:\d+|(?-i:[a-z]{1,12})|(?:%[89a-f]\w)+)(?![\w%-]))"
)
_NAME = rf"(?:{_SECRET_NAME}|{_DOUBTFUL_NAME})"
_FLAGS = re.ASCII | re.IGNORECASE | re.VERBOSE
# A value ends at a space, a quote or a Chinese character, and before the end of a sentence.
_VALUE = r"[\w%+/=~*!$@|:.,-]*[\w%+/=~*$@|-]"
_PARAMETER = re.compile(rf"(&amp;|[?#&;]){_NAME}={_VALUE}(&amp;|&)?", _FLAGS)
# The same in an address that is itself the value of a parameter.
_ESCAPED = re.compile(rf"(%3F|%23|%26){_SECRET_NAME}%3D(?:(?!%26|%23)[\w%.~+-])+(%26)?", _FLAGS)
# What every text with a secret has, for a quick first look.
MAY_BE_SECRET = r"[?#&;][\w.-]+=|%3[Dd]|://[^/?#\s]*@"
_OPENERS = ("?", "#", "%3F", "%3f", "%23")


def without_credentials(text: str) -> str:
    """The text with `user:password@` taken out of its addresses."""
    return _CREDENTIALS.sub("://", text) if "@" in text else text


def without_secrets(text: str) -> str:
    """The text with credentials and secret parameters taken out of its addresses.

    The other parameters stay, so `/a?access_token=x&page=2` becomes `/a?page=2`.
    """
    for sign, pattern in (("=", _PARAMETER), ("%3", _ESCAPED)):
        found = sign in text
        while found:  # a match takes the separator with which the next one would start
            text, count = pattern.subn(_separator, text)
            found = count > 0
    return without_credentials(text)


def _separator(parameter: re.Match[str]) -> str:
    before, after = parameter.groups("")
    return before if after and before in _OPENERS else after
