"""Compiled loops over sparse matrices and graphs."""

import numpy as np

from amscluster.util.jit import kernel

_LANES = 128


@kernel(fastmath={"contract"})
def add_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> None:
    """out += sparse @ dense, for the CSR rows that `starts` spans."""
    for row in range(len(out)):
        total, first, stop = out[row], starts[row], starts[row + 1]
        rest = stop - (stop - first) % 4
        for entry in range(first, rest, 4):  # so that four rows are on their way from memory
            a, b = dense[np.uint32(columns[entry])], dense[np.uint32(columns[entry + 1])]
            c, d = dense[np.uint32(columns[entry + 2])], dense[np.uint32(columns[entry + 3])]
            u, v, w, x = values[entry], values[entry + 1], values[entry + 2], values[entry + 3]
            for j in range(len(total)):
                total[j] = total[j] + u * a[j] + v * b[j] + w * c[j] + x * d[j]
        for entry in range(rest, stop):
            value, source = values[entry], dense[np.uint32(columns[entry])]
            for j in range(len(total)):
                total[j] += value * source[j]


@kernel()
def add_shared_terms(
    starts: np.ndarray,
    terms: np.ndarray,
    values: np.ndarray,
    posting_starts: np.ndarray,
    postings: np.ndarray,
    posting_values: np.ndarray,
    out: np.ndarray,
) -> None:
    """out += queries @ references.T, through the references' inverted index."""
    for row in range(len(out)):
        total = out[row]
        for entry in range(starts[row], starts[row + 1]):
            value, term = values[entry], terms[entry]
            # Unsigned indices spare the check for negative ones.
            for posting in range(
                np.uint64(posting_starts[term]), np.uint64(posting_starts[term + 1])
            ):
                total[np.uint32(postings[posting])] += value * posting_values[posting]


@kernel()
def _below_highest(scores: np.ndarray, count: int, lanes: np.ndarray) -> float:
    """A value that `count` scores exceed and few others do, found with vector instructions.

    Scores are dealt to the `lanes` in turn, and each keeps its highest.
    """
    for lane in range(len(lanes)):
        lanes[lane] = -np.inf
    floor = lanes[0]
    for start in range(0, len(scores), len(lanes)):
        stretch = scores[start : start + len(lanes)]
        for lane in range(len(stretch)):
            lanes[lane] = stretch[lane] if stretch[lane] > lanes[lane] else lanes[lane]
    for each in lanes:
        if each > floor:
            above = 0
            for lane in range(len(lanes)):
                above += lanes[lane] > each
            floor = each if above >= count else floor
    return floor


@kernel()
def keep_highest(scores: np.ndarray, indices: np.ndarray, highest: np.ndarray) -> None:
    """Each row's highest scores, descending, into `highest` (preset to -inf); ties go by index."""
    last = indices.shape[1] - 1
    lanes, reaching = np.empty(_LANES, scores.dtype), np.empty(_LANES, np.int64)
    for row in range(len(scores)):
        floor = _below_highest(scores[row], last + 1, lanes)
        count = 0  # only the few lanes that reach above the floor are looked through
        for lane in range(_LANES):
            reaching[count] = lane
            count += lanes[lane] > floor
        for start in range(0, scores.shape[1], _LANES):
            for lane in reaching[:count]:
                column = start + lane
                if column < scores.shape[1] and scores[row, column] > floor:
                    score, place = scores[row, column], last
                    while place and highest[row, place - 1] < score:
                        highest[row, place] = highest[row, place - 1]
                        indices[row, place] = indices[row, place - 1]
                        place -= 1
                    highest[row, place], indices[row, place] = score, column
                    floor = highest[row, last] if highest[row, last] > floor else floor


@kernel()
def shorten_paths(
    starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray, sources: np.ndarray, out: np.ndarray
) -> None:
    """Shortest paths into `out` (nodes by sources, preset to inf).

    Bellman-Ford for a block of sources at once: neighbour graphs are few hops wide, and relaxing
    an edge for the whole block is one run of vector instructions.
    """
    waiting = np.zeros(len(out), np.bool_)
    queue = np.empty(len(out) + 1, np.int32)
    head = tail = 0
    for column in range(len(sources)):
        out[sources[column], column] = 0
        waiting[sources[column]] = True
        queue[tail] = sources[column]
        tail += 1
    here = np.empty(len(sources), out.dtype)
    while head != tail:
        node = queue[head]
        head = (head + 1) % len(queue)
        waiting[node] = False
        for column in range(len(here)):
            here[column] = out[node, column]
        for edge in range(starts[node], starts[node + 1]):
            end, length = ends[edge], lengths[edge]
            there = out[end]
            shorter = 0
            for column in range(len(here)):
                old, new = there[column], here[column] + length
                shorter += new < old
                there[column] = new if new < old else old
            if shorter and not waiting[end]:
                waiting[end] = True
                queue[tail] = end
                tail = (tail + 1) % len(queue)
