"""The crawl beside a bare Scrapy spider that stores nothing, and a refresh, all on loopback."""

import json
import os
import random
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.sample.articles import by_category
from amscluster_crawler.sample.server import render, serve
from timing import Process, Row, paired, run_process

SMALL, LARGE = 1_500, 15_000
NEWS, DAYS = 100, 3
DIRECT = {"no_proxy": "127.0.0.1"}
# News pages are mostly furniture: this brings each to about 30 kB.
FURNITURE = "".join(
    f'<li class="item"><a href="/topics/{number}" title="专题">今日专题报道第{number}期</a></li>'
    for number in range(300)
)

OURS = """
from amscluster.util.startup import prepare_process
prepare_process()  # as the command does
import sys
from pathlib import Path
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.spiders.news import crawl

url, count, folder, *names = sys.argv[1:]
site = CrawlConfig().site("sample").model_dump(include={"article_urls", "body", "title", "date"})
site["categories"] = {name: f"{url}/{name}/" for name in names}
config = CrawlConfig(per_category=int(count) // len(names), delay=0, sites={"local": site})
crawl("local", config, Path(folder))
"""

BARE = """
import sys
import scrapy
from scrapy.crawler import AsyncCrawlerProcess

url, count, folder, *names = sys.argv[1:]
fetched = []

class Bare(scrapy.Spider):
    name = "bare"
    start_urls = [f"{url}/{name}/" for name in names]

    def parse(self, response):
        yield from response.follow_all(css="main li a", callback=self.article)
        yield from response.follow_all(css="main > a")

    def article(self, response):
        fetched.append(len(response.body))

off = ["LOG_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "COOKIES_ENABLED"]
process = AsyncCrawlerProcess(dict.fromkeys(off, False) | {"LOG_LEVELS": {"scrapy": "ERROR"}})
process.crawl(Bare)
process.start()
assert len(fetched) == int(count)
"""


def synthetic_site(count: int) -> dict[str, str]:
    """Articles of about 1,000 characters, recombined from the sample's sentences."""
    rng = random.Random(0)
    categories = {}
    for name, articles in by_category().items():
        sentences = [each for one in articles for each in re.findall("[^。\n]+。", one["body"])]
        categories[name] = [
            {
                "title": f"{name} {number}",
                "date": "2026-01-02",
                "body": "\n".join("".join(rng.choices(sentences, k=3)) for _ in range(8)),
            }
            for number in range(count // len(by_category()))
        ]
    return render(categories)


def furnished(page: str | None) -> str | None:
    return page and page.replace("<nav>", f"<nav><ul>{FURNITURE}</ul>")


def crawl_with(script: str, pages: dict[str, str], count: int) -> Process:
    with (
        serve(lambda path: furnished(pages.get(path))) as url,
        tempfile.TemporaryDirectory() as out,
    ):
        command = [sys.executable, "-c", script, url, count, Path(out), *by_category()]
        return run_process(command, env=DIRECT)


def processor_seconds(call: Callable[[], object]) -> float:
    """Of the processes that it starts."""
    before = os.times()
    call()
    return sum(os.times()[2:4]) - sum(before[2:4])


def follow(count: int) -> tuple[Process, float, float]:
    """A crawl; then the median processor time of a day's fetching, and of its update."""
    pages, each = synthetic_site(count + NEWS * DAYS), NEWS // len(by_category())
    unpublished = each * DAYS

    def page_at(path: str) -> str | None:
        def published(row: re.Match[str]) -> str:
            return row[0] * (int(row[1]) > unpublished)

        page = pages.get(path)
        return furnished(page and re.sub(r'<li><a href="/\w+/(\d+).*?</li>', published, page))

    with serve(page_at) as url, tempfile.TemporaryDirectory() as folder:
        site = CrawlConfig().site("sample").model_dump(exclude={"categories"})
        site["categories"] = {name: f"{url}/{name}/" for name in by_category()}
        crawl = {"per_category": count // len(by_category()), "delay": 0, "sites": {"local": site}}
        config = {"source": "local", "n_clusters": 5, "crawl": crawl}
        Path(folder, "config.yaml").write_text(json.dumps(config), "utf-8")

        def run(target: str) -> Process:
            return run_process(
                [sys.executable, "-m", "amscluster", "run", target], Path(folder), DIRECT
            )

        crawled, days = run("crawl"), []
        run("cluster_report")
        for _ in range(DAYS):
            unpublished -= each
            days.append([processor_seconds(partial(run, t)) for t in ("refresh", "cluster_report")])
        overview = Path(folder, "results/local/clusters/overview.json")
        assert json.loads(overview.read_bytes())["documents"] == count + NEWS * DAYS
    fetching, updating = map(statistics.median, zip(*days, strict=True))
    return crawled, fetching, updating


def rows() -> list[Row]:
    pages = synthetic_site(SMALL)
    small: list[Process] = []
    ours, bare = paired(
        lambda: small.append(crawl_with(OURS, pages, SMALL)),
        lambda: crawl_with(BARE, pages, SMALL),
        rounds=2,
    )
    (crawled, *few), (large, *many) = follow(SMALL), follow(LARGE)
    return [
        Row(
            "crawl, 1,500 synthetic pages, stored and counted",
            "a bare Scrapy spider",
            ours,
            bare,
            target="0.5×",
            peak_mb=small[-1].peak_mb,
            note=f"{SMALL / ours:.0f} pages/s against {SMALL / bare:.0f}, start-up included",
        ),
        Row(
            "crawl, 15,000 synthetic pages, in the workflow",
            "ten crawls of 1,500",
            large.seconds,
            crawled.seconds * LARGE / SMALL,
            target="flat memory",
            peak_mb=large.peak_mb,
            note=f"{crawled.peak_mb:.0f} MB at 1,500 pages",
        ),
        Row(
            "refresh of 100 articles over 15,000, with its update and report",
            "the same over 1,500",
            sum(many),
            sum(few),
            target="1×",
            note=f"processor time; the fetching takes {many[0]:.1f} s against {few[0]:.1f} s",
        ),
    ]
