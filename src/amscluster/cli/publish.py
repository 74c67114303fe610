"""A run's folder as every command and the workflow write it."""

from collections.abc import Sequence
from pathlib import Path

from amscluster.report.catalogue import CATALOGUE_FILE
from amscluster.report.cataloguing import catalogue_of
from amscluster.report.html import write_report
from amscluster.report.texts import write_texts
from amscluster.run.edits.entries import Edit
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.results.assignments import write_assignments
from amscluster.run.results.overview import Overview
from amscluster.run.results.placement import Placement
from amscluster.run.results.write import write_results
from amscluster.run.store import Run
from amscluster.util.atomic import write_json
from amscluster.util.parallel import meanwhile


def publish(
    run: Run, model: Path, edits: FolderEdits, staging: Path, more: Sequence[Edit] = ()
) -> Overview:
    """Write all that is worked out from the parts, the model in `model` and the edits."""
    corrected = edits.apply(run, model, staging, [*more])
    placement = Placement.of(run, corrected)
    with (
        meanwhile(write_assignments, placement, staging),
        meanwhile(write_texts, placement, staging) as shards,
    ):
        overview = write_results(placement, model, corrected.notes, staging)
        catalogue = catalogue_of(placement, overview, shards.result())
        write_json(staging / CATALOGUE_FILE, catalogue)
        write_report(overview, catalogue, staging / "report.html")
    return overview
