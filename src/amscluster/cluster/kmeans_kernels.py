"""The compiled loops of k-means. They call each other, so they share a file.

Costs are sums of squared (or absolute) differences, never expanded into dot products, so a large
offset costs no accuracy. They are computed for a tile of rows stored by column, which vectorises
however few the columns. Hamerly's bounds skip the rows whose centre cannot have changed.
"""

import math
from typing import NamedTuple

import numpy as np

from amscluster.cluster.intrinsics import (
    Lanes,
    add_absolute_gap,
    add_squared_gap,
    atomic_add,
    atomic_set,
    if_less,
    lane_sum,
    load,
    prefetch,
    root,
    splat,
    store,
    trailing_zeros,
    transpose_four,
)
from amscluster.util.jit import kernel

CHUNK = 2048  # the rows that a thread sweeps at a time
SETTLED, MOVING, EMPTIED = range(3)

# Each wrapper that is left out shortens the first compilation.
_entry = kernel(no_cfunc_wrapper=True)
_inner = kernel(no_cfunc_wrapper=True, no_cpython_wrapper=True)
_inlined = kernel(no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
_summing = kernel(no_cfunc_wrapper=True, fastmath={"reassoc", "contract"})


class RunState(NamedTuple):
    """The state of one run."""

    centres: np.ndarray  # k x d, as costs see them: of unit length under an angular metric
    middles: np.ndarray  # k x d, the clusters' means or medians
    tallies: np.ndarray  # k x d, sums of members; for medians, members sorted before the pivot
    pivots: np.ndarray  # k x d, each cluster's last median (the lower of two) in each column
    pivot_places: np.ndarray  # 2 x k x d, each pivot's rank in the sorted column, and its row
    sizes: np.ndarray
    drift: np.ndarray  # per cluster, the most that a member's lead can have shrunk since the start
    steps: np.ndarray  # how far each centre last moved
    labels: np.ndarray
    tallied: np.ndarray  # the label under which each row is in the tallies, or -1
    lead: np.ndarray  # second nearest distance less nearest, plus the drift when it was measured
    moved: np.ndarray  # from each chunk's start, its rows whose label changed
    moved_counts: np.ndarray
    chunks: np.ndarray  # how many await a thread, and how many are not yet swept


@_entry
def gather(rows: np.ndarray, members: np.ndarray, tiles: np.ndarray) -> None:
    """Store the member rows by column, repeating the last one to fill the last tile."""
    columns, lanes, last = rows.shape[1], tiles.shape[2], np.uintp(len(members) - 1)
    for t in range(len(tiles)):
        tile = tiles[t]
        for quad in range(lanes // 4):
            p = np.uintp(t * lanes + 4 * quad)
            four = (
                members[min(p, last)],
                members[min(p + np.uintp(1), last)],
                members[min(p + np.uintp(2), last)],
                members[min(p + np.uintp(3), last)],
            )
            if columns < 4:
                for j in range(columns):
                    for q in range(4):
                        tile[j, 4 * quad + q] = rows[four[q], j]
            else:
                for block in range((columns + 3) // 4):
                    transpose_four(rows, four, min(4 * block, columns - 4), tile, 4 * quad)


@_inlined
def _tile_costs(tile: np.ndarray, centre: np.ndarray, absolute: bool) -> Lanes:
    costs = splat(tile, 0)
    if absolute:
        for j in range(len(centre)):
            costs = add_absolute_gap(costs, splat(tile, centre[j]), load(tile, j))
    else:
        for j in range(len(centre)):
            costs = add_squared_gap(costs, splat(tile, centre[j]), load(tile, j))
    return costs


@_entry
def all_costs(tiles: np.ndarray, centres: np.ndarray, absolute: bool, costs: np.ndarray) -> None:
    """Fill costs, which is centres x tiles x lanes."""
    for t in range(len(tiles)):
        for k in range(len(centres)):
            store(costs[k], t, _tile_costs(tiles[t], centres[k], absolute))


@_inlined
def _tile_nearest(
    tile: np.ndarray, centres: np.ndarray, absolute: bool
) -> tuple[Lanes, Lanes, Lanes]:
    """The nearest centre, the least cost and the second least."""
    nearest, best, second = splat(tile, 0), splat(tile, np.inf), splat(tile, np.inf)
    for k in range(len(centres)):
        costs = _tile_costs(tile, centres[k], absolute)
        nearest = if_less(costs, best, splat(tile, k), nearest)
        loser = if_less(best, costs, costs, best)
        second = if_less(loser, second, loser, second)
        best = if_less(costs, best, costs, best)
    return nearest, best, second


@_entry
def nearest_two(tiles: np.ndarray, centres: np.ndarray, absolute: bool, found: np.ndarray) -> None:
    for t in range(len(tiles)):
        nearest, best, second = _tile_nearest(tiles[t], centres, absolute)
        store(found[0], t, nearest)
        store(found[1], t, best)
        store(found[2], t, second)


@_summing
def own_costs(
    rows: np.ndarray, centres: np.ndarray, labels: np.ndarray, absolute: bool, costs: np.ndarray
) -> None:
    for i in range(len(rows)):
        row, centre = rows[i], centres[labels[i]]
        total = 0.0
        for j in range(len(row)):
            gap = abs(np.float64(row[j] - centre[j]))
            total += gap if absolute else gap * gap
        costs[i] = total


@_entry
def spread_centres(
    rows: np.ndarray,
    tiles: np.ndarray,
    absolute: bool,
    draws: np.ndarray,
    costs: np.ndarray,
    totals: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """Greedy k-means++: of a few rows drawn in proportion to their cost, keep the most useful.

    costs has three layers (tiles x lanes) that take turns as the rows' present costs, the best
    trial's and the one being tried; totals holds their sums by tile. Layer 0 starts as infinity
    for rows and zero for padding.
    """
    present, potential, width = np.intp(0), 0.0, tiles.shape[2]
    for k in range(len(chosen)):
        kept, least = (present + 1) % 3, np.inf
        for trial in range(draws.shape[1] if k else 1):
            row = int(draws[k, trial] * len(rows))
            if potential > 0:
                rest, t, p = draws[k, trial] * potential, 0, 0
                while t < len(tiles) - 1 and rest >= totals[present, t]:
                    rest -= totals[present, t]
                    t += 1
                while p < width - 1 and rest >= costs[present, t, p]:
                    rest -= costs[present, t, p]
                    p += 1
                row = min(t * width + p, len(rows) - 1)
            layer, total = 3 - present - kept, 0.0
            for t in range(len(tiles)):
                old, new = load(costs[present], t), _tile_costs(tiles[t], rows[row], absolute)
                store(costs[layer], t, if_less(new, old, new, old))
                totals[layer, t] = lane_sum(load(costs[layer], t))
                total += totals[layer, t]
            if trial == 0 or total < least:
                kept, least, chosen[k] = layer, total, row
        present, potential = kept, least


@_entry
def sweep(
    rows: np.ndarray, absolute: bool, run: RunState, scratch: np.ndarray, patience: int
) -> None:
    """Take chunks until none has come for patience tries; relabel their rows and list the moves."""
    labels, lead, drift, moved = run.labels, run.lead, run.drift, run.moved
    tile, lanes = scratch[0], scratch.shape[2]
    found = tile[rows.shape[1] :]
    # The bounds allow for rounding, so the labels are those of a sweep without them.
    margin = (rows.shape[1] + 4) * (1.2e-7 if rows.itemsize == 4 else 2.3e-16)
    idle = 0
    while idle <= patience:
        chunk = atomic_add(run.chunks, -1) - 1
        idle = idle + 1 if chunk < 0 else 0
        if chunk < 0:
            continue
        start, stop = chunk * CHUNK, min((chunk + 1) * CHUNK, len(rows))
        stale_end = moved_end = start
        for first in range(start, stop, 64):
            stale = np.uint64(0)  # bits, since a branch for each row would be mispredicted
            for p in range(min(64, stop - first)):
                i = np.uintp(first + p)
                stale |= np.uint64(lead[i] <= drift[np.uint32(labels[i])]) << np.uint64(p)
            while stale:
                moved[np.uintp(stale_end)] = first + np.intp(trailing_zeros(stale))
                stale &= stale - np.uint64(1)
                stale_end += 1
        for first in range(start, stale_end, lanes):
            members = moved[first : min(first + lanes, stale_end)]
            gather(rows, members, scratch)
            nearest, best, second = _tile_nearest(tile, run.centres, absolute)
            store(found, 0, nearest)
            store(found, 1, best if absolute else root(best))
            store(found, 2, second if absolute else root(second))
            for p in range(len(members)):
                coming = moved[np.uintp(min(first + 2 * lanes + p, stale_end - 1))]
                prefetch(rows, coming, 0)
                prefetch(rows, coming, rows.shape[1] - 1)
                member, label = members[p], np.int32(found[0, p])
                gap = found[2, p] * (1 - margin) - found[1, p] * (1 + margin)
                lead[member] = gap + drift[np.uint32(label)]
                if label != labels[member]:
                    labels[member], moved[np.uintp(moved_end)] = label, member
                    moved_end += 1
        run.moved_counts[chunk] = moved_end - start
        atomic_add(run.chunks[1:], -1)


@_entry
def tally_moves(rows: np.ndarray, absolute: bool, run: RunState) -> int:
    """Bring sizes and tallies up to date, in row order whatever the threads did."""
    tallies, sizes, tallied = run.tallies, run.sizes, run.tallied
    pivots, pivot_rows = run.pivots, run.pivot_places[1]
    moves = 0
    for chunk in range(len(run.moved_counts)):
        for place in range(run.moved_counts[chunk]):
            i = run.moved[chunk * CHUNK + place]
            for side in range(2 if tallied[i] >= 0 else 1):
                k, sign = (tallied[i], -1) if side else (run.labels[i], 1)
                sizes[k] += sign
                if absolute:
                    for j in range(rows.shape[1]):
                        tie = (rows[i, j] == pivots[k, j]) & (i < pivot_rows[k, j])
                        tallies[k, j] += sign * np.int32((rows[i, j] < pivots[k, j]) | tie)
                else:
                    for j in range(rows.shape[1]):
                        tallies[k, j] += np.float64(sign) * rows[i, j]
            tallied[i] = run.labels[i]
            moves += 1
    if moves == 0:
        return SETTLED
    for k in range(len(sizes)):
        if sizes[k] == 0:
            return EMPTIED
    return MOVING


@_inner
def _column_medians(rows: np.ndarray, j: int, order: np.ndarray, run: RunState) -> None:
    """Move each cluster's pivot along the sorted column until half of its members precede it."""
    labels, sizes, before, places = run.labels, run.sizes, run.tallies, run.pivot_places
    for k in range(len(sizes)):
        if sizes[k] == 0:
            continue
        half = (sizes[k] - 1) // 2
        rank, excess = np.intp(places[0, k, j]), np.intp(before[k, j]) - half
        while excess > 0:
            rank -= 1
            excess -= np.uint32(labels[order[np.uintp(rank)]]) == k
        while excess <= 0:
            excess += np.uint32(labels[order[np.uintp(rank)]]) == k
            rank += 1
        places[0, k, j], places[1, k, j], before[k, j] = rank - 1, order[rank - 1], half
        run.pivots[k, j] = low = high = rows[order[rank - 1], j]
        if sizes[k] % 2 == 0:
            while labels[order[rank]] != k:
                rank += 1
            high = rows[order[rank], j]
        run.middles[k, j] = (low + high) / 2


@_entry
def move_centres(rows: np.ndarray, order: np.ndarray, angular: bool, run: RunState) -> None:
    """Put each centre in the middle of its cluster, and loosen the bounds by as much."""
    centres, middles, steps = run.centres, run.middles, run.steps
    for j in range(len(order)):
        _column_medians(rows, j, order[j], run)
    longest = second = 0.0
    for k in range(len(centres)):
        steps[k] = length = 0.0
        if run.sizes[k] == 0:
            continue
        if len(order) == 0:
            for j in range(rows.shape[1]):
                middles[k, j] = run.tallies[k, j] / run.sizes[k]
                length += middles[k, j] * middles[k, j]
        if angular and length == 0:  # the members cancel out, so any direction is as good
            continue
        scale = 1 / math.sqrt(length) if angular else 1.0
        step = 0.0
        for j in range(rows.shape[1]):
            was = np.float64(centres[k, j])
            centres[k, j] = middles[k, j] * scale
            gap = abs(centres[k, j] - was)
            step += gap if len(order) else gap * gap
        steps[k] = step if len(order) else math.sqrt(step)
        longest, second = max(longest, steps[k]), max(second, min(longest, steps[k]))
    for k in range(len(centres)):
        others = second if steps[k] == longest else longest
        run.drift[k] = (run.drift[k] + steps[k] + others) * (1 + 1e-12)


@_entry
def iterate(
    rows: np.ndarray,
    order: np.ndarray,
    angular: bool,
    run: RunState,
    scratch: np.ndarray,
    limit: int,
) -> tuple[int, int]:
    """Up to limit sweeps, while rows move and no cluster is empty: how many, and how they ended."""
    absolute, sweeps, state = len(order) > 0, 0, np.intp(MOVING)
    while sweeps < limit and state == MOVING:
        if run.tallied[0] >= 0:
            move_centres(rows, order, angular, run)
        atomic_set(run.chunks[1:], len(run.moved_counts))
        atomic_set(run.chunks, len(run.moved_counts))
        sweep(rows, absolute, run, scratch, np.intp(0))
        while atomic_add(run.chunks[1:], 0):  # another thread is finishing a chunk
            pass
        state = tally_moves(rows, absolute, run)
        sweeps += 1
    return sweeps, int(state)
