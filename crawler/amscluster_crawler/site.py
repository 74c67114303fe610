"""A news site as data: where its listings are, which links are articles, where their text is."""

import datetime as dt
import hashlib
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from amscluster_crawler.credentials import Secrets, hide

PLACEHOLDER = re.compile(r"\{(page|date)(?::([^{}]*))?\}")
_MAX_NUMBERS = 40_000  # of a listing's pages; as days, over a century
_DEFAULT_PORTS = {"http": 80, "https": 443}


@lru_cache(maxsize=256)  # each middleware asks
def host_of(url: str) -> str | None:
    """The host, less www. and with any unusual port; None unless the URL is http or https."""
    try:
        parts = urlsplit(url)
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if not name or parts.scheme not in _DEFAULT_PORTS:
        return None
    name = name.removeprefix("www.")
    return name if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{name}:{port}"


def _check_url(url: str) -> str:
    shown = repr(hide(url))
    if not host_of(url):
        raise ValueError(f"{shown} must be a whole address that starts with http:// or https://")
    if "@" in urlsplit(url).netloc:
        raise ValueError("an address must hold no user name or password: the corpus would too")
    for name, form in PLACEHOLDER.findall(url):
        if name == "page" and not re.fullmatch(r"(0\d)?d?", form):
            raise ValueError(f"write the page number in {shown} as {{page}} or {{page:02d}}")
    if unknown := re.search(r"\{\w+\}", PLACEHOLDER.sub("", url)):
        raise ValueError(f"{unknown[0]} in {shown} must be {{page}} or like {{date:%Y/%m%d}}")
    return url


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _as_list(value: Any) -> Any:
    if value is None:
        return []
    return [value] if isinstance(value, str | dict) else value


Url = Annotated[str, AfterValidator(_check_url)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_check_pattern)]
Strings = Annotated[list[str], BeforeValidator(_as_list)]


class StrictModel(BaseModel):
    """A part of the config in which an unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
    )


class ListingRules(StrictModel):
    """How to read a listing. rows, link and label_from are CSS in HTML, and JMESPath in JSON."""

    rows: str | None = None
    link: str | None = None
    link_template: str | None = None
    label_from: str | None = None
    variable: str | None = None
    next: str | None = None
    query: str | None = None
    start: int | None = Field(default=None, ge=0)
    step: int = Field(default=1, ge=1)
    max_pages: int | None = Field(default=None, ge=1)


class Listing(ListingRules):
    """One list of a category's articles: a page and its successors, a feed or a sitemap."""

    url: Url
    later_urls: Url | None = None
    label: str | None = None
    article_urls: Pattern | None = None

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.later_urls and not PLACEHOLDER.search(self.later_urls):
            raise ValueError("later_urls needs {page} or {date:FORMAT} in it")
        if self.link_template and "{}" not in self.link_template:
            raise ValueError("link_template needs {} where the row's link goes")
        if self.link_template and not self.link:
            raise ValueError("link_template needs link, the field that fills it")
        return self

    @cached_property
    def key(self) -> str:
        """A digest of the settings that choose the listing's articles.

        It is stored with each page, which counts only while the site has a listing with this key.
        """
        choice = self.model_dump_json(
            exclude={"next", "query", "start", "step", "max_pages", "later_urls"}, exclude_none=True
        )
        return hashlib.sha256(choice.encode()).hexdigest()[:16]

    @property
    def is_dated(self) -> bool:
        return "{date" in (self.later_urls or self.url)

    @property
    def is_numbered(self) -> bool:
        return bool(PLACEHOLDER.search(self.later_urls or self.url))

    @property
    def urls(self) -> list[str]:
        """Every address in its settings."""
        return [*filter(None, (self.with_query(self.url), self.later_urls, self.link_template))]

    def with_query(self, url: str) -> str:
        """The address to ask for one of the listing's pages."""
        for pair in (self.query or "").lstrip("?&").split("&"):
            if pair and not re.search(rf"[?&]{re.escape(pair.partition('=')[0])}=", url):
                url += f"{'&' if '?' in url else '?'}{pair}"
        return url


