"""Telling a redirect to another article from one that follows an article that has moved."""

import re
from posixpath import splitext
from urllib.parse import parse_qsl, urlsplit

from amscluster_crawler.site import Site

_ID = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?:\d\d){0,2}(?!\d))\d{4,}")  # not a date


def leads_elsewhere(link: str, url: str, listing: str, site: Site) -> bool:
    """Whether a listing's link ended at an article that the listing does not vouch for."""
    if link == url or listing not in site.category_of:
        return False
    return _changes_category(link, url, site.category_of[listing], site) or (
        site.is_article(url) and _changes_article(link, url)
    )


def _changes_category(link: str, url: str, category: str, site: Site) -> bool:
    gained = set(_sections(url)) - set(_sections(link))
    own = {name for listing in site.listings[category] for name in _sections(listing.url)}
    for other, listings in site.listings.items():
        for listing in listings if other != category else ():
            pattern = listing.article_urls
            if pattern and re.search(pattern, url) and not re.search(pattern, link):
                return True
            telling = [name for name in _sections(listing.url) if name not in own]
            if gained & ({other, *telling[-1:]} - own):
                return True
    return False


def _sections(url: str) -> list[str]:
    """The words that may name a section: the subdomain, and whole steps of the path."""
    parts = urlsplit(url)
    names = [(parts.hostname or "").partition(".")[0], *splitext(parts.path)[0].split("/")]
    return [name.lower() for name in names if name.isalpha() and name not in ("www", "m", "index")]


def _changes_article(link: str, url: str) -> bool:
    """Whether the addresses are of one form, with different ids. A short link has another form."""
    before, after = urlsplit(link), urlsplit(url)
    (folder, name, suffix), (new_folder, new_name, new_suffix) = map(
        _steps, (before.path, after.path)
    )
    if name == new_name:
        values = dict(parse_qsl(after.query, encoding="latin-1"))
        return any(
            key.lower().endswith("id") and values.get(key, value) != value
            for key, value in parse_qsl(before.query, encoding="latin-1")
        )
    if set(_ID.findall(before.path)) & set(_ID.findall(after.path)):
        return False
    if re.match(rf"{re.escape(name)}[\W_]", new_name):  # it has gained a title or a page number
        return False
    is_sibling = re.sub(r"\d+", "0", folder) == re.sub(r"\d+", "0", new_folder)
    return suffix == new_suffix and (
        is_sibling or (bool(suffix) and folder.count("/") == new_folder.count("/"))
    )


def _steps(path: str) -> tuple[str, str, str]:
    folder, _, last = path.lower().rstrip("/").rpartition("/")
    return folder, *splitext(last)
