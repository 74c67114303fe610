"""What a listing page comes to, whatever its form."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from amscluster.corpus.dates import parse_date

_URL_DATE = re.compile(r"/((?:19|20)\d\d)[-/]?(\d\d)[-/]?(\d\d)/")


class ListingError(Exception):
    """The page is not what the listing's settings describe; the message names the setting."""


class Row(NamedTuple):
    url: str
    labels: tuple[str, ...] = ()
    aside: bool = False  # in what looks like a sidebar, where other categories' news is shown
    published: str = ""
    changed: str = ""

    def first_day(self) -> dt.date | None:
        """When the listing or the address says that the article appeared."""
        in_url = _URL_DATE.search(self.url)
        return parse_date(self.published or ("-".join(in_url.groups()) if in_url else ""))

    def latest_day(self) -> dt.date | None:
        """A day by which it had appeared."""
        return self.first_day() or parse_date(self.changed)


@dataclass
class ListingPage:
    rows: list[Row]
    next_urls: list[str] = field(default_factory=list)
    is_sitemap: bool = False
    pager: dict[int, str] = field(default_factory=dict)  # links that are bare page numbers
    versions: dict[str, str] = field(default_factory=dict)  # of an index's sitemaps, if it says


def as_labels(texts: Iterable[object]) -> tuple[str, ...]:
    return tuple(str(text).strip().strip("[]【】［］()（）〔〕|").strip() for text in texts)
