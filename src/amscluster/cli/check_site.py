"""amscluster check-site: try a site's listings and selectors, and store nothing."""

from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.spiders.base import run_spider
from amscluster_crawler.spiders.check import CheckSpider

from amscluster.util.errors import printable


def run(name: str, config: CrawlConfig) -> None:
    config.site(name)  # refuses an unknown name before Scrapy starts
    run_spider(CheckSpider, site=name, config=config, show=_show)
    print(f"{name} passed its check.")


def _show(line: str) -> None:
    print(printable(line), flush=True)
