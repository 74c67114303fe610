"""How far each partition agrees with the ensemble that it belongs to."""

from typing import Any

import numpy as np
import xxhash

from amscluster.cluster.pair_kernels import pairs_by_bits, pairs_by_counting, renumber, set_bits
from amscluster.cluster.sokal_sneath import sokal_sneath
from amscluster.util.errors import InputError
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
