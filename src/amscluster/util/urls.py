"""Addresses as they may be shown to others."""

import re

_CREDENTIALS = re.compile(r"://[^/?#\s]*@")


def without_credentials(text: str) -> str:
    """The text with `user:password@` taken out of its URLs."""
    return _CREDENTIALS.sub("://", text) if "@" in text else text
