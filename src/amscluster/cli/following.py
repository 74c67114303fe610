"""amscluster update, undo, remove and edit, which change a run's folder in place."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from amscluster.cli.arguments import read_options
from amscluster.cli.console import progress_bars, say, show_edited, show_update
from amscluster.corpus.dates import parse_date
from amscluster.corpus.id_lists import listed_ids
from amscluster.corpus.options import ReadOptions
from amscluster.report.correcting import correct, outcome_lines, take_back
from amscluster.report.outputs import write_outputs
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.edits.kinds import read_option
from amscluster.run.folder import RunFolder, changing
from amscluster.run.index import run_folder, workflow_folder_of
from amscluster.run.inputs import add_input
from amscluster.run.model_folder import load_options
from amscluster.run.new_documents import BatchCounts
from amscluster.run.removal import remove_documents, select, undo_update, versions_of
from amscluster.run.results.overview import Overview
from amscluster.util.errors import InputError
from amscluster.util.language import worded
from amscluster.util.progress import SILENT, Progress

_LISTED = 5


def update(args: argparse.Namespace) -> None:
    folder = run_folder(args.run)
    with progress_bars() as progress, changing(folder, args.run_input) as opened:
        counts, overview = add_documents(
            opened,
            args.input,
            read_options(args),
            args.vectors,
            progress,
            new_ids=args.new_ids,
            restore=args.restore,
        )
    say(*counts.lines(args.input))
    show_update(overview, counts.stored, folder)


def add_documents(
    opened: RunFolder,
    path: Path,
    options: ReadOptions,
    vectors: Path | None = None,
    progress: Progress = SILENT,
    **flags: bool,
) -> tuple[BatchCounts, Overview]:
    """Add an input to a folder that is being changed, with `add_input`'s flags, and report anew."""
    edits = FolderEdits(opened.path, opened.run(progress))
    progress.start("Reading")
    counts = add_input(opened.archive, path, options, vectors, **flags)
    run = opened.run(progress)
    progress.start("Reporting")
    return counts, write_outputs(run, opened.model, edits, opened.staging)


def undo(args: argparse.Namespace) -> None:
    folder = run_folder(args.run)
    with changing(folder) as opened:
        edits = FolderEdits(folder, opened.run())
        account = undo_update(opened.archive)
        overview = _write_without(opened, edits)
    say(account)
    show_edited(overview, folder)


def remove(args: argparse.Namespace) -> None:
    folder, before = run_folder(args.run), args.before and parse_date(args.before)
    if args.before and not before:
        raise InputError(f"--before {args.before}: expected a date such as 2025-02-01.")
    if not (args.ids or before):
        raise InputError("Say which documents to remove, with --ids or --before.")
    with changing(folder, args.run_input) as opened:
        archive, edits = opened.archive, FolderEdits(folder, opened.run())
        held = archive.current().read(["id"])["id"]
        ids = select(archive, [id for each in args.ids for id in listed_ids(each, held)], before)
        rows = versions_of(archive, ids)
        results = workflow_folder_of(folder)
        erased = results and archive.versions.take(rows, ["url", "title", "text"])
        copies = remove_documents(archive, rows) if len(rows) else []
        overview = _write_without(opened, edits)
        if results and len(rows):  # before the run itself changes, so that a kill can be mended
            from amscluster.workflow.removal import erase_from_results

            erase_from_results(results, archive.removed(), erased, opened.staging)
    say(*_removal_lines(folder, len(ids), overview["documents"], copies if args.ids else []))
    show_edited(overview, folder)


def edit(args: argparse.Namespace) -> None:
    new = [read_option(kind, text) for kind, text in args.edits]
    if args.take_back and new:
        raise InputError("Give --take-back alone, and then make the new corrections.")
    outcome = take_back(args.run) if args.take_back else correct(args.run, new, args.run_input)
    if args.take_back:
        entries = (json.dumps(each, ensure_ascii=False)[:200] for each in outcome.entries)
        say(*(worded("Took back: ", "已撤销：") + entry for entry in entries))
    show_edited(outcome.overview, run_folder(args.run), outcome_lines(outcome))


def _removal_lines(folder: Path, count: int, left: int, copies: list[str]) -> Iterator[str]:
    yield worded(
        f"Removed {count:,} documents, leaving {left:,}.",
        f"已删除 {count:,} 篇文档，还剩 {left:,} 篇。",
    )
    if copies:
        listed = ", ".join(copies[:_LISTED]) + ", …" * (len(copies) > _LISTED)
        yield worded(
            f"{len(copies):,} other documents have the same text, and stay: {listed}",
            f"另有 {len(copies):,} 篇文档正文相同，仍然保留：{listed}",
        )
    if count:
        refit = f"amscluster cluster {folder} --out {folder}"
        yield worded(
            "The model keeps the words that they shared with other documents, and no sentence. "
            f"To learn without them, fit again: {refit}",
            "模型仍保留它们与其他文档共有的词，但不保留任何句子。"
            f"要消除它们的影响，请重新拟合：{refit}",
        )


def _write_without(opened: RunFolder, edits: FolderEdits) -> Overview:
    """Write the outputs of a run that documents have left."""
    from amscluster.run.story_search import replace_lost_headlines  # it may need Numba

    replace_lost_headlines(run := opened.run(), load_options(opened.model))
    return write_outputs(run, opened.model, edits, opened.staging)
