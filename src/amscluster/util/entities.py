"""HTML's character references, in text that may not be HTML."""

import html
import re
from html.entities import html5

# As in HTML's attributes: without its semicolon, a name that runs on is none ("&region=cn").
_REFERENCE = re.compile(r"&(?:#(?:\d{1,9}|[xX][\da-fA-F]{1,8});?|[^\W_]{1,32}+(?:;|(?!=)))", re.A)


def unescape(text: str) -> str:
    return _REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    written = reference[0]
    return html.unescape(written) if written[1] == "#" else html5.get(written[1:], written)
