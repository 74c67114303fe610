"""amscluster update and edit, which change a run's folder in place."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from amscluster.cli.console import progress_bars, say, show_edited, show_update
from amscluster.cli.reading import later_batches, read_options
from amscluster.report.outputs import write_outputs
from amscluster.run import format1
from amscluster.run.arrivals import arrivals
from amscluster.run.edits.entries import Edit
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.model_folder import load_model, load_summary, save_model
from amscluster.run.parts import FilePart
from amscluster.run.source import as_documents
from amscluster.run.store import RUN_FILE, RUN_NAMES, STORED, Run, run_folder
from amscluster.util.errors import InputError
from amscluster.util.manifest import MANIFEST, our_files
from amscluster.util.out_folder import output_folder


@dataclass(frozen=True)
class _Open:
    folder: Path
    staging: Path
    run: Run
    model: Path
    edits: FolderEdits


def update(args: argparse.Namespace) -> None:
    from amscluster.run.update import add_part

    with progress_bars() as progress, _opened(args) as opened:
        progress.start("Reading")
        run = opened.run
        batches = later_batches(args.input, read_options(args), run.origin.columns)
        tables = progress.counting(as_documents(batches, args.vectors))
        has_ids = not (batches[0].numbered or args.new_ids)
        arrived = arrivals(run, tables, has_ids, load_summary(opened.model).seed)
        if len(arrived.documents):
            part = FilePart(opened.staging, len(run.parts))
            run = replace(run, origin=replace(run.origin, by_command=True))
            run = add_part(run, load_model(opened.model), part, arrived.documents, progress)
        progress.start("Reporting")
        overview = write_outputs(run, opened.model, opened.edits, opened.staging)
    arrived.report(args.input)
    if arrived.known:
        say(f"{arrived.known:,} of the input's documents were in the run already.")
    show_update(overview, len(arrived.documents), opened.folder)


def edit(args: argparse.Namespace) -> None:
    more = [_edit(action, text) for action, text in args.edits]
    with _opened(args) as opened:
        overview = write_outputs(opened.run, opened.model, opened.edits, opened.staging, more)
    show_edited(overview, opened.folder)


@contextmanager
def _opened(args: argparse.Namespace) -> Iterator[_Open]:
    folder = run_folder(args.run)
    if not format1.is_run(folder) and not (folder / RUN_FILE).exists():
        Run.open(folder)  # says that this is no run
    if not our_files(folder):
        raise InputError(
            f"{folder} has no readable {MANIFEST}, the hidden list of its files. Copy that too, "
            f"or fit the run again elsewhere: amscluster cluster {folder} --out NEW"
        )
    with output_folder(folder, RUN_NAMES, keeping=STORED) as staging:
        if format1.is_run(folder):
            run, model = format1.upgraded(folder, args.run_input, FilePart(staging))
            save_model(model, staging / "model")
            yield _Open(folder, staging, run, staging / "model", FolderEdits(folder))
        else:
            run = Run.open(folder)
            yield _Open(folder, staging, run, folder / "model", FolderEdits(folder, run))


def _edit(action: str, text: str) -> Edit:
    place = f"--{action} {text[:100]}"
    if action == "merge":
        return Edit.read(place, {action: text})
    # An id may hold an equals sign, and so may a name; a topic's number does not.
    pattern = r"(.+)[=＝](.+)" if action == "move" else r"(.+?)[=＝](.+)"
    if not (match := re.fullmatch(pattern, text, re.DOTALL)):
        raise InputError(f"{place}: expected an equals sign, with something on each side.")
    return Edit.read(place, {action: match[1], "keywords" if action == "add" else "to": match[2]})
