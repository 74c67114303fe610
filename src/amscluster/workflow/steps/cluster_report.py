"""The report of the delivered clustering alone, as `amscluster cluster` writes it."""

import json

from amscluster.report.html import write_report
from amscluster.workflow.job import Job


def run(job: Job) -> None:
    write_report(json.loads(job.input("overview").read_text("utf-8")), job.output("report"))
