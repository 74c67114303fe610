"""Fitting a model to all that an archive holds, and giving the run that model's results."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.archive import Archive, documents
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.folder import RunFolder
from amscluster.run.index import Index
from amscluster.run.inputs import examples_in
from amscluster.run.model_folder import load_model, save_model
from amscluster.run.pipeline import start_results
from amscluster.run.storage import KeyedRows
from amscluster.run.store import Run
from amscluster.run.story_search import search_windows
from amscluster.topics.changes import TopicChanges
from amscluster.topics.counting import CountedSample, count_sample, text_facts
from amscluster.topics.documents import COLUMNS, text_hashes
from amscluster.topics.fit import fit_model
from amscluster.topics.kept_topics import KeptTopics
from amscluster.topics.model import Model
from amscluster.topics.settings import FitSettings
from amscluster.util.errors import InputError
from amscluster.util.parallel import in_background
from amscluster.util.progress import SILENT, Progress


def fit_run(
    archive: Archive,
    settings: FitSettings,
    progress: Progress = SILENT,
    kept: KeptTopics | None = None,
) -> tuple[Run, Model]:
    """Fit a model to a sample of the current documents, and assign them all."""
    rows = archive.current()
    examples = examples_in(
        documents(rows, [*COLUMNS, "label"]), settings, archive.index.origin.by_workflow
    )
    sample = count_sample(
        rows.tables(COLUMNS), settings, progress, len(rows), examples and examples.documents
    )
    with in_background(_search_sample, rows, sample, settings.seed) as searched:
        fit = fit_model(sample, settings, progress, kept, examples)
    topics = TopicChanges(fit.model.topics)
    run = start_results(archive, fit.model, topics, progress, fit.known, searched.result())
    return run, fit.model


def fit_folder(
    opened: RunFolder, settings: FitSettings, edits: FolderEdits, progress: Progress = SILENT
) -> Run:
    """Fit a folder's run, and save the model and the settings there."""
    kept = edits.kept_topics(settings)
    opened.archive.index.fitting = settings.remembered()
    run, model = fit_run(opened.archive, settings, progress, kept)
    save_model(model, opened.model)
    return run


def remembered_settings(index: Index, folder: Path) -> FitSettings:
    """Those of the last fit of the run in `folder`. The model has the words and the embedding."""
    try:
        model = load_model(folder / "model")
    except InputError:
        logging.getLogger("amscluster").warning(
            f"{folder} has lost its model. Give any word lists or embedding model again."
        )
        return FitSettings(**index.fitting)
    return replace(model.settings, **index.fitting)


def _search_sample(rows: KeyedRows, sample: CountedSample, seed: int) -> list[pa.Table] | None:
    """The story search, if the sample has every text: stories do not depend on topics."""
    if sample.documents["occurrences"].to_numpy().sum() < len(rows):
        return None
    facts = pa.table(text_facts(sample.documents))
    own = np.concatenate([text_hashes(table, seed) for table in rows.tables(COLUMNS)])
    places = pc.index_in(own, facts["hash"].combine_chunks()).to_numpy()

    def take(chosen: np.ndarray, columns: list[str]) -> pa.Table:
        return facts.select(columns).take(places[chosen])

    return list(search_windows(rows.read(["date"])["date"], take, sample.cleaner.options))
