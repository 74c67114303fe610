"""Write the folder of `amscluster cluster`, once every batch of its archive has results."""

import logging
from pathlib import Path

from amscluster.report.outputs import write_outputs
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.folder import changing


def run(out: Path, fit_digest: str, reading_digest: str) -> None:
    """The digests stand for the config's settings, which an earlier release did not record."""
    with changing(out) as opened:
        if not opened.archive.index.config:
            opened.archive.index.config = {"fit": fit_digest, "reading": reading_digest}
            opened.archive.save_index()
        stored = opened.run()
        overview = write_outputs(stored, opened.model, FolderEdits(out, stored), opened.staging)
    for note in overview["edits"]:
        logging.getLogger("amscluster").warning("%s", note)
