"""A later batch as one more part of a run. No earlier part changes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from amscluster.corpus.limits import BATCH_ROWS
from amscluster.run.parts import Part
from amscluster.run.store import Run
from amscluster.run.story_search import add_stories
from amscluster.topics.amendments import Amendments, Claim, amend
from amscluster.topics.model import Model
from amscluster.topics.summary import Topic
from amscluster.topics.update.describing import described
from amscluster.topics.update.novelty import new_subjects
from amscluster.topics.update.relearning import further_claims
from amscluster.topics.update.standing import home_of, is_large_enough
from amscluster.topics.update.survey import Survey
from amscluster.util.parallel import single_threaded_blas
from amscluster.util.progress import SILENT, Progress


def add_part(
    run: Run, model: Model, part: Part, documents: pa.Table, progress: Progress = SILENT
) -> Run:
    groups = [documents.slice(n, BATCH_ROWS) for n in range(0, len(documents) or 1, BATCH_ROWS)]
    part.write("documents", groups)
    progress.start("Assigning", len(documents))
    assigned = [amend(each, run.found.steps) for each in progress.counting(model.assign(groups))]
    assigned = assigned or [model.blank()]
    part.write("assigned", assigned)
    grown = Run([*run.parts, part], run.origin)
    progress.start("Finding stories")
    add_stories(grown, model.options)
    progress.start("Looking for new subjects")
    with single_threaded_blas():
        found = _grown(grown, run.found, model) if len(documents) else Amendments([])
    if found.steps:
        part.write("assigned", (amend(each, found.steps) for each in assigned))
    part.keep(found)
    return grown


def _grown(run: Run, known: Amendments, model: Model) -> Amendments:
    survey = Survey.of(run, model.summary.seed)
    if survey is None:
        return Amendments([])
    # A loaded model's first part has topics that updates found, but none of their documents.
    later = [topic for part in run.parts[1:-1] for topic in part.found.topics]
    found, number = Amendments([], [*further_claims(survey, run, later)]), run.parts[-1].number
    survey = replace(survey, placed=amend(survey.placed, found.steps))
    ages = np.full(known.next_id("subtopic") + 1, np.inf)  # the last is for no subtopic
    for topic in (topic for topic in later if topic.level == "subtopic"):
        ages[topic.id] = number - topic.added
    clusters = survey.column("cluster").copy()
    for subject in new_subjects(survey, ages[survey.column("subtopic")]):
        every = known + found
        claimed = {s.topic for s in every.steps if isinstance(s, Claim) and not s.divides}
        home = home_of(survey, subject, clusters, sorted(claimed))
        if divides := home is not None and home not in claimed:
            subject = replace(subject, members=subject.members & (clusters == home))
        if not is_large_enough(survey, subject, home is not None):
            continue
        members = subject.members
        stability = survey.pool.stability(members, subject.recent)
        own = Topic(every.next_id("subtopic"), "", [], [], stability, "subtopic", home, number)
        topic = replace(own, id=every.next_id("topic"), level="topic") if home is None else own
        taken = [each.name for each in every.topics if each.parent == home]
        kin = None if home is None else clusters == home
        topic = described(topic, run, survey.rows, members, model.options, taken, kin)
        clusters[members] = parent = topic.id if home is None else home
        own = replace(topic, id=own.id, level="subtopic", parent=parent)
        claim = replace(survey.pool.claim(members, parent, own.id), divides=divides)
        found += Amendments([topic, own] if home is None else [own], [claim])
    return found
