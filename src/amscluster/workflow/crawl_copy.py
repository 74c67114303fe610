"""The jobs' copy of the crawl's settings, since a listing's key must be on no command line."""

import atexit
import json
from pathlib import Path

from amscluster_crawler.config import CrawlConfig

from amscluster.util.atomic import atomic


def copy_crawl_config(crawl: CrawlConfig, path: Path) -> None:
    """Only its owner can read the copy. One with a key lasts only as long as this process."""
    settings = {"crawl": crawl.model_dump(mode="json", exclude_unset=True)}
    with atomic(path) as scratch:
        scratch.touch(0o600)
        scratch.write_text(json.dumps(settings), "ascii")
    if any(site.secrets.any for site in crawl.sites.values()):
        atexit.register(path.absolute().unlink, missing_ok=True)  # Snakemake changes folder
