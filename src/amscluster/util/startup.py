"""What our own processes do first, since imports are most of a small job's time."""

import gc
import os
import sys


def prepare_process() -> None:
    # The collector would otherwise scan the growing heap of modules again and again.
    gc.set_threshold(1_000_000, 20, 20)
    # A thread that is back from Arrow or a kernel would otherwise wait 5 ms for the GIL.
    sys.setswitchinterval(0.0002)
    # Arrow and NumPy then reuse each other's memory; fresh pages are slow to come by.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # OpenBLAS's idle threads would spin on the cores that ours need, for 2^26 cycles at a time.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")


class _WithoutPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def spare_pandas() -> None:
    """Arrow imports pandas, where it is installed, to ask if a list is a Series; it asks once.

    That would be a third of the workflow's time.
    """
    if arrow := sys.modules.get("pyarrow"):
        sys.meta_path.insert(0, _WithoutPandas)
        try:
            arrow.array([])
        finally:
            sys.meta_path.remove(_WithoutPandas)
