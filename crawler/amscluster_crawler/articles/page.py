"""An article's page, as it is downloaded and stored."""

import re
from dataclasses import dataclass
from functools import cached_property

from amscluster.corpus.decode import choose_codec, decode
from amscluster_crawler.addresses import address_key


@dataclass(frozen=True)
class Page:
    """An article's response, with the listing that led to it."""

    link: str  # as listed
    url: str  # after redirects
    listing: str  # the listing's key
    rank: int  # the link's place in the listing
    content_type: str
    body: bytes
    headers: bytes = b""  # further HTTP header lines to store
    later: tuple["Page", ...] = ()  # the article's other pages
    is_whole: bool = True  # False if a kill lost some of its other pages

    @property
    def is_html(self) -> bool:
        return bool(re.search("html|xml|text/plain|^$", self.content_type.split(";")[0], re.I))

    @cached_property
    def encoding(self) -> str:
        return choose_codec(self.body)

    @cached_property
    def html(self) -> str:
        return decode(self.body, self.encoding)

    def address_keys(self) -> list[int]:
        """The keys of its link, of its address, and of its other pages' addresses."""
        return [address_key(url) for url in (self.link, self.url, *(p.url for p in self.later))]
