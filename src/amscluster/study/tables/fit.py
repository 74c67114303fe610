"""From rows of numbers to a model: scale, choose K, find the centres, name them."""

import numpy as np

from amscluster.cluster.k_choice import KChoice, choose_k
from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.swarm import swarm_kmeans
from amscluster.study.tables.model import ColumnScale, TableModel
from amscluster.study.tables.names import name_clusters
from amscluster.study.tables.options import FitOptions
from amscluster.util.errors import InputError

MAX_CLUSTERS = 1000
SWARM_ROWS = 20_000  # above this the swarm searches a sample, and k-means finishes on all


def fit_table(
    values: np.ndarray, features: list[str], options: FitOptions
) -> tuple[TableModel, KChoice | None]:
    """Clusters are numbered from the largest, and do not depend on the order of the rows."""
    # As bytes, rows sort in one pass instead of one for each column; adding 0 makes -0.0 into 0.0.
    rows = np.ascontiguousarray(values + 0.0).view(f"V{values[0].nbytes}")
    values = np.sort(rows, axis=0).view(values.dtype)
    scaling = ColumnScale.fit(values, options.scale)
    points = scaling.apply(values)
    k, choice = options.n_clusters, None
    if max(k or 0, options.k_max or 0) > MAX_CLUSTERS or (k is not None and k < 2):
        raise InputError(f"the number of clusters must be from 2 to {MAX_CLUSTERS:,}.")
    distinct = 1 + int((points[1:] != points[:-1]).any(axis=1).sum())
    if distinct < (k or 2):
        raise InputError(
            f"{distinct:,} of its {len(points):,} rows are distinct, too few for {k or 2} "
            "clusters. Add rows, or lower --n-clusters."
        )
    if k is None:
        choice = choose_k(points, options.seed, rule=options.rule, k_max=options.k_max)
        k = choice.k
    rng = np.random.default_rng(options.seed)
    sample = points if len(points) <= SWARM_ROWS else rng.choice(points, SWARM_ROWS, replace=False)
    best = swarm_kmeans(sample, k, "euclidean", options.seed)
    if sample is not points:
        (best,) = kmeans_runs(points, k, "euclidean", [options.seed], init=best.centres)
    sizes = np.bincount(best.labels, minlength=k)
    centres = best.centres[np.lexsort([*best.centres.T[::-1], -sizes])]
    names = name_clusters(centres, points, features, scaling)
    return TableModel(features, scaling, centres, names), choice
