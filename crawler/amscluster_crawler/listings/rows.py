"""What every parser of listings returns: a page of rows, each with one link."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from amscluster.corpus.dates import parse_date
from amscluster_crawler.config import Period
from amscluster_crawler.reasons import Reason

_SLACK = dt.timedelta(1)  # a listing may date an article in another time zone than its page does
_URL_DATE = re.compile(r"/((?:19|20)\d\d)[-/]?(\d\d)[-/]?(\d\d)/")


class ListingError(Exception):
    """The page is not what the listing's settings describe; the message names the setting."""


class Row(NamedTuple):
    """One link of a listing, with the labels and dates that the listing gives it."""

    url: str
    labels: tuple[str, ...] = ()
    aside: bool = False  # in what looks like a sidebar, where other categories' news is shown
    published: str = ""
    changed: str = ""

    def first_day(self) -> dt.date | None:
        """The day of publication, if the listing or the address gives it."""
        in_url = _URL_DATE.search(self.url)
        return parse_date(self.published or ("-".join(in_url.groups()) if in_url else ""))

    def latest_day(self) -> dt.date | None:
        """A day by which the article had appeared, if one is known."""
        return self.first_day() or parse_date(self.changed)

    def outside(self, period: Period) -> Reason | None:
        """Why the article lies outside the period, if the row shows that without a request."""
        if period.since and (day := self.latest_day()) and day + _SLACK < period.since:
            return Reason.TOO_OLD
        if period.until and (day := self.first_day()) and day - _SLACK > period.until:
            return Reason.TOO_NEW
        return None


@dataclass
class ListingPage:
    """The rows of one listing page, and its links to further pages."""

    rows: list[Row]
    next_urls: list[str] = field(default_factory=list)
    is_sitemap: bool = False
    pager: dict[int, str] = field(default_factory=dict)  # links that are bare page numbers
    versions: dict[str, str] = field(default_factory=dict)  # of an index's sitemaps, if it says


def as_labels(texts: Iterable[object]) -> tuple[str, ...]:
    """The texts as labels, without the brackets that sites put around them."""
    return tuple(str(text).strip().strip("[]【】［］()（）〔〕|").strip() for text in texts)
