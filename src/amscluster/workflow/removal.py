"""Erasing removed documents from the workflow's pages, its corpus and whatever quotes them."""

import os
import shutil
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.corpus_file import write_corpus
from amscluster.report.html.catalogue import TEXTS_FOLDER, read_catalogue
from amscluster.report.html.run_page import write_report
from amscluster.run.new_documents import are_removed
from amscluster.run.results.overview import read_overview
from amscluster.util.parquet_files import read_tables
from amscluster.workflow.guard import locked

# What jobs hand each other. Snakemake makes it again if a later job needs it.
_INTERMEDIATE = ("shards", "store", "batches")
_TERM_COUNTS = ("**/matrices/tfidf.parquet", "**/matrices/*/selected.parquet", "compare/*/shards/*")


def erase_from_results(results: Path, removed: pa.Table, erased: pa.Table, outputs: Path) -> None:
    """`removed` is all that the run has removed, and `erased` the `url`, `title` and `text` of what
    it is removing now. `outputs` is the folder that has the run's new report.
    """
    with locked(results):
        if (results / "pages").is_dir():
            from amscluster_crawler.storage.erase import erase_pages

            erase_pages(results / "pages", erased)
        for name in _INTERMEDIATE:
            shutil.rmtree(results / name, ignore_errors=not (results / name).exists())
        corpus = results / "corpus.parquet"
        if corpus.exists() and any(are_removed(removed, t).any() for t in read_tables(corpus)):
            for file in [file for pattern in _TERM_COUNTS for file in results.glob(pattern)]:
                file.unlink()
            kept = (table.filter(~are_removed(removed, table)) for table in read_tables(corpus))
            write_corpus(corpus, kept)
        if (page := results / "report.html").exists():
            # Until the workflow runs again, the page shows the topics without the study.
            written, texts = page.stat(), f"clusters/{TEXTS_FOLDER}"
            write_report(read_overview(outputs), read_catalogue(outputs), page, texts=texts)
            os.utime(page, ns=(written.st_atime_ns, written.st_mtime_ns))
