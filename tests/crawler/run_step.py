"""Runs one of the crawler's entry points in a process that cannot reach beyond loopback.

python run_step.py crawl|refresh|check NAME CONFIG_JSON PAGES
python run_step.py scrapy ARGUMENTS
"""

import json
import logging
import os
import sys
from pathlib import Path


def keep_to_loopback(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        print(f"Stopped before {event} for {host!r}", file=sys.stderr, flush=True)
        os._exit(99)


def main(step, *arguments):
    sys.addaudithook(keep_to_loopback)
    if step == "scrapy":
        from scrapy.cmdline import execute

        execute(["scrapy", *arguments])

    from amscluster_crawler.config import CrawlConfig
    from amscluster_crawler.spiders.news import crawl
    from amscluster_crawler.spiders.refresh import refresh

    from amscluster.cli.project import try_site
    from amscluster.util.errors import InputError

    name, settings, pages = arguments
    logging.basicConfig(filename=f"{pages}.log", level=logging.INFO)
    exec(os.environ.get("BEFORE_STEP", ""), {})
    config = CrawlConfig.model_validate(json.loads(settings))
    try:
        if step == "check":
            try_site(name, config)
        else:
            {"crawl": crawl, "refresh": refresh}[step](name, config, Path(pages))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main(*sys.argv[1:])
