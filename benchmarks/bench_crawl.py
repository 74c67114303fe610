"""The crawl step beside a bare Scrapy spider that extracts and stores nothing, on loopback."""

import random
import re
import sys
import tempfile
from pathlib import Path

from amscluster_crawler.sample.articles import by_category
from amscluster_crawler.sample.server import render, serve
from timing import Process, Row, paired, run_process

SMALL, LARGE = 1_500, 15_000
# News pages are mostly furniture: this brings each to about 30 kB.
FURNITURE = "".join(
    f'<li class="item"><a href="/topics/{number}" title="专题">今日专题报道第{number}期</a></li>'
    for number in range(300)
)

OURS = """
import sys
from pathlib import Path
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.crawl import crawl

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


def crawl_with(script: str, pages: dict[str, str], count: int) -> Process:
    def page_at(path: str) -> str | None:
        return pages[path].replace("<nav>", f"<nav><ul>{FURNITURE}</ul>") if path in pages else None

    with serve(page_at) as url, tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", script, url, count, Path(folder), *by_category()]
        return run_process(command, env={"no_proxy": "127.0.0.1"})


def rows() -> list[Row]:
    pages = synthetic_site(SMALL)
    small: list[Process] = []
    ours, bare = paired(
        lambda: small.append(crawl_with(OURS, pages, SMALL)),
        lambda: crawl_with(BARE, pages, SMALL),
        rounds=2,
    )
    large = crawl_with(OURS, synthetic_site(LARGE), LARGE)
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
            "crawl, 15,000 synthetic pages",
            "ten crawls of 1,500",
            large.seconds,
            ours * LARGE / SMALL,
            target="flat memory",
            peak_mb=large.peak_mb,
            note=f"{small[-1].peak_mb:.0f} MB at 1,500 pages",
        ),
    ]
