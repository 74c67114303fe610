"""Gather the documents of a file, or those extracted from a folder or a site, into one file."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa

from amscluster.corpus.corpus_file import corpus_rows, write_corpus
from amscluster.corpus.ids import check_unique_ids
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read import read_batches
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
) -> None:
    if not source:
        from amscluster_crawler.extract import assemble

        from amscluster.workflow.config import load_config

        config = load_config(configfile).crawl
        corpus, counts = assemble(site, config, pages, [*map(read_table, extracted)])
        write_corpus(output, [corpus])
        if summary:
            write_csv(counts, summary)
    elif extracted:
        ids = pa.chunked_array(
            [c for each in extracted for c in read_ids(each).chunks], pa.string()
        )
        if not len(ids):
            raise InputError(f"{source} is empty: it has no documents.")
        check_unique_ids(ids, source)
        write_corpus(output, chain.from_iterable(map(read_tables, extracted)))
    else:
        write_corpus(output, map(corpus_rows, read_batches(source, reading)))
