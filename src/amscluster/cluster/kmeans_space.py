"""Rows laid out once for the k-means kernels, and Lloyd's descent on them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from threading import Event

import numpy as np

from amscluster.cluster import kmeans_kernels as kernels
from amscluster.cluster.intrinsics import LANE_BYTES
from amscluster.cluster.kmeans_kernels import CHUNK, EMPTIED, MOVING, SETTLED, RunState
from amscluster.cluster.metrics import ANGULAR, prepare
from amscluster.util.errors import InputError
from amscluster.util.parallel import map_threads

MAX_ITER = 300
MIN_CELLS_PER_THREAD = 100_000  # below this, a run is over before a thread has started
MAX_THREADS = 8  # for one run, whose tallies are kept by one of them
HELPER_PATIENCE = 40_000  # tries, about 0.1 ms: longer than the pause between most sweeps


@dataclass(frozen=True)
class Solution:
    """A clustering. history is an optimiser's best cost after each of its steps."""

    labels: np.ndarray
    centres: np.ndarray
    cost: float
    iterations: int
    history: tuple[float, ...] = ()


class Tiles:
    """Prepared rows, ready to be measured against centres.

    A cost is a sum of absolute differences under cityblock, and of squared ones otherwise; between
    unit rows that is twice the cosine distance.
    """

    def __init__(self, rows: np.ndarray, metric: str) -> None:
        # The kernels are compiled for writable arrays; a read-only one would compile them again.
        self.rows = np.require(rows, requirements=["C", "W"])
        self.metric = metric
        self.absolute = metric == "cityblock"
        self.angular = metric in ANGULAR

    @cached_property
    def tiles(self) -> np.ndarray:
        n, columns = self.rows.shape
        tiles = self._lanes(-(-n * self.rows.itemsize // LANE_BYTES), columns)
        kernels.gather(self.rows, np.arange(n, dtype=np.uint32), tiles)
        return tiles

    def costs(self, centres: np.ndarray) -> np.ndarray:
        """Every row's cost to every centre, k x n."""
        costs = self._lanes(len(centres), len(self.tiles))
        kernels.all_costs(self.tiles, self.as_centres(centres), self.absolute, costs)
        return costs.reshape(len(centres), -1)[:, : len(self.rows)]

    def nearest(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's nearest centre, its cost to that one, and its cost to the second nearest."""
        found = self._lanes(3, len(self.tiles))
        kernels.nearest_two(self.tiles, self.as_centres(centres), self.absolute, found)
        labels, best, second = found.reshape(3, -1)[:, : len(self.rows)]
        return labels.astype(np.int32), best, second

    def _lanes(self, layers: int, rows: int) -> np.ndarray:
        """An empty layers x rows x lanes array that starts on a cache line."""
        memory = np.empty(layers * rows * LANE_BYTES + 64, np.uint8)
        start = -memory.ctypes.data % 64
        return (
            memory[start : start - 64]
            .view(self.rows.dtype)
            .reshape(layers, rows, LANE_BYTES // self.rows.itemsize)
        )

    def as_centres(self, centres: np.ndarray) -> np.ndarray:
        """A copy as the kernels take it: in the rows' precision, and of unit length if they are."""
        copy = np.array(centres, self.rows.dtype, order="C")
        if copy.shape[1] != self.rows.shape[1]:  # the kernels check no bounds
            raise InputError(f"Rows have {self.rows.shape[1]} columns, centres {copy.shape[1]}.")
        return prepare(copy, "cosine") if self.angular else copy


class Space(Tiles):
    """Rows to cluster: any number of threads may start and descend on one Space."""

    def __init__(self, rows: np.ndarray, metric: str) -> None:
        super().__init__(rows, metric)
        self.order = np.empty((rows.shape[1] if self.absolute else 0, len(rows)), np.uint32)
        map_threads(self._sort_column, range(len(self.order)))

    def start(self, init: str, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
        """Starting centres: random rows, or greedy k-means++."""
        n = len(self.rows)
        if init == "random":
            return self.rows[rng.choice(n, n_clusters, replace=n_clusters > n)]
        if init != "k-means++":
            raise InputError(f"Unknown init {init!r}: give 'k-means++', 'random' or an array.")
        draws = rng.random((n_clusters, 2 + int(np.log(n_clusters))))
        costs = self._lanes(3, len(self.tiles))
        costs[0, -1] = 0
        costs.reshape(-1)[:n] = np.inf
        totals, chosen = np.empty(costs.shape[:2]), np.empty(n_clusters, np.intp)
        kernels.spread_centres(self.rows, self.tiles, self.absolute, draws, costs, totals, chosen)
        return self.rows[chosen]

    def descend(
        self, centres: np.ndarray, max_iter: int = MAX_ITER, threads: int = 1, trace: bool = False
    ) -> Solution:
        """Lloyd's iterations until no row moves; with trace, history has the cost after each.

        The result does not depend on threads.
        """
        run = self._new_run(centres)
        scratch = self._scratch()
        sweeps, state, refilled_at, history = 0, MOVING, np.inf, []
        helpers = min(threads, MAX_THREADS, self.rows.size // MIN_CELLS_PER_THREAD) - 1
        with self._helped(run, helpers) if helpers > 0 else nullcontext():
            # As in scikit-learn, a last sweep gives the rows to the last centres.
            while state != SETTLED and sweeps <= max_iter:
                if state == EMPTIED:
                    refilled_at = self._refill(run, refilled_at)
                limit = 1 if trace else max_iter + 1 - sweeps
                done, state = kernels.iterate(
                    self.rows, self.order, self.angular, run, scratch, limit
                )
                sweeps += done
                if trace or state == SETTLED or sweeps > max_iter:
                    history.append(float(self._own_costs(run).sum()))
        centres, iterations = run.middles.astype(self.rows.dtype), min(sweeps, max_iter)
        return Solution(
            run.labels, centres, history[-1], iterations, tuple(history) if trace else ()
        )

    def middles(self, labels: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """The centres of a partition; a cluster with no rows keeps the one given."""
        run = self._new_run(centres)
        run.labels[:] = labels
        self._tally_afresh(run)
        kernels.move_centres(self.rows, self.order, self.angular, run)
        return run.centres

    def _own_costs(self, run: RunState) -> np.ndarray:
        costs = np.empty(len(self.rows))
        kernels.own_costs(self.rows, run.centres, run.labels, self.absolute, costs)
        return costs

    @contextmanager
    def _helped(self, run: RunState, helpers: int) -> Iterator[None]:
        """Threads that take chunks of the run's sweeps whenever they are awake to do so."""
        over = Event()

        def help_out() -> None:
            scratch = self._scratch()
            while not over.wait(1e-5):  # a pause, in case the core is wanted for real work
                kernels.sweep(self.rows, self.absolute, run, scratch, HELPER_PATIENCE)

        with ThreadPoolExecutor(helpers) as pool:
            try:
                for _ in range(helpers):
                    pool.submit(help_out)
                yield
            finally:
                over.set()

    def _scratch(self) -> np.ndarray:
        """Room for one thread's tile and three rows of results."""
        return self._lanes(1, self.rows.shape[1] + 3)

    def _refill(self, run: RunState, refilled_at: float) -> float:
        """Give each empty cluster the farthest row, and return the cost before that."""
        costs = self._own_costs(run)
        total = float(costs.sum())
        if total >= refilled_at:  # the last refill gained nothing: too few rows are distinct
            return -np.inf
        for empty in np.flatnonzero(run.sizes == 0):
            costs[run.sizes[run.labels] == 1] = 0
            farthest = costs.argmax()
            if costs[farthest] > 0:
                run.sizes[run.labels[farthest]] -= 1
                run.sizes[empty] = 1
                run.labels[farthest], run.lead[farthest] = empty, -np.inf
        # Taking an outlier from a sum could leave little but rounding error.
        self._tally_afresh(run)
        return total

    def _tally_afresh(self, run: RunState) -> None:
        run.tallies[:], run.sizes[:], run.tallied[:] = 0, 0, -1
        run.moved[:] = np.arange(len(self.rows))
        run.moved_counts[:] = np.minimum(CHUNK, len(self.rows) - run.moved[::CHUNK])
        kernels.tally_moves(self.rows, self.absolute, run)

    def _new_run(self, centres: np.ndarray) -> RunState:
        n, k = len(self.rows), len(centres)
        pivots = np.empty(centres.shape, self.rows.dtype)
        pivot_places = np.empty((2, *centres.shape), np.uint32)
        if self.absolute:
            pivot_places[0], pivot_places[1] = n // 2, self.order[:, n // 2]
            pivots[:] = self.rows[self.order[:, n // 2], np.arange(len(self.order))]
        return RunState(
            centres=self.as_centres(centres),
            middles=np.array(centres, np.float64, order="C"),
            tallies=np.zeros(centres.shape),
            pivots=pivots,
            pivot_places=pivot_places,
            sizes=np.zeros(k, np.intp),
            drift=np.zeros(k + 1),  # the last is for rows with no centre yet
            steps=np.zeros(k),
            labels=np.full(n, k, np.int32),
            tallied=np.full(n, -1, np.int32),
            lead=np.zeros(n),
            moved=np.empty(n, np.uint32),
            moved_counts=np.empty(-(-n // CHUNK), np.intp),
            chunks=np.zeros(18, np.int64)[8:10],  # on a cache line that nothing else uses
        )

    def _sort_column(self, j: int) -> None:
        """A stable argsort. Sorting integers that end in the row's number is thrice as fast."""
        n = len(self.rows)
        column = self.tiles[:, j].ravel()[:n]
        keys = np.add(column, 0, dtype=np.float64).view(np.int64)  # adding turns -0 into 0
        keys ^= (keys >> 63) & (2**63 - 1)
        row_bits = (1 << n.bit_length()) - 1
        keys &= ~row_bits
        keys |= np.arange(n)
        keys.sort()
        keys &= row_bits
        if column.itemsize == 8:  # these lost their last bits, so near ties may be out of order
            keys = keys[column[keys].argsort(kind="stable")]
        self.order[j] = keys
