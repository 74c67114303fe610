"""Scrapy's settings. Those that users choose are set from the config, in spiders/base.py."""

BOT_NAME = "amscluster"
SPIDER_MODULES = ["amscluster_crawler.spiders.news"]

ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = BOT_NAME
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = dict.fromkeys(["data", "file", "ftp", "ftps", "s3"])
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
# Cookies would have Scrapy download the public suffix list from a host that is not the site's.
COOKIES_ENABLED = False
METAREFRESH_MAXDELAY = 11  # a page that waits longer is there to be read
REDIRECT_MAX_TIMES = 5
RETRY_GIVE_UP_LOG_LEVEL = "INFO"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}

DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True
DOWNLOADER_MIDDLEWARES = {
    # Scrapy's own check ignores ports, admits any subdomain, and can be waived by a request.
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    # No request has credentials for its site.
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
    "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": None,
    "amscluster_crawler.net.middlewares.StayOnSite": 50,
    "amscluster_crawler.net.robots.RobotsOutcome": 140,
    "amscluster_crawler.net.middlewares.HeedRefusals": 150,
    "amscluster_crawler.net.robots.RobotsStart": 650,
    "amscluster_crawler.net.middlewares.RefuseSocks": 760,
    "amscluster_crawler.net.middlewares.Throttle": 950,
}
# Throttle and the spider bound what is in flight, so Scrapy must not queue requests behind them.
CONCURRENT_REQUESTS = 64
CONCURRENT_REQUESTS_PER_DOMAIN = 64
RESPONSE_MAX_ACTIVE_SIZE = 0

LOG_LEVEL = "INFO"
LOG_LEVELS = {"scrapy": "INFO"}
LOGSTATS_INTERVAL = 0
DOWNLOADER_STATS = False
