"""From one refresh's pages to documents, with no network."""

from contextlib import closing
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.schema import CORPUS_SCHEMA
from amscluster_crawler.addresses import address_key
from amscluster_crawler.candidate import examine
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.digest import segments
from amscluster_crawler.ledger import Ledger
from amscluster_crawler.seal import read_seal
from amscluster_crawler.site_css import check_selectors
from amscluster_crawler.store import read_pages


def extract_batch(name: str, config: CrawlConfig, batch: Path) -> pa.Table:
    """The usable articles, by category and then in their listings' order."""
    site = config.site(name)
    check_selectors(name, site)
    sealed = read_seal(batch)
    # A listing that has since been changed or removed does not take its past with it.
    category_of = sealed["categories"] | site.category_of
    reprints = set(map(tuple, sealed["reprints"]))
    pages = (page for path in segments(batch) for page in read_pages(path))
    with closing(Ledger()) as ledger:
        usable = [
            found
            for page in pages
            if page.listing in category_of
            and not (found := examine(page, site, config.min_characters)).flaw
            and (address_key(found.link), found.text_key) not in reprints
            and not ledger.is_reprint(found)
        ]
    usable.sort(key=lambda each: (category_of[each.listing], each.listing, each.rank, each.url))
    rows = [e._asdict() | {"id": e.url, "label": category_of[e.listing]} for e in usable]
    return pa.Table.from_pylist(rows, CORPUS_SCHEMA)
