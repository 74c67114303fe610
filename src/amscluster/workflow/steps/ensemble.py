"""The ensemble of one selector and size: each metric's runs, AMS's choice, and the scores."""

import numpy as np

from amscluster.workflow.job import Job
from amscluster.workflow.judging import Ensemble
from amscluster.workflow.stores import read_ids, write_table


def run(job: Job) -> None:
    ensemble, ids = Ensemble(job), read_ids(job.input("classes"))
    for metric, path in zip(job.settings["metrics"], job.outputs["clusterings"], strict=True):
        members = ensemble.of_metric(metric)
        columns = {f"run{number}": ensemble.partitions[n] for number, n in enumerate(members)}
        write_table(path, {"id": ids, **columns}, runs=[ensemble.runs[n] for n in members])
    chosen = ensemble.partitions[ensemble.chosen].astype(np.int32)
    write_table(job.output("ams"), {"id": ids, "cluster": chosen}, **ensemble.runs[ensemble.chosen])
    ensemble.write_scores()
