"""Work on several cores, within the job's allowance."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """The cores that we may use: OMP_NUM_THREADS, which Snakemake sets for a job, or all."""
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
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
