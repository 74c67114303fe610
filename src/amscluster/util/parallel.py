"""Work on several cores, within the job's allowance."""

import gc
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from amscluster.util.startup import prepare_process, spare_pandas

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER = "amscluster-worker"
_IDLE_SECONDS = 600  # so that workers do not outlive a killed parent for long
_LOOK_AHEAD = 4
_MAX_PROCESSES = 16  # one process reads and writes for them all
_work: Callable[[Any], Any]  # set in worker processes


def thread_count() -> int:
    """The cores that we may use: OMP_NUM_THREADS, which Snakemake sets for a job, or all."""
    if threading.current_thread().name.startswith(_WORKER):  # the other cores are taken
        return 1
    allowance = os.environ.get("OMP_NUM_THREADS", "")
    if allowance.isdigit() and int(allowance) > 0:
        return int(allowance)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply work that releases the GIL to each item; results keep the items' order."""
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads, _WORKER) as pool:
        return list(pool.map(work, items))


@contextmanager
def in_background(work: Callable[..., Result], *arguments: Any) -> Iterator[Future[Result]]:
    """Work that releases the GIL, done by the end of the block; beside it, given a second core."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, *arguments)
        if thread_count() == 1:
            future.result()
        yield future
        future.result()


def single_threaded_blas() -> AbstractContextManager[Any]:
    """A context in which BLAS uses one thread.

    BLAS rounds differently on different thread counts; map_threads does not.
    """
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def stream_processes(
    work: Callable[[Item], Result], items: Iterable[Item], size: Callable[[Item], int], worth: int
) -> Iterator[Result]:
    """Apply work that holds the GIL, in order, with only a few items in memory.

    Worker processes take a second to start, so they take over only once the sizes of the items
    done and just ahead add up to `worth`. Each is sent `work` once.
    """
    items, total = iter(items), 0
    ahead: deque[Item] = deque()
    for item in items:
        ahead.append(item)
        total += size(item)
        if total >= worth and thread_count() > 1 and len(ahead) > 1:
            break
        if len(ahead) > _LOOK_AHEAD:
            yield work(ahead.popleft())
    else:
        yield from map(work, ahead)
        return
    workers, pending = _process_count(), deque[Future[Result]]()
    with _pool(work, workers) as submit:
        for item in chain((ahead.popleft() for _ in range(len(ahead))), items):
            pending.append(submit(item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def worker_map(
    work: Callable[[Item], Result], warm_up_item: Item, wanted: bool
) -> Iterator[Callable[[Iterable[Item]], Iterable[Result]]]:
    """Gives `partial(map, work)`, shared with processes if they are `wanted`, or else threads.

    They start at once and load what they need on `warm_up_item`, while the caller makes the items.
    """
    if not wanted or thread_count() == 1:
        yield partial(map_threads, work)
        return
    others = _process_count() - 1

    def apply(items: Iterable[Item]) -> Iterator[Result]:
        # In rounds, since a result comes through its pipe very slowly while we hold the GIL.
        for own in (items := iter(items)):
            pending = [submit(item) for item in islice(items, others)]
            yield work(own)
            yield from (each.result() for each in pending)

    with _pool(work, others) as submit:
        for _ in range(others):
            submit(warm_up_item)
        yield apply


def _process_count() -> int:
    return min(thread_count(), _MAX_PROCESSES)


@contextmanager
def _pool(
    work: Callable[[Item], Result], workers: int
) -> Iterator[Callable[[Item], Future[Result]]]:
    # Unlike multiprocessing, loky neither forks a threaded process nor reruns the user's script.
    import cloudpickle
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers,
        timeout=_IDLE_SECONDS,
        initializer=_receive,
        initargs=(cloudpickle.dumps(work),),
        env=dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    )
    try:
        # Ctrl-C is the main thread's to handle, and must not cut a worker's start short.
        with ThreadPoolExecutor(1, initializer=_hide_interrupts_from_children) as starter:
            starter.submit(pool.submit, int).result()  # the first task starts them all
        yield partial(pool.submit, _apply)
    finally:
        pool.shutdown(kill_workers=True)  # they hold nothing, and are slow to exit


def _hide_interrupts_from_children() -> None:
    if os.name == "posix":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # first, since starting it lifts the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _receive(pickled_work: bytes) -> None:
    """Prepare a worker, and unpickle its work, so that all workers import its modules at once."""
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # for Windows, which has no masks
    prepare_process()
    _work = pickle.loads(pickled_work)
    spare_pandas()
    gc.freeze()  # loky collects garbage between tasks


def _apply(item: Any) -> Any:
    return _work(item)
