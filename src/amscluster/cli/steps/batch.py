"""The pages that one refresh stored, as documents."""

from pathlib import Path

from amscluster_crawler.extract import extract_batch

from amscluster.corpus.corpus_file import write_corpus
from amscluster.workflow.config import load_config


def run(site: str, configfile: Path, sealed: Path, output: Path) -> None:
    write_corpus(output, [extract_batch(site, load_config(configfile).crawl, sealed.parent)])
