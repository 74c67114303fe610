"""The workflow's report: the delivered clustering, the crawl, and both papers' results."""

import json
from pathlib import Path

import pyarrow.csv

from amscluster.report.html.catalogue import TEXTS_FOLDER, read_catalogue
from amscluster.report.html.run_page import Study, write_report
from amscluster.run.results.overview import read_overview
from amscluster.study.settings_used import settings_used
from amscluster.util.parquet_files import read_facts, read_table


def run(
    clusters: Path,
    scores: Path,
    significance: Path,
    figures: list[Path],
    embedding: Path,
    provenance: Path,
    output: Path,
    compare: Path | None = None,
    crawl_summary: Path | None = None,
    tables: Path | None = None,
) -> None:
    rows, record = read_table(scores).to_pylist(), json.loads(provenance.read_bytes())
    names = ("similarity", "selectors", "ensemble_size", "compare")
    study = Study(
        scores=rows,
        figures=dict(zip(names, figures, strict=bool(compare))),
        crawl_summary=pyarrow.csv.read_csv(crawl_summary).to_pylist() if crawl_summary else None,
        tables_folder=tables and tables.parent,
        provenance=settings_used(record, rows, read_facts(embedding)),
        tests=pyarrow.csv.read_csv(significance).to_pylist(),
        variants=read_table(compare).to_pylist() if compare else [],
        figure_language=record["config"]["figure_language"],
    )
    texts = f"{clusters.name}/{TEXTS_FOLDER}"  # the page is written beside that folder
    write_report(read_overview(clusters), read_catalogue(clusters), output, study, texts)
