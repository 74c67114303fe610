"""amscluster export and to-label, which read a run's folder and change nothing in it."""

import argparse

from amscluster.cli.console import progress_bars, say
from amscluster.report.workbook.export import write_workbook
from amscluster.report.workbook.file import check_replaceable
from amscluster.run.folder import reading
from amscluster.run.index import run_folder
from amscluster.run.results.to_label import write_to_label
from amscluster.util.errors import InputError
from amscluster.util.language import chosen_language, said, worded


def export(args: argparse.Namespace) -> None:
    check_replaceable(args.out)
    language = chosen_language(args.language)
    with progress_bars() as progress, reading(run_folder(args.run), args.run_input) as opened:
        edited, notes = opened.edited()
        changes = write_workbook(edited, notes, args.out, progress, language)
    done = said(("Workbook of {:,} documents: {}", "已导出 {:,} 篇文档：{}"), language)
    say(*notes, *changes, done.format(len(edited.placed) - edited.hidden, args.out))


def to_label(args: argparse.Namespace) -> None:
    if args.out.exists() or args.out.suffix.lower() != ".csv":  # it may hold the user's answers
        raise InputError(f"--out must be a new file that ends in .csv, which {args.out} is not.")
    with reading(run_folder(args.run), args.run_input) as opened:
        count = write_to_label(opened.edited()[0], args.out, args.count)
    say(
        worded(
            f"{args.out} lists {count} documents. Fill in `topic`, and give it to `edit --from`.",
            f"{args.out} 列出了 {count} 篇文档。请填写 `topic` 列，再交给 `edit --from`。",
        )
    )
