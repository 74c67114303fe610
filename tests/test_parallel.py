import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from amscluster.util.parallel import stream_processes, worker_map

ENDLESS = """
import itertools, signal, sys
from amscluster.util.parallel import stream_processes

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
try:
    for number in stream_processes(abs, itertools.count(), abs, 0):
        if number == 10:
            print("working", flush=True)
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_workers_take_over_and_keep_the_order(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    results = list(stream_processes(lambda n: (n, os.getpid()), range(30), lambda _: 1, 10))
    assert [number for number, _ in results] == list(range(30))
    assert results[0][1] == os.getpid() != results[-1][1]


@pytest.mark.parametrize(("wanted", "processes"), [(True, 2), (False, 1)])
def test_helpers_share_the_work_and_keep_the_order(monkeypatch, wanted, processes):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with worker_map(lambda n: (n, os.getpid()), -1, wanted) as apply:
        numbers, workers = zip(*apply(range(7)), strict=True)
    assert numbers == tuple(range(7))
    assert workers[0] == os.getpid()
    assert len(set(workers)) == processes


@pytest.mark.skipif(os.name == "nt", reason="sends a signal to a process group")
@pytest.mark.parametrize("starting", [True, False])
def test_ctrl_c_ends_the_workers_in_silence(starting):
    process = psutil.Popen(
        [sys.executable, "-c", ENDLESS],
        env=os.environ | {"OMP_NUM_THREADS": "2"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    while not any("--process-name" in child.cmdline() for child in process.children()):
        assert process.poll() is None
        time.sleep(0.005)
    if starting:
        time.sleep(0.03)  # until Python, not the system, would answer the signal
    else:
        process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)
    printed, errors = process.communicate(timeout=60)  # returns once every worker has ended
    assert (process.returncode, printed.replace(b"working\n", b""), errors) == (130, b"", b"")
