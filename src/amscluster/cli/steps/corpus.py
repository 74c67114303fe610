"""Gather the documents of a file, or those extracted from a folder or a site, into one file."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.corpus_file import corpus_rows, write_corpus
from amscluster.corpus.ids import check_unique_ids
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read import read_batches
from amscluster.run.index import REMOVED_FILE
from amscluster.util.errors import InputError
from amscluster.util.parquet_files import read_ids, read_table, read_tables
from amscluster.util.spreadsheet import write_csv


def run(
    output: Path,
    reading: ReadOptions,
    extracted: Sequence[Path] = (),
    source: Path | None = None,
    site: str = "",
    pages: Path = Path("pages"),
    configfile: Path = Path("config.yaml"),
    summary: Path | None = None,
    run: Path = Path("clusters"),
) -> None:
    """Documents that have been removed from the `run` are left out."""
    tables: Iterable[pa.Table]
    if not source:
        from amscluster_crawler.extract import assemble

        from amscluster.workflow.config import load_config

        config = load_config(configfile).crawl
        corpus, counts = assemble(site, config, pages, [*map(read_table, extracted)])
        tables = [corpus]
        if summary:
            write_csv(counts, summary)
    elif extracted:
        ids = pa.chunked_array(
            [c for each in extracted for c in read_ids(each).chunks], pa.string()
        )
        if not len(ids):
            raise InputError(f"{source} is empty: it has no documents.")
        check_unique_ids(ids, source)
        tables = chain.from_iterable(map(read_tables, extracted))
    else:
        tables = map(corpus_rows, read_batches(source, reading))
    if (run / REMOVED_FILE).exists():
        from amscluster.run.new_documents import are_removed

        removed = read_table(run / REMOVED_FILE)
        tables = (table.filter(~are_removed(removed, table)) for table in tables)
    write_corpus(output, tables)
