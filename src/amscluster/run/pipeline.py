"""From documents to a run's first part and its model. The rules call the same stages."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.delivery import deliver
from amscluster.run.parts import Part
from amscluster.run.store import Run
from amscluster.run.story_search import search_windows
from amscluster.topics.changes import TopicChanges
from amscluster.topics.counting import CountedSample, count_sample, text_facts
from amscluster.topics.documents import COLUMNS, text_hashes
from amscluster.topics.fit import fit_model
from amscluster.topics.model import Model
from amscluster.topics.settings import FitSettings
from amscluster.util.parallel import in_background
from amscluster.util.progress import SILENT, Progress


def fit_run(
    run: Run, documents: Iterable[pa.Table], settings: FitSettings, progress: Progress = SILENT
) -> Model:
    """Fill a run's one part: store the documents, fit a model to a sample, and assign them all."""
    (part,) = run.parts
    part.write("documents", progress.counting(documents))
    sample = count_sample(part.tables("documents", COLUMNS), settings, progress, part.size)
    with in_background(_search_sample, part, sample, settings.seed) as searched:
        fit = fit_model(sample, settings, progress)
    assigned = fit.model.assign(part.tables("documents", COLUMNS), fit.known)
    deliver(
        run,
        assigned,
        TopicChanges(fit.model.topics),
        fit.model.options,
        progress,
        searched.result(),
    )
    return fit.model


def _search_sample(part: Part, sample: CountedSample, seed: int) -> list[pa.Table] | None:
    """The story search, if the sample has every text: stories do not depend on topics."""
    if sample.documents["occurrences"].to_numpy().sum() < part.size:
        return None
    facts = pa.table(text_facts(sample.documents))
    own = np.concatenate([text_hashes(table, seed) for table in part.tables("documents", COLUMNS)])
    places = pc.index_in(own, facts["hash"].combine_chunks()).to_numpy()

    def take(rows: np.ndarray, columns: list[str]) -> pa.Table:
        return facts.select(columns).take(places[rows])

    return list(
        search_windows(part.read("documents", ["date"])["date"], take, sample.cleaner.options)
    )


def predict_run(
    run: Run, documents: Iterable[pa.Table], model: Model, topics: TopicChanges, progress: Progress
) -> None:
    (part,) = run.parts
    part.write("documents", progress.counting(documents))
    assigned = model.assign(part.tables("documents", COLUMNS)) if part.size else [model.blank()]
    deliver(run, assigned, topics, model.options, progress)
