"""The workflow's report: the delivered clustering, the crawl, and both papers' results."""

import json
from pathlib import PurePath
from typing import Any

import pyarrow.csv

from amscluster.report.html import Study, write_report
from amscluster.workflow.job import Job
from amscluster.workflow.stores import read_table

_PATHS = ("source", "dictionary", "stop_words", "vectors", "embedding_model")


def run(job: Job) -> None:
    summaries = [pyarrow.csv.read_csv(path).to_pylist() for path in job.inputs["crawl_summary"]]
    study = Study(
        scores=read_table(job.input("scores")).to_pylist(),
        figures={name: job.input(name) for name in ("similarity", "selectors", "ensemble_size")},
        crawl_summary=summaries[0] if summaries else None,
        tables_folder=job.input("tables").parent if job.inputs["tables"] else None,
        provenance=_shareable(json.loads(job.input("provenance").read_text("utf-8"))),
    )
    write_report(json.loads(job.input("overview").read_text("utf-8")), job.output("report"), study)


def _shareable(provenance: dict[str, Any]) -> dict[str, Any]:
    """Reports get passed around, so they hold no folder names, site addresses or contact."""
    config = {key: value for key, value in provenance["config"].items() if value is not None}
    config |= {key: PurePath(config[key]).name for key in _PATHS if key in config}
    config["tables"] = [PurePath(table).name for table in config["tables"]]
    config["crawl"] = {key: config["crawl"][key] for key in ("per_category", "delay")}
    return config | {"versions": provenance["versions"], "corpus": provenance["digests"]["corpus"]}
