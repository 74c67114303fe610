"""All the outputs of a run, as every command and the workflow write them."""

from pathlib import Path

from amscluster.report.html.catalogue import CATALOGUE_FILE, catalogue_of
from amscluster.report.html.run_page import write_report
from amscluster.report.html.texts import write_texts
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.results.assignments import write_assignments
from amscluster.run.results.comparison import find_groupings, write_sources
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import Overview
from amscluster.run.results.summaries import write_summaries
from amscluster.run.store import Run
from amscluster.util.atomic import write_json
from amscluster.util.parallel import in_background


def write_outputs(run: Run, model: Path, edits: FolderEdits, staging: Path) -> Overview:
    """Write into `staging` all that is worked out from the run, its model and its edits."""
    corrected = edits.apply(run, model, staging, [])
    return write_edited(EditedRun.of(run, corrected), corrected.notes, model, staging)


def write_edited(edited: EditedRun, notes: list[str], model: Path, staging: Path) -> Overview:
    """As `write_outputs`, for a run whose edits are applied. `notes` are the remarks on them."""
    with (
        in_background(write_assignments, edited, staging),
        in_background(write_texts, edited, staging) as shards,
    ):
        overview = write_summaries(edited, model, notes, staging)
        write_sources(edited, groupings := find_groupings(edited), staging)
        catalogue = catalogue_of(edited, overview, groupings, shards.result())
        write_json(staging / CATALOGUE_FILE, catalogue)
        write_report(overview, catalogue, staging / "report.html")
    return overview
