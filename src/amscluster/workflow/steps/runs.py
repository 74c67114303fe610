"""One block of k-means runs under each metric. Ensembles of every size draw on these."""

import numpy as np

from amscluster.cluster.agreement import shared_pairs
from amscluster.cluster.ams import metric_runs
from amscluster.cluster.ensemble import RUNS_PER_BLOCK
from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.parallel import single_threaded_blas
from amscluster.workflow.classes import Classes
from amscluster.workflow.job import Job
from amscluster.workflow.stores import read_columns, read_facts, read_points, write_table


def run(job: Job) -> None:
    points, classes = read_points(job.input("embedding")), Classes.read(job.input("classes"))
    n_clusters, settings = len(classes.names), job.settings
    first, seed = (
        int(settings["block"]) * RUNS_PER_BLOCK,
        settings["seed"] + int(settings["repeat"]),
    )
    numbers = range(first, first + RUNS_PER_BLOCK)
    partitions, runs = {}, {}
    for metric in settings["metric_set"]:
        solutions = metric_runs(points, n_clusters, metric, numbers, seed, settings["optimiser"])
        labels = [each.labels.astype(np.min_scalar_type(-n_clusters)) for each in solutions]
        with single_threaded_blas():
            silhouettes = mean_silhouettes(points, labels, "cosine").tolist()
        for n, number in enumerate(numbers):
            partitions[f"{metric}_{number}"] = labels[n]
            runs[f"{metric}_{number}"] = {
                "cost": solutions[n].cost,
                "silhouette": silhouettes[n],
                **classes.score(labels[n]),
            }
    every: dict[str, np.ndarray] = {}
    for path in job.inputs["earlier"]:
        every |= read_columns(path)
    every |= partitions
    # Counted here once, so that an ensemble of any size only has to look its pairs up.
    shared = shared_pairs(np.array(list(every.values())))
    write_table(job.output("pairs"), dict(zip(every, shared, strict=True)))
    uses_labels = read_facts(job.input("embedding"))["uses_labels"]
    write_table(job.output("runs"), partitions, runs=runs, uses_labels=uses_labels)
