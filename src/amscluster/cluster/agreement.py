"""AMS's scores: how far each partition agrees with the ensemble that it belongs to."""

from typing import Any

import numpy as np
import xxhash

from amscluster.cluster.intrinsics import count_ones
from amscluster.cluster.scores import sokal_sneath
from amscluster.util.errors import InputError
from amscluster.util.jit import kernel
from amscluster.util.parallel import map_threads, thread_count

# Two runs cost K² words of bits for every 64 documents, or a count for each: even at about this K.
_BITS_UP_TO = 16


def ams_scores(partitions: Any) -> np.ndarray:
    """Each partition's Sokal-Sneath similarity to the ensemble's mean co-association matrix.

    `partitions` is T runs by N documents, of any integer labels. The result is exact, and comes
    from contingency tables, so no N x N array is made.
    """
    labels = _checked(partitions)
    return sokal_sneath(shared_pairs(labels), labels.shape[1])


def shared_pairs(partitions: np.ndarray) -> np.ndarray:
    """For each two runs, the number of pairs of documents that both put together."""
    runs, sizes, run_of = _distinct_runs(partitions)
    shared = np.zeros((len(runs), len(runs)), np.int64)
    if sizes.mean() <= _BITS_UP_TO:
        starts = np.concatenate([[0], sizes.cumsum()])
        bits = np.zeros((starts[-1], -(-runs.shape[1] // 64)), np.uint64)
        set_bits(runs, starts, bits)
        words, step = np.ascontiguousarray(bits.T), thread_count()
        map_threads(lambda first: pairs_by_bits(words, starts, first, step, shared), range(step))
    else:

        def count(run: int) -> None:
            pairs_by_counting(runs, run, runs[run].argsort(kind="stable"), sizes.max(), shared)

        map_threads(count, range(len(runs)))
    return np.maximum(shared, shared.T)[np.ix_(run_of, run_of)]


def _checked(partitions: Any) -> np.ndarray:
    try:
        given = np.asarray(partitions)
    except ValueError as error:
        raise InputError("Every partition must label the same number of documents.") from error
    whole = given.dtype.kind in "iub" or (given.dtype.kind == "f" and not (given % 1).any())
    if given.ndim != 2 or not given.size or not whole:
        raise InputError(
            f"Expected T x N integer labels, not {given.dtype} values of shape {given.shape}."
        )
    return given


def _distinct_runs(partitions: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The different partitions, their numbers of clusters, and which of them each run is."""
    documents = partitions.shape[1]
    if partitions.dtype.kind not in "iu" or partitions.min() < 0 or partitions.max() >= documents:
        partitions = np.array([np.unique(run, return_inverse=True)[1] for run in partitions], "i4")
    most = int(partitions.max()) + 1
    runs = np.empty(partitions.shape, np.uint8 if most <= 256 else np.int32)
    place_of: dict[bytes, int] = {}
    sizes: list[int] = []
    run_of = []
    for labels in partitions:
        slot = runs[len(sizes)]
        size = renumber(labels.astype(np.int32), np.full(most, -1, np.int32), slot)
        run_of.append(place_of.setdefault(xxhash.xxh3_128_digest(slot), len(sizes)))
        if len(place_of) > len(sizes):
            sizes.append(size)
    return runs[: len(sizes)], np.array(sizes), run_of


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
