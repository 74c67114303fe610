"""Write the folder of `amscluster cluster` from the stored parts, model and edits."""

import logging
from pathlib import Path

from amscluster.cli.reading import named_columns
from amscluster.corpus.options import ReadOptions
from amscluster.report.outputs import write_outputs
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.left_out import set_aside
from amscluster.run.parts import FilePart
from amscluster.run.store import RUN_NAMES, Origin, Run
from amscluster.util.atomic import share_file
from amscluster.util.out_folder import output_folder


def run(
    store: Path,
    out: Path,
    name: str,
    reading: ReadOptions,
    parts: int = 1,
    site: str | None = None,
) -> None:
    """The folder remembers the columns named in `reading`, for `amscluster update`."""
    files = [FilePart(store, number) for number in range(parts)]
    stored = Run([*files], Origin("cluster", name, site == "sample", named_columns(reading)))
    with output_folder(out, RUN_NAMES) as staging:
        for part in files:
            part.share_with(staging)
        for file in (store / "model").glob("[!.]*"):
            share_file(file, staging / "model" / file.name)
        overview = write_outputs(stored, store / "model", FolderEdits(out), staging)
        set_aside(out, stored, store / "model")
    for note in overview["edits"]:
        logging.getLogger("amscluster").warning("%s", note)
