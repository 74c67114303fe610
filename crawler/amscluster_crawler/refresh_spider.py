"""The spider that stores what a site has published since the last crawl, as one batch."""

import asyncio
from collections import Counter
from contextlib import suppress

from amscluster.util.errors import InputError
from amscluster_crawler.digest import LATER, open_batch
from amscluster_crawler.reasons import LISTING_BROKE, Reason
from amscluster_crawler.refresh_walk import RefreshWalk
from amscluster_crawler.seal import seal
from amscluster_crawler.site import Listing
from amscluster_crawler.storing_spider import StoringSpider


class RefreshSpider(StoringSpider):
    name = "refresh"
    tells_delays = False  # cron mails whatever is printed

    async def work(self) -> None:
        faults = dict.fromkeys(self.site.category_of, "the refresh reached crawl.max_hours")

        async def refresh(listing: Listing) -> None:
            walk = RefreshWalk(self, listing)
            faults[listing.key] = await walk.run() or ""
            if walk.has_gap and not faults[listing.key]:
                self.tell(
                    f"{listing.url} no longer reaches back to an article that is known, so it may "
                    "have dropped some since the last refresh."
                )

        async with self.storing(open_batch):
            with suppress(TimeoutError):
                limit = asyncio.timeout(self.config.max_hours * 3600)
                async with limit, asyncio.TaskGroup() as group:
                    for listing in self.site.all_listings:
                        group.create_task(refresh(listing))
            self._seal()
        lines = [f"  {self.site.category_of[k]}: {fault}" for k, fault in faults.items() if fault]
        if lines:
            raise InputError(
                f"{LISTING_BROKE} of {self.site_name}:\n"
                + "\n".join(lines)
                + "\nWhat it fetched is kept, and the next refresh looks for the rest. "
                f"`amscluster check-site {self.site_name}` tries the site's settings."
            )

    def _seal(self) -> None:
        """A batch stays open until it has an article. The ledger knows a killed refresh's too."""
        query = "SELECT listing, key, flaw, text_key FROM pages WHERE batch = ?"
        rows = self.harvest.ledger.run(query, (self.harvest.batch,)).fetchall()
        category_of = self.site.category_of
        kept = Counter(
            category_of[listing]
            for listing, _, flaw, _ in rows
            if not flaw and listing in category_of
        )
        if kept:
            reprints = {key: text for _, key, flaw, text in rows if flaw == Reason.REPRINT}
            seal(self.pages / LATER / self.harvest.batch, category_of, reprints)
            counts = ", ".join(f"{name} {kept[name]}" for name in sorted(kept))
            self.tell(f"New articles on {self.site_name}: {kept.total()} ({counts}).")
