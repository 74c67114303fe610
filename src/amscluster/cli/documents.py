"""amscluster cluster, predict and split, which give a folder a model and its results."""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from amscluster.cli.arguments import read_options
from amscluster.cli.console import progress_bars, say, show_overview
from amscluster.corpus.read import count_hint, read_batches
from amscluster.report.outputs import write_outputs
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.fitting import fit_folder, remembered_settings
from amscluster.run.folder import RunFolder, fitting, reading
from amscluster.run.index import Index, Origin, run_folder
from amscluster.run.inputs import add_input, remembered_options, start_from
from amscluster.run.migrate.formats import stored_index
from amscluster.run.model_folder import load_amendments, load_model, model_folder, save_model
from amscluster.run.new_documents import add_batch
from amscluster.run.pipeline import start_results
from amscluster.run.storage import filtered
from amscluster.run.store import Run
from amscluster.text.options import SEGMENTERS, TextOptions
from amscluster.text.word_lists import text_options
from amscluster.topics.category_file import read_categories
from amscluster.topics.settings import REMEMBERED, FitSettings, resolve_model
from amscluster.util.errors import InputError
from amscluster.util.language import worded
from amscluster.util.progress import Progress

_WORD_OPTIONS = ("segmenter", "dictionary", "stop_words")


def cluster(args: argparse.Namespace) -> None:
    source = _run_named(args)
    is_refit = source is not None and source.resolve() == run_folder(args.out).resolve()

    def fill(opened: RunFolder, edits: FolderEdits, progress: Progress) -> Run:
        archive, earlier = opened.archive, FitSettings()
        if is_refit or archive.index.is_followed:
            earlier = remembered_settings(archive.index, opened.path)
        elif source:
            earlier = remembered_settings(stored_index(source) or Index(), source)
        settings = _settings(args, earlier)
        if not archive.index.is_followed and not is_refit:
            _start("cluster", opened, args, progress)
        elif not is_refit:
            _add(opened, args, progress)
        return fit_folder(opened, settings, edits, progress)

    if source and is_refit:
        _write(source, [], fill)
    else:
        _write(args.out, [args.input, args.vectors], fill)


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

    def fill(opened: RunFolder, edits: FolderEdits, progress: Progress) -> Run:
        _start("predict", opened, args, progress)
        save_model(model, opened.model)
        return start_results(opened.archive, model, load_amendments(folder), progress)

    _write(args.out, [folder, args.input, args.vectors], fill)


def split(args: argparse.Namespace) -> None:
    folder = run_folder(args.run)
    with reading(folder, args.run_input) as parent:
        edited, _ = parent.edited()
        clusters = edited.placed["cluster"].to_numpy()
        if args.cluster < 0 or args.cluster not in clusters:
            held = ", ".join(map(str, np.unique(clusters[clusters >= 0])))
            raise InputError(f"{folder} has no cluster {args.cluster}. It has {held}.")
        names = {topic.id: topic.name for topic in edited.amendments.at("topic")}
        inherited = replace(load_model(parent.model).settings, **FitSettings().remembered())
        settings = _settings(args, inherited)

        def fill(opened: RunFolder, edits: FolderEdits, progress: Progress) -> Run:
            progress.start("Reading")
            documents = filtered(edited.run.documents(), clusters == args.cluster)
            opened.archive.start(documents, True, Index(Origin("split", names[args.cluster])))
            return fit_folder(opened, settings, edits, progress)

        _write(args.out, [folder / "model", args.run_input], fill)


def _write(
    out: Path,
    inputs: Iterable[Path | None],
    fill: Callable[[RunFolder, FolderEdits, Progress], Run],
) -> None:
    """Write the outputs of the run that `fill` makes. None of them may replace one of `inputs`."""
    with progress_bars() as progress, fitting(out, [*filter(None, inputs)]) as (opened, edits):
        run = fill(opened, edits, progress)
        progress.start("Reporting")
        overview = write_outputs(run, opened.model, edits, opened.staging)
    show_overview(overview, out)


def _start(
    kind: Literal["cluster", "predict"],
    opened: RunFolder,
    args: argparse.Namespace,
    progress: Progress,
) -> None:
    """Begin the folder's archive with a user's documents, or with all that another run holds."""
    if source := _run_named(args):
        progress.start("Reading")
        with reading(source) as other:
            origin = replace(other.archive.index.origin, kind=kind, input_at=None)
            opened.archive.start_as(other.archive, origin)
        return
    progress.start("Reading", count_hint(args.input))
    path, options = args.input.resolve(), read_options(args)
    input_at = {path: ".", path / "clusters": ".."}.get(args.out.resolve())
    index = Index(Origin(kind, path.name, input_at=input_at), remembered_options(options))
    batches = read_batches(args.input, options)
    start_from(opened.archive, batches, args.vectors, index, progress)


def _add(opened: RunFolder, args: argparse.Namespace, progress: Progress) -> None:
    """The input joins what a followed run holds, since no document may leave it."""
    progress.start("Reading")
    if source := _run_named(args):
        with reading(source) as other:
            counts = add_batch(opened.archive, other.archive.documents(), has_ids=True)
    else:
        counts = add_input(
            opened.archive, args.input, read_options(args), args.vectors, for_refit=True
        )
    kept = worded(
        f"{opened.path} has been updated, so it keeps its documents.",
        f"{opened.path} 曾经更新过，因此保留其中已有的文档。",
    )
    say(kept, *counts.lines(args.input))


def _run_named(args: argparse.Namespace) -> Path | None:
    """The input's run, unless it is the folder of documents that the run was made from."""
    folder = run_folder(args.input)
    if not (index := stored_index(folder)):
        return None
    if index.origin.input_at and (folder / index.origin.input_at).samefile(args.input):
        return None
    if args.vectors or remembered_options(read_options(args)):
        raise InputError(f"{args.input} is a run, so leave out --vectors and any reading options.")
    return folder


def _text_options(args: argparse.Namespace) -> TextOptions:
    return text_options(args.segmenter or SEGMENTERS[0], args.dictionary, args.stop_words)


def _settings(args: argparse.Namespace, earlier: FitSettings) -> FitSettings:
    """The earlier settings, with those that the user has given now."""
    given = {name: getattr(args, name) for name in REMEMBERED if name in args}
    if "categories" in given:  # an empty value ends what a refit would remember
        given["categories"] = read_categories(args.categories or None)
    if words := [name for name in _WORD_OPTIONS if getattr(args, name, None)]:
        options = _text_options(args)
        given["options"] = replace(earlier.options, **{n: getattr(options, n) for n in words})
    if args.embedding_model:
        given["embedding_model"] = resolve_model(args.embedding_model)
    if args.embedding_model or args.embedding_prompt is not None:
        given["embedding_prompt"] = args.embedding_prompt
    return replace(earlier, **given)
