"""amscluster update and edit, which change a run's folder in place."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from amscluster.cli.console import progress_bars, say, show_edited, show_update
from amscluster.cli.reading import later_batches, read_options
from amscluster.report.outputs import write_outputs
from amscluster.run import format1
from amscluster.run.arrivals import arrivals
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.edits.kinds import read_option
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
    more = [read_option(kind, text) for kind, text in args.edits]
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
