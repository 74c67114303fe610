"""Paired timings: rivals take turns, so that a change in the machine's load touches both."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Row:
    """One line of the benchmark table."""

    interface: str
    against: str
    ours: float  # seconds
    theirs: float
    target: str = ""
    peak_mb: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Process:
    seconds: float
    peak_mb: float  # the process with its children
    largest_mb: float  # the largest single process
    output: str


def data_folder() -> Path:
    """The public corpora, pages and tables."""
    if "AMSCLUSTER_DATA" not in os.environ:
        raise SystemExit("Set AMSCLUSTER_DATA to the folder described in docs/methods/results.md.")
    return Path(os.environ["AMSCLUSTER_DATA"]).resolve()


def paired(*rivals: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each call's median seconds, after one round to warm up."""
    seconds: list[list[float]] = [[] for _ in rivals]
    for _ in range(rounds + 1):
        for rival, times in zip(rivals, seconds, strict=True):
            start = time.perf_counter()
            rival()
            times.append(time.perf_counter() - start)
    return [statistics.median(times[1:]) for times in seconds]


def run_process(
    command: Sequence[object], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Process:
    """Time a whole process, and sample the resident memory of its tree."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(
            [str(part) for part in command],
            cwd=cwd,
            env=os.environ | dict(env or {}),
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        peak = largest = 0
        while True:
            try:
                status = process.wait(0.2)
                break
            except psutil.TimeoutExpired:
                sizes = _resident_sizes(process)
                peak, largest = max(peak, sum(sizes)), max([largest, *sizes])
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status:
        raise RuntimeError(f"{command} failed:\n{output[-3000:]}")
    return Process(seconds, peak / 1e6, largest / 1e6, output)


def _resident_sizes(process: psutil.Process) -> list[int]:
    try:
        return [each.memory_info().rss for each in (process, *process.children(recursive=True))]
    except psutil.NoSuchProcess:
        return []
