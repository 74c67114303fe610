"""API keys in a listing's address, which must reach its site and no file or log of ours."""

import logging
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from amscluster.util.urls import without_credentials

MASK = "***"
_MIN_LENGTH = 8  # a shorter value is hidden only behind its name: alone it could be anything
_NAMED = re.compile(
    r"(?<=[?&;])((?:[\w.-]*(?:key|token|secret|password|passwd|pwd|signature|credentials?|session"
    r"|sessionid|ticket)|(?:[\w.-]*[_.-])?(?:auth|authorization|pass|sig|sign|sid|jwt|ak|sk|user"
    r"|username|appid|appcode|access_?code))=)([^&#\s'\"<>]*[^&#\s'\"<>,.:;)])",
    re.I,
)
# Under any name, or in the path: 20 or more letters and digits, mixed.
_RANDOM = re.compile(r"(?=[\w-]*?(?:[A-Za-z]\d+[A-Za-z].*?){2})[A-Za-z\d]{20,}", re.ASCII)


class Secrets:
    """The API keys and tokens found in some addresses, and ways to keep them out of a text."""

    def __init__(self, urls: Iterable[str] = ()) -> None:
        found = set()
        for url in urls:
            found |= {value for _, value in _NAMED.findall(url)} | set(_RANDOM.findall(url))
        spelt = {each for v in found for each in (v, unquote(v), quote(unquote(v), safe=""))}
        self.any = bool(found)
        self._values = sorted(
            (value for value in spelt if len(value) >= _MIN_LENGTH), key=lambda v: (-len(v), v)
        )

    def hide(self, text: str) -> str:
        """The text with *** in place of every key and password."""
        text = _NAMED.sub(rf"\1{MASK}", without_credentials(text))
        for value in self._values:
            text = text.replace(value, MASK)
        return text

    def strip(self, link: str) -> str:
        """An article's address without the parameters in which a listing handed its key on."""
        address, _, query = link.partition("?")
        if not any(value in query for value in self._values):
            return link
        kept = [pair for pair in query.split("&") if not any(v in pair for v in self._values)]
        return f"{address}?{'&'.join(kept)}" if kept else address

    def mask(self, link: str) -> str:
        """The link with each key's number in place of the key. `unmask` reverses this."""
        for number, value in enumerate(self._values):
            link = link.replace(value, f"<{number}>")
        return link

    def unmask(self, link: str) -> str:
        for number, value in enumerate(self._values):
            link = link.replace(f"<{number}>", value)
        return link

    def hide_in_logs(self) -> None:
        """Hide the keys in all later log records, since Scrapy logs the addresses that fail."""
        make_record = logging.getLogRecordFactory()

        def make_hidden(*args: object, **kwargs: object) -> logging.LogRecord:
            record = make_record(*args, **kwargs)
            record.msg, record.args = self.hide(record.getMessage()), ()
            if record.exc_info:
                record.exc_text = self.hide(logging.Formatter().formatException(record.exc_info))
            return record

        logging.setLogRecordFactory(make_hidden)


def hide(url: str) -> str:
    """The address with *** in place of any key or password in it."""
    return Secrets([url]).hide(url)
