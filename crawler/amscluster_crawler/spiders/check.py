"""The spider that tries each of a site's listings, and an article or two of each."""

from collections.abc import Callable
from contextlib import aclosing

from amscluster.util.errors import InputError
from amscluster_crawler.addresses import address_key
from amscluster_crawler.articles.candidate import examine, read_article
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.net.fetch import FetchError
from amscluster_crawler.reasons import Reason, advice
from amscluster_crawler.site import Listing
from amscluster_crawler.spiders.base import SiteSpider
from amscluster_crawler.spiders.download import fetch_article
from amscluster_crawler.spiders.walk import ListingWalk, SharedPages

_WANTED = 2  # usable articles of a listing
_MAX_TRIED = 5  # a gallery or two at its top is no fault


class CheckSpider(SiteSpider):
    """The spider of `amscluster check-site`. It stores nothing, and reports through `show`."""

    name = "check"

    def __init__(self, site: str, config: CrawlConfig, show: Callable[[str], None]) -> None:
        super().__init__(site, config)
        self.show = lambda line: show(self.site.secrets.hide(line))
        self.shared_pages: SharedPages = {}
        self.texts: set[int] = set()

    async def work(self) -> None:
        failed = []
        for category, listings in self.site.listings.items():
            self.show(category)
            if not all([await self._check(listing) for listing in listings]):
                failed.append(category)
        if failed:
            raise InputError(
                f"{self.site_name} failed its check in {', '.join(failed)}. Mend the settings "
                f"marked FAILED under crawl.sites.{self.site_name} in your config."
            )

    async def _check(self, listing: Listing) -> bool:
        self.show(f"  {listing.url}" + (f" [{listing.label}]" if listing.label else ""))
        seen: set[int] = set()

        def is_new(link: str) -> bool:
            count = len(seen)
            seen.add(address_key(link))
            return len(seen) > count

        walk = ListingWalk(self, listing, is_new, self.shared_pages)
        unmatched: list[set[str]] = []  # for each usable article
        tried = 0
        async with aclosing(walk.pages()) as pages:
            while tried < _MAX_TRIED and len(unmatched) < _WANTED:
                if not (page := await anext(pages, None)):
                    break
                for row in page.rows[: _MAX_TRIED - tried]:
                    tried += 1
                    if (names := await self._try_article(row.url, listing, seen)) is not None:
                        unmatched.append(names)
                    if len(unmatched) == _WANTED:
                        break
        if not walk.links_found:
            faults = [f"no article links: {walk.ending}"]
        elif not unmatched:
            faults = [f"none of {tried} articles is usable"]
        else:
            faults = [
                f"the {name} selector ({getattr(self.site, name)}) finds no {name}"
                for name in sorted(set.intersection(*unmatched))
            ]
        for fault in faults:
            self.show(f"    FAILED: {fault}")
        return not faults

    async def _try_article(self, link: str, listing: Listing, listed: set[int]) -> set[str] | None:
        """Show what comes of an article; if it is usable, return the selectors that failed."""
        self.show(f"    {link}")
        try:
            page = await fetch_article(
                self, link, listing.key, 0, lambda url: address_key(url) in listed
            )
        except FetchError as error:
            self.show(f"      dropped: {advice(error.reason, self.site_name)} ({error})")
            return None
        found = examine(page, self.site, self.config.min_characters)
        flaw = found.flaw or (Reason.REPRINT if found.text_key in self.texts else None)
        if flaw:
            self.show(f"      dropped: {advice(Reason(flaw), self.site_name)}")
            return None
        self.texts.add(found.text_key)
        text = " ".join(found.text.split())
        self.show(f"      title: {found.title or '(none)'}")
        self.show(f"      date:  {found.date or '(none)'}")
        if page.later:
            self.show(f"      pages: {len(page.later) + 1}")
        self.show(f"      body:  {len(found.text)} characters: {text[:40]} … {text[40:][-30:]}")
        missed = read_article(page.html, page.url, self.site).missed
        return set(missed) | ({"date"} if self.site.date and not found.date else set())
