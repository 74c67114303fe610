"""One block of k-means runs under each metric. Ensembles of every size draw on these."""

from pathlib import Path

import numpy as np

from amscluster.cluster.agreement import shared_pairs
from amscluster.cluster.ams import metric_runs
from amscluster.cluster.options import RUNS_PER_BLOCK
from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.study.classes import Classes
from amscluster.study.ensemble_files import read_points, write_pairs
from amscluster.util.parallel import single_threaded_blas
from amscluster.util.parquet_files import read_columns, write_table


def run(
    embedding: Path,
    classes: Path,
    metrics: list[str],
    earlier: list[Path],
    output: Path,
    pairs: Path,
    optimiser: str = "random",
    seed: int = 0,
    repeat: int = 0,
) -> None:
    points, known = read_points(embedding), Classes.read(classes)
    n_clusters, first = len(known.names), len(earlier) * RUNS_PER_BLOCK
    numbers = range(first, first + RUNS_PER_BLOCK)
    partitions, runs = {}, {}
    for metric in metrics:
        solutions = metric_runs(points, n_clusters, metric, numbers, seed + repeat, optimiser)
        labels = [each.labels.astype(np.min_scalar_type(-n_clusters)) for each in solutions]
        with single_threaded_blas():
            silhouettes = mean_silhouettes(points, labels, "cosine").tolist()
        for n, number in enumerate(numbers):
            partitions[f"{metric}_{number}"] = labels[n]
            runs[f"{metric}_{number}"] = {
                "cost": solutions[n].cost,
                "silhouette": silhouettes[n],
                **known.score(labels[n]),
            }
    every: dict[str, np.ndarray] = {}
    for path in earlier:
        every |= read_columns(path)
    every |= partitions
    # Counted here once, so that an ensemble of any size only has to look its pairs up.
    write_pairs(pairs, list(every), shared_pairs(np.array(list(every.values()))))
    write_table(output, partitions, runs=runs)
