"""Top up the stored pages. They are no output of the rule's, so Snakemake never deletes them."""

from pathlib import Path

from amscluster_crawler.spiders.news import crawl
from amscluster_crawler.storage.folder import pages_digest

from amscluster.util.atomic import write_json
from amscluster.workflow.config import load_config


def run(site: str, configfile: Path, pages: Path, output: Path) -> None:
    crawl(site, load_config(configfile).crawl, pages)
    write_json(output, {"pages": pages_digest(pages)})
