"""A later batch as one more part of a run. No earlier part changes."""

import numpy as np
import pyarrow as pa

from amscluster.corpus.limits import BATCH_ROWS
from amscluster.run.parts import Part
from amscluster.run.store import Run
from amscluster.run.story_search import add_stories
from amscluster.text.options import TextOptions
from amscluster.topics.changes import FEATURE_COLUMNS, PLACE_COLUMNS, TopicChanges, apply_steps
from amscluster.topics.model import Model
from amscluster.topics.summary import Topic
from amscluster.topics.update.keywords import keyword_topic
from amscluster.topics.update.names import Openings
from amscluster.topics.update.new_topics import new_topics
from amscluster.topics.update.sample import FEWEST_ROWS, UpdateSample, draw_rows
from amscluster.util.parallel import single_threaded_blas
from amscluster.util.progress import SILENT, Progress


def add_part(
    run: Run, model: Model, part: Part, documents: pa.Table, progress: Progress = SILENT
) -> Run:
    groups = [documents.slice(n, BATCH_ROWS) for n in range(0, len(documents) or 1, BATCH_ROWS)]
    part.write("documents", groups)
    progress.start("Assigning", len(documents))
    assigned = [
        apply_steps(each, run.found.steps) for each in progress.counting(model.assign(groups))
    ]
    assigned = assigned or [model.blank()]
    part.write("assigned", assigned)
    grown = Run([*run.parts, part], run.origin)
    progress.start("Finding stories")
    add_stories(grown, model.options)
    progress.start("Looking for new subjects")
    with single_threaded_blas():
        found = find_new_topics(grown, model) if len(documents) else TopicChanges([])
    if found.steps:
        part.write("assigned", (apply_steps(each, found.steps) for each in assigned))
    part.keep(found)
    return grown


def find_new_topics(run: Run, model: Model) -> TopicChanges:
    """What the run's last batch adds to its topics. The batch is assigned and has its stories."""
    hashes = run.columns("assigned", ["hash"])["hash"].to_numpy()
    batches = np.repeat(np.arange(len(run.parts)), np.diff(run.starts))
    is_original = run.history.originals == np.arange(len(hashes))
    rows, ages, weights = draw_rows(hashes, batches, is_original, len(run.parts) - 1)
    if len(rows) < FEWEST_ROWS or ages.min():
        return TopicChanges([])
    assigned = run.take("assigned", rows, PLACE_COLUMNS + FEATURE_COLUMNS)
    sample = UpdateSample.of(assigned, rows, ages, weights, model.summary.seed)
    fitted, *updates = (part.found for part in run.parts[:-1])
    return new_topics(sample, fitted, updates, _openings(run), model.options)


def seeded_topic(
    run: Run, topic: Topic, subtopic: int, options: TextOptions
) -> TopicChanges | None:
    """The topic of its `keywords` among the run's documents, or None if no document has them."""
    assigned = run.columns("assigned", ["hash", *FEATURE_COLUMNS])
    texts = run.documents(["title", "text"])
    return keyword_topic(topic, subtopic, assigned, texts, _openings(run), options)


def _openings(run: Run) -> Openings:
    return lambda rows: run.take("assigned", rows, ["title", "opening"])
