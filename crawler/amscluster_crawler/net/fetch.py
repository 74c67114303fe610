"""One download through Scrapy, ending in a page or in the reason why there is none."""

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response

from amscluster_crawler.reasons import Reason

_WANTS_CREDENTIALS = (
    "HTTP 407: it wants credentials; put USER:PASSWORD@ before its host in http_proxy, "
    "https_proxy or all_proxy"
)


class FetchError(IgnoreRequest):
    """A request that gave no page, with the reason."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


async def fetch(engine: ExecutionEngine, url: str, **meta: object) -> Response:
    try:
        response = await engine.download_async(Request(url, meta=meta))
    except Exception as error:
        raise explain_error(error) from None
    if failure := explain_status(response.status):
        raise failure
    return response


def is_overloaded(response: Response) -> bool:
    return response.status in (408, 429) or response.status >= 500


def explain_status(status: int) -> FetchError | None:
    if status == 200:
        return None
    if status == 407:
        return FetchError(Reason.PROXY, _WANTS_CREDENTIALS)
    if status in (404, 410):
        reason = Reason.NOT_FOUND
    elif status in (401, 403, 429, 451):
        reason = Reason.BLOCKED
    else:
        reason = Reason.BAD_REDIRECT if 300 <= status < 400 else Reason.HTTP_ERROR
    return FetchError(reason, f"HTTP {status}")


def explain_error(error: Exception) -> FetchError:
    if isinstance(error, FetchError):
        return FetchError(error.reason, str(error))
    # Scrapy tells these apart only in its messages.
    message = str(error)
    if isinstance(error, DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in message:
        return FetchError(Reason.TOO_LARGE, "too large")
    if isinstance(error, IgnoreRequest) and "robots.txt" in message:
        return FetchError(Reason.ROBOTS, "disallowed")
    if isinstance(error, IgnoreRequest) and "redirections" in message:
        return FetchError(Reason.BAD_REDIRECT, "too many redirects")
    if "CONNECT tunnel" in message:
        return FetchError(Reason.PROXY, _WANTS_CREDENTIALS if "': 407" in message else message)
    if isinstance(error, DownloadTimeoutError):
        return FetchError(Reason.TIMEOUT, "timed out")
    if "certificate" in message.lower() or "VerificationError" in message:
        return FetchError(Reason.CERTIFICATE, "certificate refused")
    return FetchError(Reason.UNREACHABLE, message[:200].rstrip(".") or type(error).__name__)
