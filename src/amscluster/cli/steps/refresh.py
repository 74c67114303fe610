"""Store what the site has published since the last crawl, as a batch in the pages folder."""

from pathlib import Path

from amscluster.util.errors import InputError
from amscluster.workflow.config import load_config


def run(
    site: str | None = None,
    crawled: Path | None = None,
    pages: Path = Path("pages"),
    configfile: Path = Path("config.yaml"),
) -> None:
    """Until the first crawl has finished, there is nothing to be newer than."""
    if not site:
        raise InputError(
            "Only a site can be refreshed, and `source` is a path. List later files under "
            "`updates:`, and run without --refresh."
        )
    if crawled and crawled.exists():
        from amscluster_crawler.spiders.refresh import refresh

        refresh(site, load_config(configfile).crawl, pages)
