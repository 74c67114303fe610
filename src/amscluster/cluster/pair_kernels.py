"""Compiled loops that count the pairs of documents that two partitions both put together."""

import numpy as np

from amscluster.cluster.intrinsics import count_ones
from amscluster.util.jit import kernel


@kernel()
def renumber(labels: np.ndarray, number_of: np.ndarray, out: np.ndarray) -> int:
    """Number the clusters by first appearance, and return how many. `number_of` is preset to -1."""
    count = 0
    for document in range(len(labels)):
        label = labels[document]
        if number_of[label] < 0:
            number_of[label] = count
            count += 1
        out[document] = number_of[label]
    return count


@kernel()
def set_bits(runs: np.ndarray, starts: np.ndarray, bits: np.ndarray) -> None:
    """A row of bits for each cluster of each run, set for its members."""
    for run in range(len(runs)):
        for document in range(runs.shape[1]):
            bit = np.uint64(1) << np.uint64(document & 63)
            bits[starts[run] + runs[run, document], document >> 6] |= bit


@kernel()
def pairs_by_bits(
    words: np.ndarray, starts: np.ndarray, first: int, step: int, shared: np.ndarray
) -> None:
    """Fill every step-th row of `shared` from its diagonal on. `words` is the bits, transposed."""
    for run in range(first, len(shared), step):
        start = starts[run]
        overlaps = np.zeros((starts[run + 1] - start, starts[-1] - start), np.uint64)
        for word in range(len(words)):
            theirs = words[word, start:]
            for cluster in range(len(overlaps)):
                own, counts = theirs[cluster], overlaps[cluster]
                if own:
                    for other in range(len(counts)):
                        counts[other] += count_ones(own & theirs[other])
        for other_run in range(run, len(shared)):
            total = np.int64(0)
            for cluster in range(len(overlaps)):
                for other in range(starts[other_run] - start, starts[other_run + 1] - start):
                    size = np.int64(overlaps[cluster, np.uint64(other)])
                    total += size * (size - 1)
            shared[run, other_run] = total >> 1


@kernel()
def pairs_by_counting(
    runs: np.ndarray, run: int, by_cluster: np.ndarray, most: int, shared: np.ndarray
) -> None:
    """Fill one row of `shared` from its diagonal on. `by_cluster` sorts that run's documents."""
    met, met_in = np.zeros(most, np.int64), np.empty(most, np.int64)
    for other_run in range(run, len(runs)):
        for other in range(most):
            met_in[other] = -1
        total = 0
        for document in by_cluster:
            own, other = runs[run, document], runs[other_run, document]
            earlier = met[other] if met_in[other] == own else 0
            total += earlier
            met[other], met_in[other] = earlier + 1, own
        shared[run, other_run] = total
