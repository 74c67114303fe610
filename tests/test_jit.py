import os
import subprocess
import sys

import pytest

KERNELS = """
from amscluster.util.jit import kernel
from package.inner import factor

@kernel()
def scale(x):
    return factor() * x
"""
INNER = """
from amscluster.util.jit import kernel

@kernel()
def factor():
    return 2
"""
CALL = """
from package.kernels import scale
print(scale({}), sum(scale.stats.cache_misses.values()))
"""
# Numba logs each write to its cache; at that moment, nobody else may be able to take the lock.
WATCH = """
import sys
from filelock import FileLock, Timeout

def state():
    try:
        with FileLock("package/__pycache__/save.lock", timeout=0):
            return "free"
    except Timeout:
        return "held"

class Watcher:
    def write(self, line):
        if "saved to" in line:
            print(state(), file=sys.__stdout__)

    def flush(self):
        pass

sys.stdout = Watcher()
from package.kernels import scale
scale(21)
print(state(), file=sys.__stdout__)
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "package"
    folder.mkdir()
    (folder / "kernels.py").write_text(KERNELS)
    (folder / "inner.py").write_text(INNER)
    return folder


def start(package, code, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    return subprocess.Popen(
        [sys.executable, "-B", "-c", code],
        cwd=package.parent,
        env=inherited | variables,
        stdout=subprocess.PIPE,
        text=True,
    )


def run(package, code, **variables):
    return start(package, code, **variables).communicate()[0].split()


def test_an_edit_to_an_imported_kernel_is_noticed(package):
    assert run(package, CALL.format(21)) == ["42", "1"]
    (package / "inner.py").write_text(INNER.replace("2", "3"))
    assert run(package, CALL.format(21)) == ["63", "1"]


def test_processes_that_start_on_a_cold_cache_leave_it_whole(package):
    calls = [CALL.format(value) for value in (21, 0.25, 1j)]
    processes = [start(package, call) for call in calls]
    assert [each.communicate()[0].split()[0] for each in processes] == ["42", "0.5", "2j"]
    assert run(package, "".join(calls)) == ["42", "0", "0.5", "0", "2j", "0"]


def test_the_cache_is_written_under_a_lock(package):
    index_and_code_of_two_kernels = ["held"] * 4
    assert run(package, WATCH, NUMBA_DEBUG_CACHE="1") == [*index_and_code_of_two_kernels, "free"]


@pytest.mark.skipif(os.name == "nt", reason="Windows does not find the user's cache by HOME")
@pytest.mark.parametrize(("home", "misses"), [("home", "0"), ("inner.py", "1")])
def test_kernels_run_where_their_folder_cannot_be_written(package, home, misses):
    (package / "__pycache__").touch()  # stops root too, which permissions would not
    for _ in range(2):
        printed = run(package, CALL.format(21), HOME=str(package / home))
    assert printed == ["42", misses]