class Site(StrictModel):
    """One site's settings: its categories' listings, and the selectors for its articles."""

    listing: ListingRules = ListingRules()
    categories: dict[str, Annotated[list[Listing], BeforeValidator(_as_list)]]
    article_urls: Pattern
    skip_urls: Pattern | None = None
    hosts: Strings = []
    body: str | None = None
    title: str | None = None
    date: str | None = None
    remove: Strings = []

    @model_validator(mode="before")
    @classmethod
    def _spell_out_listings(cls, site: Any) -> Any:
        """A listing may be a bare URL, and takes what it leaves unsaid from `listing`."""
        if not isinstance(site, dict) or not isinstance(site.get("categories"), dict):
            return site
        given = site.get("listing")
        given = given if isinstance(given, dict) else {}
        shared = {key: given[key] for key in ListingRules.model_fields if key in given}

        def spell_out(listing: Any) -> Any:
            listing = {"url": listing} if isinstance(listing, str) else listing
            return shared | listing if isinstance(listing, dict) else listing

        categories = {name: _as_list(value) for name, value in site["categories"].items()}
        for name, listings in categories.items():
            if isinstance(listings, list):
                categories[name] = [spell_out(listing) for listing in listings]
        return site | {"categories": categories}

    @model_validator(mode="after")
    def _check_categories(self) -> Self:
        if not self.listings:
            raise ValueError("categories needs at least one category with a listing")
        for category, listings in self.listings.items():
            for listing in listings:
                if (other := self.category_of[listing.key]) != category:
                    raise ValueError(
                        f"{category} and {other} both list {hide(listing.url)}; give each its "
                        "own listing, or tell them apart with the listing's label or article_urls"
                    )
        return self

    @cached_property
    def listings(self) -> dict[str, list[Listing]]:
        """The categories in use: an empty one is how a user removes it from a preset."""
        return {category: listings for category, listings in self.categories.items() if listings}

    @property
    def all_listings(self) -> list[Listing]:
        return list(chain.from_iterable(self.listings.values()))

    @cached_property
    def category_of(self) -> dict[str, str]:
        """The category of each listing's key."""
        return {each.key: name for name, listings in self.listings.items() for each in listings}

    @cached_property
    def own_hosts(self) -> frozenset[str]:
        """The hosts of the listings, those that article_urls spells out, and `hosts`."""
        urls = [url for each in self.all_listings for url in each.urls]
        spelt = re.findall(
            r"(?://|^\^?)((?:[\w-]+\.)+[\w-]+(?::\d+)?)/", self.article_urls.replace("\\.", ".")
        )
        urls += [host if "//" in host else f"http://{host}" for host in (*self.hosts, *spelt)]
        return frozenset(host for url in urls if (host := host_of(url)))

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(url for each in self.all_listings for url in each.urls)

    def shown(self, **choice: Any) -> dict[str, Any]:
        """The settings, with the API keys in listings' addresses hidden."""
        settings = self.model_dump(**choice)
        shown = [settings.get("listing", {}), *chain(*settings["categories"].values())]
        for listing in shown if self.secrets.any else ():
            for name in ("url", "later_urls", "link_template", "query"):
                if listing.get(name):
                    listing[name] = self.secrets.hide(f"?{listing[name]}")[1:]
        return settings

    def is_article(self, url: str) -> bool:
        return bool(re.search(self.article_urls, url)) and not self.is_skipped(url)

    def is_skipped(self, url: str) -> bool:
        return bool(self.skip_urls and re.search(self.skip_urls, url))


def numbered_urls(listing: Listing, today: dt.date, since: dt.date | None = None) -> Iterator[str]:
    """The addresses of a listing's pages: its own, then those that {page} or {date} gives."""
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
