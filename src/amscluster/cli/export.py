"""amscluster export, which reads a run's folder and changes nothing in it."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from amscluster.cli.console import progress_bars, say
from amscluster.report.workbook.export import write_workbook
from amscluster.report.workbook.file import check_replaceable
from amscluster.run import format1
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.parts import MemoryPart
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.store import Run, run_folder
from amscluster.util.language import chosen_language, said


def export(args: argparse.Namespace) -> None:
    check_replaceable(args.out)
    folder, language = run_folder(args.run), chosen_language(args.language)
    with progress_bars() as progress:
        if format1.is_run(folder):
            run, _ = format1.upgraded(folder, args.run_input, MemoryPart())
        else:
            run = Run.open(folder)
        with TemporaryDirectory() as unkept:
            corrected = FolderEdits(folder, run).apply(run, folder / "model", Path(unkept), [])
        edited = EditedRun.of(run, corrected)
        changes = write_workbook(edited, corrected.notes, args.out, progress, language)
    done = said(("Workbook of {:,} documents: {}", "已导出 {:,} 篇文档：{}"), language)
    say(*corrected.notes, *changes, done.format(len(edited.placed), args.out))
