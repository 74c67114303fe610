"""The addresses of a listing whose pages go by number or by date."""

import datetime as dt
from collections.abc import Iterator

from amscluster_crawler.site import PLACEHOLDER, Listing

_MAX_NUMBERS = 40_000  # as days, over a century


def numbered_urls(listing: Listing, today: dt.date, since: dt.date | None = None) -> Iterator[str]:
    """The listing's own address, then those that its {page} or {date} gives."""
    template = listing.later_urls or listing.url
    start = 2 if listing.later_urls else 1
    start = start if listing.start is None else listing.start
    if listing.later_urls:
        yield _fill(listing.url, 1, today)
    if not listing.is_numbered:
        yield template
        return
    for index in range((today - since).days + 1 if since and listing.is_dated else _MAX_NUMBERS):
        yield _fill(template, start + index * listing.step, today - dt.timedelta(index))


def _fill(template: str, page: int, date: dt.date) -> str:
    values = {"page": page, "date": date}
    return PLACEHOLDER.sub(lambda match: format(values[match[1]], match[2] or ""), template)
