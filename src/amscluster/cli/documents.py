"""amscluster cluster, predict and split."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pyarrow as pa

from amscluster.cli.console import progress_bars, show_overview
from amscluster.cli.reading import named_columns, read_options
from amscluster.corpus.read import count_hint, read_batches
from amscluster.report.outputs import write_outputs
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.left_out import set_aside
from amscluster.run.model_folder import load_amendments, load_model, model_folder, save_model
from amscluster.run.parts import FilePart
from amscluster.run.pipeline import fit_run, predict_run
from amscluster.run.selection import topic_documents
from amscluster.run.source import as_documents
from amscluster.run.store import RUN_FILE, RUN_NAMES, Origin, Run, run_folder
from amscluster.text.options import SEGMENTERS, TextOptions
from amscluster.text.word_lists import text_options
from amscluster.topics.model import Model
from amscluster.topics.settings import FitSettings, resolve_model
from amscluster.util.errors import InputError
from amscluster.util.out_folder import output_folder
from amscluster.util.progress import Progress

_WORD_OPTIONS = ("segmenter", "dictionary", "stop_words")


def cluster(args: argparse.Namespace) -> None:
    options, parent = _text_options(args), None
    if _run_named(args.input):
        parent = load_model(run_folder(args.input) / "model")
        given = {name: getattr(options, name) for name in _WORD_OPTIONS if getattr(args, name)}
        options = replace(parent.options, **given)
    settings = _settings(args, options, parent)
    origin, documents = _input("cluster", args)
    with _new_run(args, origin, args.input, args.vectors) as (run, progress, keep):
        progress.start("Reading", count_hint(args.input))
        keep(fit_run(run, documents, settings, progress))


def predict(args: argparse.Namespace) -> None:
    folder = model_folder(run_folder(args.model))
    if (folder / "table.json").exists():
        from amscluster.cli import table

        table.predict(folder, args)
        return
    model, given = load_model(folder), _text_options(args)
    for name in _WORD_OPTIONS:
        if getattr(args, name) and getattr(given, name) != getattr(model.options, name):
            raise InputError(
                f"--{name.replace('_', '-')} differs from what the model was fitted with. "
                "Leave it out, since the model holds its own, or fit again."
            )
    origin, documents = _input("predict", args)
    with _new_run(args, origin, folder, args.input, args.vectors) as (run, progress, keep):
        progress.start("Reading", count_hint(args.input))
        predict_run(run, documents, model, load_amendments(folder), progress)
        keep(model)


def split(args: argparse.Namespace) -> None:
    folder = run_folder(args.run)
    documents = topic_documents(folder, args.cluster, args.run_input)
    parent = load_model(folder / "model")
    settings = _settings(args, parent.options, parent)
    names = {topic.id: topic.name for topic in load_amendments(folder / "model").at("topic")}
    origin = Origin("split", names[args.cluster])
    with _new_run(args, origin, folder / "model", args.run_input) as (run, progress, keep):
        progress.start("Reading")
        keep(fit_run(run, documents, settings, progress))


@contextmanager
def _new_run(
    args: argparse.Namespace, origin: Origin, *inputs: Path | None
) -> Iterator[tuple[Run, Progress, Callable[[Model], None]]]:
    """An empty run to fill, and a function that saves its model."""
    protected = [path for path in inputs if path]
    with progress_bars() as progress, output_folder(args.out, RUN_NAMES, protected) as staging:
        edits, run = FolderEdits(args.out), Run([FilePart(staging)], origin)
        yield run, progress, lambda model: save_model(model, staging / "model")
        progress.start("Reporting")
        overview = write_outputs(run, staging / "model", edits, staging)
        set_aside(args.out, run, staging / "model")
    show_overview(overview, args.out)


def _input(
    kind: Literal["cluster", "predict"], args: argparse.Namespace
) -> tuple[Origin, Iterator[pa.Table]]:
    """A user's documents, or all that an earlier run holds."""
    path, reading = args.input.resolve(), read_options(args)
    if run := _run_named(args.input):
        if args.vectors or named_columns(reading):
            raise InputError(f"{args.input} is a run, so leave out --vectors and any columns.")
        return replace(run.origin, kind=kind, input_at=None), run.documents()
    input_at = {path: ".", path / "clusters": ".."}.get(args.out.resolve())
    origin = Origin(kind, path.name, columns=named_columns(reading), input_at=input_at)
    return origin, as_documents(read_batches(args.input, reading), args.vectors)


def _run_named(path: Path) -> Run | None:
    """Unless the path is the folder of documents that the run was made from, and written into."""
    if not ((folder := run_folder(path)) / RUN_FILE).exists():
        return None
    run = Run.open(folder)
    is_its_input = run.origin.input_at and (folder / run.origin.input_at).samefile(path)
    return None if is_its_input else run


def _text_options(args: argparse.Namespace) -> TextOptions:
    return text_options(args.segmenter or SEGMENTERS[0], args.dictionary, args.stop_words)


def _settings(args: argparse.Namespace, options: TextOptions, parent: Model | None) -> FitSettings:
    model, prompt = resolve_model(args.embedding_model), args.embedding_prompt
    if parent and not model:
        model = parent.embedding_model
        prompt = parent.embedding_prompt if prompt is None else prompt
    return FitSettings(args.n_clusters, args.seed, options, model, args.sample_size, prompt)
