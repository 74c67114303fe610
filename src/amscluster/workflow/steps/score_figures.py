"""Figures 5 and 6: AMS beside the mean of its runs, by selector and by ensemble size."""

from amscluster.report.study_figures import ensemble_size_figure, selector_figure
from amscluster.workflow.job import Job
from amscluster.workflow.stores import read_table


def run(job: Job) -> None:
    scores = read_table(job.input("scores")).to_pylist()
    selector_figure(scores, job.output("selectors"))
    ensemble_size_figure(scores, job.output("ensemble_size"))
