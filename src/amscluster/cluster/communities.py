"""Communities of a weighted graph, by the Louvain method (Blondel and others, 2008).

Unlike k-means, it has no liking for equal sizes: a few dozen nodes that keep to themselves are a
community beside one of thousands.
"""

import numpy as np
from scipy import sparse

from amscluster.cluster.groups import renumbered
from amscluster.util.jit import kernel


def communities(graph: sparse.csr_array, resolution: float, rng: np.random.Generator) -> np.ndarray:
    """Labels of high modularity for a symmetric graph. A higher resolution makes more of them."""
    edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype("f4")
    degrees = graph.sum(axis=1).astype(np.float64)
    return _communities(edges, degrees, resolution / (degrees.sum() or 1), rng)


def _communities(
    edges: tuple[np.ndarray, ...], degrees: np.ndarray, price: float, rng: np.random.Generator
) -> np.ndarray:
    def moved(labels: np.ndarray) -> np.ndarray:
        queue = np.append(rng.permutation(len(labels)), 0).astype(np.int32)
        _move_nodes(*edges, degrees, price, queue, labels)
        return renumbered(labels)

    labels = moved(np.arange(len(degrees), dtype=np.int32))
    if labels.max() + 1 == len(labels):
        return labels
    between = _between(*edges, labels, labels.argsort(kind="stable"))
    return moved(_communities(between, np.bincount(labels, degrees), price, rng)[labels])


@kernel()
def _between(
    starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, labels: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The graph with each community as one node. `order` sorts the nodes by their labels."""
    count, filled = labels[order[-1]] + 1, 0
    new_starts, places = np.zeros(count + 1, np.int64), np.full(count, -1)
    new_ends, new_weights = np.empty_like(ends), np.zeros_like(weights)
    for node in order:
        for edge in range(starts[node], starts[node + 1]):
            end = labels[ends[edge]]
            if places[end] < new_starts[labels[node]]:
                places[end], new_ends[filled] = filled, end
                filled += 1
            new_weights[places[end]] += weights[edge]
        new_starts[labels[node] + 1] = filled
    return new_starts, new_ends[:filled], new_weights[:filled]


@kernel()
def _move_nodes(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    price: float,
    queue: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Move each queued node to the community where it gains most, and queue those that it left."""
    size = len(labels)
    volumes, links = np.zeros(size), np.zeros(size)
    for node in range(size):
        volumes[labels[node]] += degrees[node]
    waiting, adjacent = np.ones(size, np.bool_), np.empty(size, np.int32)
    head, tail = 0, size
    while head != tail:
        node, head, count = queue[head], (head + 1) % len(queue), 0
        waiting[node] = False
        for edge in range(starts[node], starts[node + 1]):
            if ends[edge] != node and weights[edge] > 0:
                label = labels[ends[edge]]
                if links[label] == 0:
                    adjacent[count] = label
                    count += 1
                links[label] += weights[edge]
        old = best = labels[node]
        volumes[old] -= degrees[node]
        # The margin keeps rounding from moving a node back and forth for ever.
        most = links[old] - price * degrees[node] * volumes[old] + 1e-9 * degrees[node]
        for label in adjacent[:count]:
            gain = links[label] - price * degrees[node] * volumes[label]
            if gain > most:
                best, most = label, gain
            links[label] = 0
        volumes[best] += degrees[node]
        labels[node] = best
        if best != old:
            for end in ends[starts[node] : starts[node + 1]]:
                if not waiting[end] and labels[end] != best:
                    waiting[end] = True
                    queue[tail], tail = end, (tail + 1) % len(queue)
