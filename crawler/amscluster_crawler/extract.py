"""Turning stored pages into the corpus, the crawl summary and later batches, with no network."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.batch import corpus_table
from amscluster.corpus.schema import CORPUS_SCHEMA
from amscluster.util.errors import InputError
from amscluster_crawler.addresses import address_key
from amscluster_crawler.articles.candidate import Candidate, check_selectors, examine
from amscluster_crawler.config import CrawlConfig, Period
from amscluster_crawler.reasons import Reason, describe_drops, describe_shortfall, how_to_accept
from amscluster_crawler.site import Site
from amscluster_crawler.storage.folder import read_failures, read_seal, segments
from amscluster_crawler.storage.index import PageIndex
from amscluster_crawler.storage.warc import Marker, read_markers, read_pages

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

_ERASED = -1  # in place of a row's number, for an erased page that keeps its place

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
    markers = [marker for path in segments(pages) for marker in read_markers(path)]
    usable, dropped = _usable_rows(table, markers, site, config.period)
    stored = set(table["link"].to_pylist())
    for link, (listing, reason) in read_failures(pages).items():
        if listing in site.category_of and link not in stored:
            dropped[site.category_of[listing]][Reason(reason)] += 1
    places = {category: usable[category][:quota] for category in sorted(site.listings)}
    _check_counts(name, config, {c: len(rows) for c, rows in places.items()}, dropped)
    chosen = {c: [row for row in rows if row != _ERASED] for c, rows in places.items()}
    kept = {category: len(rows) for category, rows in chosen.items()}
    for category in chosen:
        removed = usable[category].count(_ERASED)
        dropped[category][Reason.REMOVED] += removed
        dropped[category][Reason.OVER_QUOTA] = len(usable[category]) - kept[category] - removed

    articles = table.take(pa.array([row for rows in chosen.values() for row in rows], pa.int64()))
    columns = {column: articles[column] for column in ("text", "title", "url", "date")}
    labels = [category for category, count in kept.items() for _ in range(count)]
    corpus = corpus_table(columns | {"id": articles["url"], "label": pa.array(labels, pa.string())})
    summary = {
        "category": list(kept),
        "fetched": [kept[category] + dropped[category].total() for category in kept],
        "kept": list(kept.values()),
    } | {f"dropped_{reason}": [dropped[category][reason] for category in kept] for reason in Reason}
    return corpus, pa.table(summary)


def _usable_rows(
    table: pa.Table, markers: list[Marker], site: Site, period: Period
) -> tuple[dict[str, list[int]], Drops]:
    """Each category's usable rows, best first, and the counts of the others."""
    # Ranks decide, not the order of arrival: a lowered quota then keeps what a fresh crawl would.
    turn = {each.key: n for listings in site.listings.values() for n, each in enumerate(listings)}
    usable: dict[str, list[tuple[int, int, str, int]]] = defaultdict(list)
    dropped: Drops = defaultdict(Counter)
    with closing(PageIndex()) as index:
        for marker in markers:
            reason = index.add_marker(marker) or marker.outside(period)
            if not (category := site.category_of.get(marker.listing)):
                continue
            if reason:
                dropped[category][reason] += 1
            else:
                usable[category].append((turn[marker.listing], marker.rank, "", _ERASED))
        erased_links = {marker.keys[0] for marker in markers}
        for row, found in _in_stored_order(table):
            if erased_links and address_key(found.link) in erased_links:
                continue  # it was extracted before it was erased
            category = site.category_of[found.listing]
            if flaw := found.flaw or period.excludes(found.date):
                dropped[category][Reason(flaw)] += 1
            elif index.is_reprint(found):
                dropped[category][Reason.REPRINT] += 1
            else:
                usable[category].append((turn[found.listing], found.rank, found.url, row))
    return {name: [row for *_, row in sorted(usable[name])] for name in site.listings}, dropped


def _in_stored_order(table: pa.Table) -> Iterator[tuple[int, Candidate]]:
    """The rows in the crawl's own order, so that both keep the same copy of a reprint."""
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


def extract_batch(name: str, config: CrawlConfig, batch: Path) -> pa.Table:
    """The usable articles of one refresh, by category and then in their listings' order."""
    site = config.site(name)
    check_selectors(name, site)
    sealed = read_seal(batch)
    # A listing that has since been changed or removed does not take its past with it.
    category_of = sealed["categories"] | site.category_of
    reprints = set(map(tuple, sealed["reprints"]))
    pages = (page for path in segments(batch) for page in read_pages(path))
    with closing(PageIndex()) as index:
        usable = [
            found
            for page in pages
            if page.listing in category_of
            and not (found := examine(page, site, config.min_characters)).flaw
            and (address_key(found.link), found.text_key) not in reprints
            and not index.is_reprint(found)
        ]
    usable.sort(key=lambda each: (category_of[each.listing], each.listing, each.rank, each.url))
    rows = [e._asdict() | {"id": e.url, "label": category_of[e.listing]} for e in usable]
    return pa.Table.from_pylist(rows, CORPUS_SCHEMA)
