"""A further repeat of an ensemble, of which only the scores are kept."""

from amscluster.workflow.job import Job
from amscluster.workflow.judging import Ensemble


def run(job: Job) -> None:
    Ensemble(job).write_scores()
