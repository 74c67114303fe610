"""Groups merged two at a time, by the angle between their centres and by their sizes."""

from dataclasses import dataclass

import numpy as np

from amscluster.cluster.groups import renumbered

MAX_GROUPS = 400  # to start from, since the time grows with their cube


@dataclass(frozen=True)
class Merges:
    """The merges that lead from many groups to one, cheapest first.

    Each joins the second group of its pair to the first.
    """

    pairs: list[tuple[int, int]]
    costs: np.ndarray

    def cut(self, count: int) -> np.ndarray:
        """Each group's cluster when `count` are left."""
        labels = np.arange(len(self.pairs) + 1)
        for kept, gone in self.pairs[: max(0, len(labels) - count)]:
            labels[labels == gone] = kept
        return renumbered(labels)


def merge(products: np.ndarray, sizes: np.ndarray, power: float) -> Merges:
    """Merge the groups whose centres have these dot products, until one is left.

    Two of sizes a and b cost (1 - cosine) (ab / (a + b))^power. A power of 0 heeds no size and
    leaves strays alone to the end; 1 is much like Ward's method, which makes equal sizes.
    """
    products, sizes = products.astype(np.float64), sizes.astype(np.float64)
    gone = np.zeros(len(sizes), bool)

    def costs_with(group: int) -> np.ndarray:
        lengths = np.sqrt(np.maximum(products.diagonal() * products[group, group], 1e-18))
        weights = (sizes * sizes[group] / (sizes + sizes[group])) ** power
        costs = (1 - products[group] / lengths) * weights
        costs[gone] = costs[group] = np.inf
        return costs

    table = np.array([costs_with(group) for group in range(len(sizes))])
    pairs, paid = [], []
    for _ in range(len(sizes) - 1):
        first, second = divmod(int(table.argmin()), len(sizes))
        pairs.append((first, second))
        paid.append(table[first, second])
        share = sizes[first] / (sizes[first] + sizes[second])
        merged = share * products[first] + (1 - share) * products[second]
        merged[first] = share * merged[first] + (1 - share) * merged[second]
        products[first] = products[:, first] = merged
        sizes[first] += sizes[second]
        gone[second], table[second], table[:, second] = True, np.inf, np.inf
        table[first] = table[:, first] = costs_with(first)
    return Merges(pairs, np.array(paid))
