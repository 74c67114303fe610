"""The base of all spiders, and a way to run one that cannot fail quietly."""

import logging
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import Settings

from amscluster import __version__
from amscluster.util.errors import InputError
from amscluster_crawler import settings as project_settings
from amscluster_crawler.articles.candidate import check_selectors
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.net.environment import choose_certificates, choose_proxies
from amscluster_crawler.net.fetch import FetchError, fetch
from amscluster_crawler.sample import articles, server
from amscluster_crawler.site import host_of


class SiteSpider(Spider):
    """A spider for one site. A subclass defines `work`, which awaits each download.

    Scrapy's callbacks are not used: they would overshoot a quota, and it swallows their exceptions.
    """

    tells_delays = True

    def __init__(self, site: str, config: CrawlConfig) -> None:
        super().__init__()
        self.site_name, self.site, self.config = site, config.site(site), config
        self.sample_proxy: str | None = None
        self.abandoned: dict[str | None, FetchError] = {}
        self.error: BaseException | None = None
        self.finished = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.site.secrets.hide_in_logs()
        choose_certificates()
        config = spider.config
        contact = f"; {config.contact}" if config.contact else ""
        chosen = {
            "USER_AGENT": f"amscluster/{__version__} (research crawler{contact})",
            "DOWNLOAD_TIMEOUT": config.timeout,
            "DOWNLOAD_MAXSIZE": spider.max_bytes,
            "HTTPPROXY_ENABLED": choose_proxies(),  # it reads the environment at each request
            "RETRY_TIMES": config.retries,
        }
        crawler.settings.setdict(chosen, priority="spider")
        return spider

    @property
    def max_bytes(self) -> int:
        return int(self.config.max_page_mb * 1e6)

    async def start(self) -> AsyncIterator[Any]:
        try:
            check_selectors(self.site_name, self.site)
            with ExitStack() as servers:
                if server.HOST in self.site.own_hosts:
                    pages = server.render(articles.by_category())
                    self.sample_proxy = servers.enter_context(server.serve(pages.get))
                await self.work()
        except Exception as error:
            self.error = error
            while isinstance(self.error, ExceptionGroup):
                self.error = self.error.exceptions[0]
            if isinstance(self.error, InputError):
                self.error = InputError(self.site.secrets.hide(str(self.error)))
            trace = None if isinstance(self.error, InputError) else self.error
            self.logger.error("%s", self.error, exc_info=trace)
            raise CloseSpider("failed", error=True) from None
        self.finished = True
        return
        yield  # makes this the generator that Scrapy expects

    async def work(self) -> None:
        raise NotImplementedError

    def owns(self, url: str) -> bool:
        return host_of(url) in self.site.own_hosts

    async def fetch(self, url: str, **meta: object) -> Response:
        assert self.crawler.engine
        return await fetch(self.crawler.engine, url, **meta)

    def tell(self, message: str) -> None:
        """Print a message for the waiting user, and log it."""
        self.logger.info("%s", message)
        print(self.site.secrets.hide(message), file=sys.stderr, flush=True)


def run_spider(spider_class: type[SiteSpider], **arguments: Any) -> None:
    """Run a spider to its end and raise what it raised. Twisted allows this once a process."""
    settings = Settings()
    settings.setmodule(project_settings, priority="project")
    settings["LOG_INSTALL_ROOT_HANDLER"] = False
    # With no handler at all, logging would print Scrapy's warnings.
    logging.getLogger().addHandler(logging.NullHandler())
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider_class)
    task = process.crawl(crawler, **arguments)
    process.start()
    if task.done() and not task.cancelled():
        task.result()
    spider = crawler.spider
    assert isinstance(spider, SiteSpider)
    if spider.error:
        raise spider.error
    if not spider.finished:
        raise KeyboardInterrupt  # Scrapy took the signal and closed the spider
