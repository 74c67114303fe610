"""Downloader middlewares for the politeness and safety that Scrapy leaves to its users."""

import asyncio
import logging
import time
from collections import defaultdict
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import Protocol, Self, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.net.fetch import FetchError, explain_error, explain_status, is_overloaded
from amscluster_crawler.reasons import NO_ANSWER, Reason
from amscluster_crawler.sample.server import HOST as SAMPLE_HOST
from amscluster_crawler.settings import BOT_NAME
from amscluster_crawler.site import Site, host_of

logger = logging.getLogger(__name__)

MAX_REFUSALS = 20  # in a row, before a host is left alone
MAX_OUTAGE_SECONDS = 180
_MIN_OUTAGE_URLS = 5  # fewer are bad pages rather than a bad host
_FIRST_BACKOFF_SECONDS = 0.5


class SpiderState(Protocol):
    """What the middlewares need of the spider that they serve."""

    site: Site
    config: CrawlConfig
    sample_proxy: str | None
    abandoned: dict[str | None, FetchError]
    tells_delays: bool

    def tell(self, message: str) -> None: ...


@dataclass
class Host:
    """How a host has been treating us, and when it may next be asked."""

    delay: float
    slots: asyncio.Semaphore
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_request: float = float("-inf")
    paused_until: float = float("-inf")
    failing_since: float = 0.0
    failing_urls: set[str] = field(default_factory=set)


class Middleware:
    """The base of our middlewares, which share a list of hosts that are no longer asked."""

    def __init__(self, crawler: Crawler) -> None:
        self.spider = cast(SpiderState, crawler.spider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def refuse_if_abandoned(self, request: Request) -> None:
        if failure := self.spider.abandoned.get(host_of(request.url)):
            raise explain_error(failure)

    def abandon(self, url: str, failure: FetchError, when: str) -> None:
        host = host_of(url)
        if host not in self.spider.abandoned:
            self.spider.abandoned[host] = FetchError(failure.reason, f"{failure} {when}".strip())
            logger.warning("Leaving %s alone: %s", host, self.spider.abandoned[host])


class StayOnSite(Middleware):
    """Refuses all but http and https to the site's own hosts; each redirect passes here again.

    A robots.txt may be kept on another host (RFC 9309).
    """

    def process_request(self, request: Request) -> None:
        host = host_of(request.url)
        if not (host in self.spider.site.own_hosts or request.meta.get("is_robotstxt_request")):
            raise FetchError(Reason.OFFSITE, f"redirected to {host or request.url[:100]}")
        if host == SAMPLE_HOST:
            request.meta["proxy"] = self.spider.sample_proxy


class RefuseSocks(Middleware):
    """Scrapy would speak HTTP to any proxy. Sits behind the middleware that chooses one."""

    def process_request(self, request: Request) -> None:
        scheme = (request.meta.get("proxy") or "http").partition(":")[0].lower()
        if scheme not in ("http", "https"):
            raise FetchError(
                Reason.PROXY,
                f"it is a {scheme} proxy, and SOCKS is not supported; name an HTTP proxy in "
                "http_proxy and https_proxy, or this host in no_proxy",
            )


class HeedRefusals(Middleware):
    """Abandons a host that keeps refusing us.

    Sits outside Scrapy's retries, so it sees only how each request ended.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.refusals: dict[str | None, int] = defaultdict(int)

    def process_response(self, request: Request, response: Response) -> Response:
        failure, host = explain_status(response.status), host_of(request.url)
        if failure and failure.reason is Reason.BLOCKED:
            self.refusals[host] += 1
            if self.refusals[host] >= MAX_REFUSALS:
                self.abandon(request.url, failure, f"{MAX_REFUSALS} times in a row")
        elif not failure and request.meta.get("is_article"):
            self.refusals[host] = 0
        return response


class Throttle(Middleware):
    """Spaces requests by the delay, Crawl-delay, Retry-After and back-off.

    Sits next to the downloader, so it sees every attempt, and nothing queues behind it.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.config = self.spider.config
        self.hosts: dict[str | None, Host] = {}
        crawler.signals.connect(self.adopt_crawl_delay, signals.robots_parsed)

    def host(self, request: Request) -> Host:
        name = host_of(request.url)
        if name not in self.hosts:
            delay = 0.0 if name == SAMPLE_HOST else self.config.delay
            self.hosts[name] = Host(delay, asyncio.Semaphore(self.config.concurrency))
        return self.hosts[name]

    def adopt_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        host = self.host(request)
        asked = robotparser.crawl_delay(BOT_NAME) or 0.0
        if asked > host.delay:
            host.delay = asked
            say = self.spider.tell if self.spider.tells_delays else logger.info
            say(f"{host_of(request.url)} asks for {asked:g} s between requests.")

    async def process_request(self, request: Request) -> None:
        host = self.host(request)
        if (wait := request.meta.pop("retry_at", 0) - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        await host.slots.acquire()
        request.meta["holds_slot"] = True
        async with host.turn:
            while True:
                self.refuse_if_abandoned(request)
                wait = max(host.last_request + host.delay, host.paused_until) - time.monotonic()
                if wait <= 0:
                    break
                await asyncio.sleep(min(wait, 1.0))
            host.last_request = time.monotonic()

    def process_response(self, request: Request, response: Response) -> Response:
        host = self.release(request)
        failure = explain_status(response.status)
        if not (failure and is_overloaded(response)):
            host.failing_urls.clear()
            return response
        wait = self.back_off(request, failure)
        asked = retry_after(response.headers.get("Retry-After"))
        if asked is not None or response.status in (429, 503):
            pause = min(wait if asked is None else asked, self.config.max_retry_after)
            host.paused_until = max(host.paused_until, time.monotonic() + pause)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request.meta.get("holds_slot"):
            self.release(request)
            if (failure := explain_error(exception)).reason in NO_ANSWER:
                self.back_off(request, failure)
            if failure.reason is Reason.TIMEOUT:
                # A page that hangs holds a connection for the whole wait: try it only once more.
                tried = request.meta.get("retry_times", 0)
                request.meta.setdefault("max_retry_times", min(self.config.retries, tried + 1))

    def release(self, request: Request) -> Host:
        host = self.host(request)
        if request.meta.pop("holds_slot", False):
            host.slots.release()
        return host

    def back_off(self, request: Request, failure: FetchError) -> float:
        """Note a failed attempt, and return the seconds until it may be retried."""
        host, now = self.host(request), time.monotonic()
        if not host.failing_urls:
            host.failing_since = now
        host.failing_urls.add(request.url)
        lasting = now - host.failing_since > MAX_OUTAGE_SECONDS
        if lasting and len(host.failing_urls) >= _MIN_OUTAGE_URLS:
            self.abandon(request.url, failure, f"for {MAX_OUTAGE_SECONDS} s on end")
        first = max(host.delay, _FIRST_BACKOFF_SECONDS)
        wait = min(first * 2 ** request.meta.get("retry_times", 0), self.config.max_retry_after)
        request.meta["retry_at"] = now + wait
        return wait


def retry_after(header: bytes | None) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    value = (header or b"").decode("ascii", "replace").strip()
    if value.replace(".", "", 1).isdigit():
        return float(value)
    moment = parsedate_tz(value)
    return max(0.0, mktime_tz(moment) - time.time()) if moment and moment[0] < 10_000 else None
