"""The search for new topics among the documents of a run's last update."""

from dataclasses import replace

import numpy as np

from amscluster.run.learning import openings_of
from amscluster.run.store import Run
from amscluster.topics.changes import FEATURE_COLUMNS, PLACE_COLUMNS, TopicChanges, TopicClassifier
from amscluster.topics.model import Model
from amscluster.topics.summary import HIDDEN
from amscluster.topics.update.new_topics import new_topics
from amscluster.topics.update.sample import FEWEST_ROWS, UpdateSample, draw_rows
from amscluster.util.parallel import single_threaded_blas


def find_new_topics(run: Run, model: Model, shown: TopicChanges) -> TopicChanges:
    """What the run's last batch adds to its topics. The batch is assigned and has its stories.

    `shown` are the topics and steps after the user's edits.
    """
    hashes = run.columns("assigned", ["hash"])["hash"].to_numpy()
    is_original = run.history.originals == np.arange(len(hashes))
    # The documents of the fit are as old as its last batch.
    since_fit = np.maximum(run.updates - run.fitted, 0)
    rows, ages, weights = draw_rows(hashes, since_fit, is_original, run.last - run.fitted)
    # A saved model may hide some documents, and no topic is made of those.
    is_shown = run.take("assigned", rows, ["cluster"])[0].to_numpy() != HIDDEN
    rows, ages, weights = rows[is_shown], ages[is_shown], weights[is_shown]
    if len(rows) < FEWEST_ROWS or ages.min():
        return TopicChanges([])
    assigned = run.take("assigned", rows, PLACE_COLUMNS + FEATURE_COLUMNS)
    found = run.findings.topics
    updates = [
        _numbered(found.get(number, TopicChanges([])), -run.fitted)
        for number in range(run.fitted + 1, run.last)
    ]
    with single_threaded_blas():
        sample = UpdateSample.of(assigned, rows, ages, weights, model.summary.seed)
        sample = sample.knowing(_users_own(shown, run))
        changes = new_topics(
            sample,
            found[0],
            updates,
            openings_of(run),
            model.options,
            model.settings.only_categories,
        )
    return _numbered(changes, run.fitted)


def _users_own(shown: TopicChanges, run: Run) -> list[TopicClassifier]:
    """The classifiers that edits have added: of the user's topics, of junk, and of moves."""
    ours = {step.weights.tobytes() for step in run.found.steps if isinstance(step, TopicClassifier)}
    # If an update's findings were lost and are made again, `shown` still has them.
    lost = {topic.id for topic in shown.at("subtopic") if topic.added >= run.last}
    classifiers = (
        step
        for step in shown.steps
        if isinstance(step, TopicClassifier) and step.subtopic not in lost
    )
    return [step for step in classifiers if not step.divides and step.weights.tobytes() not in ours]


def _numbered(changes: TopicChanges, shift: int) -> TopicChanges:
    """The search counts updates from the fit, and the run from its first input."""
    return replace(changes, topics=[replace(t, added=t.added + shift) for t in changes.topics])
