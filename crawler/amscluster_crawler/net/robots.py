"""What RFC 9309 asks of a crawler beyond what Scrapy does with robots.txt."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Response

from amscluster_crawler.net.fetch import FetchError, explain_error, explain_status, is_overloaded
from amscluster_crawler.net.middlewares import Middleware
from amscluster_crawler.reasons import Reason

MAX_ROBOTS_BYTES = 1_000_000  # that are read; the RFC asks for 500 KiB
_MAX_UNPACKED_BYTES = 64_000_000


def _is_robots(request: Request) -> bool:
    return bool(request.meta.get("is_robotstxt_request"))


class RobotsOutcome(Middleware):
    """A missing file allows all, and one that is out of reach allows nothing.

    Sits outside Scrapy's retries and redirects, so it sees only how the request ended.
    """

    def process_response(self, request: Request, response: Response) -> Response:
        if not _is_robots(request):
            return response
        if failure := explain_status(response.status):
            if is_overloaded(response) or failure.reason is Reason.PROXY:
                self._abandon(request, failure)
            if not 200 < response.status < 300:
                return response.replace(body=b"")  # an error page holds no rules, whatever its text
        if len(response.body) < MAX_ROBOTS_BYTES:
            return response
        # Half a line could allow more than the whole one does.
        return response.replace(body=response.body[:MAX_ROBOTS_BYTES].rpartition(b"\n")[0])

    def process_exception(self, request: Request, exception: Exception) -> None:
        failure = explain_error(exception)
        if _is_robots(request) and failure.reason is not Reason.BAD_REDIRECT:
            self._abandon(request, failure)

    def _abandon(self, request: Request, failure: FetchError) -> None:
        asked = request.meta.get("redirect_urls", [request.url])[0]
        self.abandon(asked, failure, "" if failure.reason is Reason.PROXY else "for robots.txt")


class RobotsStart(Middleware):
    """Takes the start of an oversized file, which Scrapy would refuse whole.

    Sits between the downloader and decompression.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self.stop_when_enough, signals.bytes_received)

    def process_request(self, request: Request) -> None:
        if _is_robots(request):
            request.meta.update(download_maxsize=0, robots_bytes=0)
            request.headers["Accept-Encoding"] = "identity"

    def stop_when_enough(self, data: bytes, request: Request) -> None:
        if _is_robots(request):
            request.meta["robots_bytes"] += len(data)
            if request.meta["robots_bytes"] >= MAX_ROBOTS_BYTES:
                raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        if _is_robots(request):
            request.meta["download_maxsize"] = _MAX_UNPACKED_BYTES
        return response
