"""The start and the end of a run of the workflow."""

import csv
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from amscluster.errors import InputError, describe_failure, printable
from amscluster.workflow.config import load_config
from amscluster.workflow.plan import Plan
from amscluster.workflow.receipts import FOLDER, Receipt, receipts
from amscluster.workflow.source import TABLES

_locks: list[Any] = []  # held until the process ends, however it ends


def open_plan(workflow: Any, overrides: Mapping[str, Any], ancient: Callable[[str], Any]) -> Plan:
    """The working folder's config.yaml, or else the Snakefile's, under Snakemake's options."""
    files = [Path("config.yaml"), Path(workflow.basedir) / "config.yaml"]
    methods = workflow.deployment_settings.deployment_method
    try:
        config = load_config(*[file for file in files if file.exists()][:1], overrides)
        in_conda = any(method.name == "CONDA" for method in methods)
        return Plan(config, ancient, workflow.is_main_process, in_conda)
    except (InputError, OSError) as error:
        sys.exit(f"amscluster: {describe_failure(error)}")


def start(plan: Plan, workflow: Any) -> None:
    """Take the results folders, and clear them of what is out of date or no longer asked for.

    A run that stops half way then leaves no old report beside new results.
    """
    from filelock import FileLock, Timeout

    due = [plan.receipt(job.rule.name, job.wildcards) for job in workflow.dag.needrun_jobs()]
    # Sources share the table study, so only a run with work to do there takes it.
    folders = {plan.source.folder} | {receipt.folder for receipt in due}
    for folder in sorted(folders):
        _locks.append(FileLock(folder / FOLDER / ".run.lock"))
        try:
            _locks[-1].acquire(blocking=False)
        except Timeout:
            sys.exit(f"amscluster: Another run is working in {folder}. Wait for it to end.")
        for message in (folder / FOLDER).glob("*.error"):
            message.unlink()
    plan.source.record()
    for receipt in due:
        receipt.discard()
    for last in (Receipt(plan.source.folder, "report"), Receipt(TABLES, "table_summary")):
        # With a folder's last job, the DAG has all of its jobs.
        if last in plan.seen and last.folder in folders:
            for receipt in set(receipts(last.folder)).difference(plan.seen):
                receipt.discard()


def show_errors(plan: Plan) -> None:
    files = [f for folder in (plan.source.folder, TABLES) for f in folder.glob(f"{FOLDER}/*.error")]
    for message in sorted({file.read_text("utf-8") for file in files} - {""}):
        print(f"\namscluster: {message}\n", file=sys.stderr)


def show_summary(plan: Plan) -> None:
    folder = plan.source.folder
    if Receipt(folder, "report") not in plan.seen or not (folder / "report.html").exists():
        return
    clusters, scores = _rows(folder / "clusters/clusters.csv"), _rows(folder / "scores.csv")
    measure = "nmi" if scores[0]["nmi"] else "silhouette"
    ams, mean, delivered = (
        [float(row[measure]) for row in scores if row["method"] == method]
        for method in ("ams", "mean", "delivered")
    )
    wins = sum(ours >= theirs - 1e-9 for ours, theirs in zip(ams, mean, strict=True))
    name = measure.replace("nmi", "NMI")
    lines = [
        "",
        f"{len(clusters)} clusters, found without labels ({name} {delivered[0]:.3f}):",
        *(f"{row['cluster']:>4} {int(row['size']):>9,}  {row['name']}" for row in clusters),
        f"AMS averages {name} {fmean(ams):.3f} and its runs {fmean(mean):.3f}; "
        f"it is at or above their mean in {wins} of {len(ams)} selector × T cells.",
    ]
    if any(row["uses_labels"] == "true" for row in scores):
        lines.append("Those cells include selectors that read the true labels (uses_labels).")
    if plan.source.site == "sample":
        lines.append("The sample is model-written: its scores are no evidence about real news.")
    lines += [f"Scores: {folder / 'scores.csv'}", f"Report: {folder / 'report.html'}", ""]
    print("\n".join(map(printable, lines)), file=sys.stderr)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
