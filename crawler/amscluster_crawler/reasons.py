"""Why a page does not count, and the messages that tell a user what to do about it."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

LISTING_BROKE = "The refresh could not read every listing"


class Reason(StrEnum):
    """Why a link gave no article. Each value names a column of the crawl summary."""

    # Of a stored page
    EMPTY = "empty"
    GALLERY = "gallery"
    PAYWALL = "paywall"
    MAINTENANCE = "maintenance"
    OTHER_ARTICLE = "other_article"
    REPRINT = "reprint"
    UNREADABLE = "unreadable"
    EXCLUDED_URL = "excluded_url"
    TOO_OLD = "too_old"
    TOO_NEW = "too_new"
    UNDATED = "undated"
    OVER_QUOTA = "over_quota"
    REMOVED = "removed"
    # Of a request
    NOT_FOUND = "not_found"
    BLOCKED = "blocked"
    ROBOTS = "robots"
    OFFSITE = "offsite"
    BAD_REDIRECT = "bad_redirect"
    INCOMPLETE = "incomplete"
    TOO_LARGE = "too_large"
    HTTP_ERROR = "http_error"
    TIMEOUT = "timeout"
    CERTIFICATE = "certificate"
    PROXY = "proxy"
    UNREACHABLE = "unreachable"


NO_ANSWER = (Reason.TIMEOUT, Reason.CERTIFICATE, Reason.PROXY, Reason.UNREACHABLE)
# The same request may succeed another day.
TRANSIENT = (*NO_ANSWER, Reason.BLOCKED, Reason.MAINTENANCE, Reason.HTTP_ERROR)


_ADVICE = {
    Reason.EMPTY: "pages have no text, or under crawl.min_characters; check {site}.body",
    Reason.GALLERY: "pages are picture galleries; {site}.skip_urls saves fetching them",
    Reason.PAYWALL: "pages show only their start to readers who have not paid or logged in",
    Reason.MAINTENANCE: "the site says that it is down for maintenance; try later",
    Reason.OTHER_ARTICLE: "links redirect to other articles, whose category is not known",
    Reason.TOO_OLD: "articles are from before crawl.since",
    Reason.TOO_NEW: "articles are from after crawl.until",
    Reason.UNDATED: "pages show no date to hold against crawl.since or until; set {site}.date",
    Reason.INCOMPLETE: "an article's later pages are missing, or too many",
    Reason.PROXY: "the proxy cannot be used",
    Reason.REPRINT: "pages repeat another's text; check that {site}.body picks the article",
    Reason.UNREADABLE: "pages are not readable HTML; check {site}.article_urls",
    Reason.EXCLUDED_URL: "{site}.article_urls or skip_urls now excludes stored pages",
    Reason.REMOVED: "pages repeat articles that `amscluster remove` erased",
    Reason.NOT_FOUND: "the site has no such page",
    Reason.BLOCKED: "the site blocks us; try later, with a larger crawl.delay",
    Reason.ROBOTS: "the site's robots.txt forbids it",
    Reason.OFFSITE: "it leads to another host; add that to {site}.hosts if it is the site's",
    Reason.BAD_REDIRECT: "redirects go round in a loop or lead to no article",
    Reason.TOO_LARGE: "the response is over crawl.max_page_mb",
    Reason.HTTP_ERROR: "the server is failing; try later",
    Reason.TIMEOUT: "the server takes longer than crawl.timeout",
    Reason.CERTIFICATE: "the site's certificate cannot be verified; see SSL_CERT_FILE",
    Reason.UNREACHABLE: "the host cannot be reached; check the address, the network and any proxy",
}


def advice(reason: Reason, site_name: str) -> str:
    return _ADVICE[reason].format(site=f"crawl.sites.{site_name}")


def describe_drops(dropped: Counter[Reason], site_name: str) -> str:
    """One line with the count for each reason, and advice on the commonest."""
    ranked = dropped.most_common()
    counts = ", ".join(f"{count} {reason}" for reason, count in ranked)
    return f"dropped {counts}; most often, {advice(ranked[0][0], site_name)}"


def describe_shortfall(kept: Mapping[str, int], quota: int, causes: Mapping[str, list[str]]) -> str:
    """A report of each category that is short of its quota, with the causes under it."""
    lines = []
    for category, reasons in causes.items():
        lines.append(f"  {category} has {kept[category]} of {quota} articles")
        lines += [f"    - {reason}" for reason in reasons]
    return "\n".join(lines)


def how_to_accept(kept: Mapping[str, int], short: Mapping[str, object]) -> str:
    if fewest := min(kept[category] for category in short):
        return f"To accept fewer, set crawl.min_per_category to {fewest}."
    return "crawl.min_per_category accepts fewer, but a category needs at least one article."
