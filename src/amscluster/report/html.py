"""report.html: a clustering, and the workflow's study around it."""

from dataclasses import dataclass
from pathlib import Path

from amscluster.report.overview import Overview
from amscluster.report.page import write_page


@dataclass(frozen=True)
class Study:
    scores: list[dict]
    figures: dict[str, Path]
    crawl_summary: list[dict] | None
    tables_folder: Path | None
    provenance: dict


def write_report(overview: Overview, path: Path, study: Study | None = None) -> None:
    write_page("report.html", path, overview=overview, study=study)
