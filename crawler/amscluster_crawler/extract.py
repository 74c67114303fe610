"""From stored pages to the corpus and the crawl summary, with no network."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.batch import corpus_table
from amscluster.util.errors import InputError
from amscluster_crawler.candidate import Candidate, examine
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.digest import segments
from amscluster_crawler.failures import read_failures
from amscluster_crawler.ledger import Ledger
from amscluster_crawler.period import Period
from amscluster_crawler.reasons import Reason
from amscluster_crawler.shortfall import describe_drops, describe_shortfall, how_to_accept
from amscluster_crawler.site import Site
from amscluster_crawler.site_css import check_selectors
from amscluster_crawler.store import read_pages

CANDIDATE_SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "record": pa.int32(),
        "link": pa.string(),
        "url": pa.string(),
        "listing": pa.string(),
        "rank": pa.int64(),
        "flaw": pa.string(),
        "title": pa.string(),
        "text": pa.large_string(),
        "date": pa.date32(),
        "text_key": pa.int64(),
        "title_key": pa.int64(),
        "sketch": pa.binary(),
    }
)

Drops = dict[str, Counter[Reason]]


def extract_shard(name: str, config: CrawlConfig, pages: Path, shard: int, shards: int) -> pa.Table:
    """A row for each page in this shard's files (counted from 0), usable or not."""
    site = config.site(name)
    check_selectors(name, site)
    batches = []
    for path in segments(pages)[shard::shards]:
        rows = [
            {"file": path.name, "record": record}
            | examine(page, site, config.min_characters)._asdict()
            for record, page in enumerate(read_pages(path))
            if page.listing in site.category_of
        ]
        batches.append(pa.RecordBatch.from_pylist(rows, CANDIDATE_SCHEMA))
    return pa.Table.from_batches(batches, CANDIDATE_SCHEMA)


def assemble(
    name: str, config: CrawlConfig, pages: Path, candidates: Sequence[pa.Table]
) -> tuple[pa.Table, pa.Table]:
    """The corpus, by category and then in its listings' order, and the crawl summary."""
    site, quota = config.site(name), config.quota(name)
    table = pa.concat_tables(candidates)
    usable, dropped = _sift(table, site, Period(config.since, config.until))
    stored = set(table["link"].to_pylist())
    for link, (listing, reason) in read_failures(pages).items():
        if listing in site.category_of and link not in stored:
            dropped[site.category_of[listing]][Reason(reason)] += 1
    chosen = {category: usable[category][:quota] for category in sorted(site.listings)}
    kept = {category: len(rows) for category, rows in chosen.items()}
    _check_counts(name, config, kept, dropped)
    for category in chosen:
        dropped[category][Reason.OVER_QUOTA] = len(usable[category]) - kept[category]

    articles = table.take([row for rows in chosen.values() for row in rows])
    columns = {column: articles[column] for column in ("text", "title", "url", "date")}
    labels = [category for category, count in kept.items() for _ in range(count)]
    corpus = corpus_table(columns | {"id": articles["url"], "label": pa.array(labels, pa.string())})
    summary = {
        "category": list(kept),
        "fetched": [kept[category] + dropped[category].total() for category in kept],
        "kept": list(kept.values()),
    } | {f"dropped_{reason}": [dropped[category][reason] for category in kept] for reason in Reason}
    return corpus, pa.table(summary)


def _sift(table: pa.Table, site: Site, period: Period) -> tuple[dict[str, list[int]], Drops]:
    """Each category's usable rows, best first, and the counts of the others."""
    # Ranks decide, not the order of arrival: a lowered quota then keeps what a fresh crawl would.
    turn = {each.key: n for listings in site.listings.values() for n, each in enumerate(listings)}
    usable: dict[str, list[tuple[int, int, str, int]]] = defaultdict(list)
    dropped: Drops = defaultdict(Counter)
    with closing(Ledger()) as ledger:
        for row, found in _in_stored_order(table):
            category = site.category_of[found.listing]
            if flaw := found.flaw or period.excludes(found.date):
                dropped[category][Reason(flaw)] += 1
            elif ledger.is_reprint(found):
                dropped[category][Reason.REPRINT] += 1
            else:
                usable[category].append((turn[found.listing], found.rank, found.url, row))
    return {name: [row for *_, row in sorted(usable[name])] for name in site.listings}, dropped


def _in_stored_order(table: pa.Table) -> Iterator[tuple[int, Candidate]]:
    """The order in which the crawl counted, so that the same copy of a reprint is kept."""
    rows = table.drop_columns(["file", "record", "text", "title"]).to_pylist()
    order = pc.sort_indices(table, [("file", "ascending"), ("record", "ascending")])
    return ((at, Candidate(**rows[at])) for at in order.to_pylist())


def _check_counts(name: str, config: CrawlConfig, kept: dict[str, int], dropped: Drops) -> None:
    causes = {
        category: [describe_drops(dropped[category], name)] if dropped[category] else []
        for category, count in kept.items()
        if count < config.minimum(name)
    }
    if causes:
        raise InputError(
            f"With the present settings, the stored pages of {name} fall short:\n"
            f"{describe_shortfall(kept, config.quota(name), causes)}\n"
            "To fetch what is missing, run `snakemake --cores 1 --forcerun crawl` with the same "
            f"config (or `amscluster run` with those arguments). {how_to_accept(kept, causes)}"
        )
