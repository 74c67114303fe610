"""The rows of a listing in JSON, which may be behind a callback or in a script's variable."""

import re
from collections.abc import Iterator
from typing import Any

import chompjs
import jmespath

from amscluster_crawler.listings.rows import ListingError, Row, as_labels
from amscluster_crawler.site import Listing


def script_value(text: str, variable: str) -> str:
    """The page's text from the point where a script assigns data to this variable."""
    # A script may declare the variable empty before it fills it.
    assignment = re.search(rf"\b{re.escape(variable)}[\"']?\s*[=:]\s*(?=[\[{{](?!\s*[\]}}]))", text)
    if assignment:
        return text[assignment.end() :]
    if re.search(rf"\b{re.escape(variable)}\b", text):
        return "[]"
    raise ListingError(f"variable ({variable}) is in none of its scripts")


def json_rows(text: str, listing: Listing) -> list[Row]:
    try:
        data: Any = chompjs.parse_js_object(text, loader_kwargs={"strict": False})
    except (ValueError, RecursionError):
        raise ListingError("it is not HTML, a feed, a sitemap or JSON") from None
    items = _search(listing.rows, data, "rows")
    if not listing.link:
        if listing.label:
            raise ListingError("its label needs the settings link and label_from")
        return [Row(value) for value in _strings(items) if re.match(r"https?:|/", value)]
    if not isinstance(items, list):
        raise ListingError(f"rows ({listing.rows or 'not set'}) does not lead to a list")
    rows = []
    for item in items:
        link = _search(listing.link, item, "link")
        label = _search(listing.label_from, item, "label_from") if listing.label else []
        if isinstance(link, str | int):
            rows.append(Row(str(link), as_labels(label if isinstance(label, list) else [label])))
    if items and not rows:
        raise ListingError(f"link ({listing.link}) is in none of its {len(items)} rows")
    return rows


def _search(path: str | None, data: Any, setting: str) -> Any:
    try:
        return jmespath.search(path, data) if path else data
    except jmespath.exceptions.JMESPathError:
        raise ListingError(f"it is JSON, but {setting} ({path}) is not a JMESPath") from None


def _strings(data: Any) -> Iterator[str]:
    stack = [data]
    while stack:
        value = stack.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | dict):
            stack += reversed(value.values() if isinstance(value, dict) else value)
