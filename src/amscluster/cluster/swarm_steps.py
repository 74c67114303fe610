"""The swarm's work on one set of centres: matching, pheromone, ants and relocation."""

import numpy as np

from amscluster.cluster.kmeans_space import Solution, Space, Tiles

TINY = 1e-30  # keeps logarithms finite in float32
MOST_RELOCATED = 8
SETTLING_ITERATIONS = 10


def gaps(space: Space, centres: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The cost from each of centres to each of others."""
    return Tiles(space.as_centres(others), space.metric).costs(centres)


def match(space: Space, centres: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """The order that puts each centre in the place of its counterpart in guide.

    The closest pairs go first. The cheapest matching overall would shift a whole chain of shared
    centres to make room for one that differs.
    """
    costs = gaps(space, guide, centres)
    order = np.empty(len(guide), np.intp)
    places, left = np.arange(len(guide)), np.arange(len(guide))
    while len(places):
        wanted = costs.argmin(axis=1)
        mutual = costs.argmin(axis=0)[wanted] == np.arange(len(places))
        order[places[mutual]] = left[wanted[mutual]]
        free = np.ones(len(left), bool)
        free[wanted[mutual]] = False
        places, left, costs = places[~mutual], left[free], costs[~mutual][:, free]
    return order


def first_pheromone(space: Space, centres: np.ndarray) -> np.ndarray:
    """k x n, high where a row is near a centre compared with that centre's nearest neighbour."""
    between = gaps(space, centres, centres)
    np.fill_diagonal(between, np.inf)
    within = space.costs(centres)
    with np.errstate(over="ignore"):
        ratio = within / (between.min(axis=1, keepdims=True) + TINY)
    return (1 / (1 + (ratio if space.absolute else np.sqrt(ratio)))).astype(np.float32)


def ant_labels(
    space: Space, centres: np.ndarray, scent: np.ndarray, beta: float, rng: np.random.Generator
) -> np.ndarray:
    """Draw each row's cluster in proportion to exp(scent) / distance ** beta."""
    costs = space.costs(centres)
    costs += TINY
    weights = np.divide(costs.min(axis=0), costs, out=np.empty(costs.shape, np.float32))
    np.log(np.maximum(weights, TINY, out=weights), out=weights)
    weights *= beta if space.absolute else beta / 2
    weights += scent
    weights -= weights.max(axis=0)
    np.exp(np.maximum(weights, -60, out=weights), out=weights)  # subnormal results are slow
    for k in range(1, len(weights)):
        weights[k] += weights[k - 1]
    draws = rng.random(weights.shape[1], np.float32) * weights[-1]
    return (weights[:-1] <= draws).sum(axis=0, dtype=np.int32)


def relocate(space: Space, found: Solution, rng: np.random.Generator, threads: int = 1) -> Solution:
    """Add a few centres where the cost is high, settle, and drop as many that are least missed.

    This is a randomised breath of breathing k-means (Fritzke 2020).
    """
    count = rng.integers(1, min(len(found.centres), MOST_RELOCATED) + 1)
    labels, costs, _ = space.nearest(found.centres)
    # Costly rows of costly clusters: the row's cost alone would favour lone outliers.
    cluster_costs = np.bincount(labels, costs)
    running = np.cumsum(costs * (cluster_costs / (cluster_costs.max() or 1))[labels])
    extra = space.rows[np.searchsorted(running, rng.random(count) * running[-1])]
    centres = space.descend(np.vstack([found.centres, extra]), SETTLING_ITERATIONS, threads).centres
    for _ in range(count):
        labels, best, second = space.nearest(centres)
        least_missed = np.bincount(labels, second - best, len(centres)).argmin()
        centres = np.delete(centres, least_missed, axis=0)
    return space.descend(centres, threads=threads)
