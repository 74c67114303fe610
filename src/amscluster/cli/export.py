"""amscluster export, which reads a run's folder and changes nothing in it."""

import argparse

from amscluster.cli.console import progress_bars, say
from amscluster.report.workbook.export import write_workbook
from amscluster.report.workbook.file import check_replaceable
from amscluster.run.folder import reading
from amscluster.run.index import run_folder
from amscluster.util.language import chosen_language, said


def export(args: argparse.Namespace) -> None:
    check_replaceable(args.out)
    language = chosen_language(args.language)
    with progress_bars() as progress, reading(run_folder(args.run), args.run_input) as opened:
        edited, notes = opened.edited()
        changes = write_workbook(edited, notes, args.out, progress, language)
    done = said(("Workbook of {:,} documents: {}", "已导出 {:,} 篇文档：{}"), language)
    say(*notes, *changes, done.format(len(edited.placed) - edited.hidden, args.out))
