"""The whole workbook, and its sheet of notes."""

from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa

from amscluster import __version__
from amscluster.report.workbook.documents import document_sheets
from amscluster.report.workbook.file import write_sheets
from amscluster.report.workbook.limits import Changes, fitted
from amscluster.report.workbook.row_order import NO_TOPIC, RowOrder
from amscluster.report.workbook.sheets import Column, Sheet, SheetNames
from amscluster.report.workbook.summary import BY_DATE, OVERVIEW, RISING, STORIES, SummarySheets
from amscluster.run.results.edited_run import EditedRun
from amscluster.util.progress import SILENT, Progress

_NOTES = "Notes"
_GUIDE = {
    "Made by": f"amscluster {__version__}, which finds and names the topics from the texts.",
    "Topics' sheets": "Documents stand by subtopic, the newest first, and a story's together. "
    f"A name in {OVERVIEW}, {STORIES} or {RISING} leads to its rows until you sort them anew.",
    "Confidence": "Near 1 deep inside a topic, and 0.5 or less on a border. It ranks documents, "
    "and is not a probability.",
    "Stories": "A story is listed under the subtopic that holds most of it. Some of its documents "
    "may be in other topics.",
    "Rising": "The score is in standard deviations above what was expected. Reprints count once.",
    NO_TOPIC: "Documents that are empty, or have no word that the topics know.",
}
_SAMPLE = "The articles are model-written samples, and report nothing real."


def write_workbook(
    edited: EditedRun, remarks: list[str], path: Path, progress: Progress = SILENT
) -> list[str]:
    """Gives what was changed to suit Excel, which the workbook says too, with the `remarks`."""
    run, changes = edited.run, Changes()
    names = SheetNames((OVERVIEW, STORIES, RISING, BY_DATE, _NOTES, NO_TOPIC), changes)
    addresses = run.columns("documents", ["url"])["url"]
    order = RowOrder(edited, names, addresses.null_count < len(addresses))
    summary = list(SummarySheets(edited, order, names, changes).sheets())
    with TemporaryFile() as spill:
        topics = document_sheets(edited, order, changes, spill, progress)
        notes = [("Changed for Excel", note) for note in changes.notes()]
        notes += [("Corrections", remark) for remark in remarks]
        notes += [("Sample", _SAMPLE)] * run.origin.model_written
        progress.start("Writing", len(edited.placed))
        write_sheets([*summary, _notes([*notes, *_GUIDE.items()]), *topics], path)
    return list(changes.notes())


def _notes(notes: list[tuple[str, str]]) -> Sheet:
    columns = [Column("About", "text", 20), Column("Note", "text", 90)]
    texts = [fitted(pa.chunked_array([each]), Changes()) for each in zip(*notes, strict=True)]
    return Sheet(_NOTES, columns, [pa.table(texts, ["about", "note"])], len(notes), lines=2)
