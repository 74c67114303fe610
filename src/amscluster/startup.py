"""What our own processes do first, since imports are most of a small job's time."""

import gc
import sys


def prepare_process() -> None:
    # The collector would otherwise scan the growing heap of modules again and again.
    gc.set_threshold(1_000_000, 20, 20)


class _WithoutPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def import_arrow_without_pandas() -> None:
    """Arrow imports pandas, where it is installed, to ask if a list is a Series; it asks once."""
    import pyarrow

    sys.meta_path.insert(0, _WithoutPandas)
    try:
        pyarrow.array([])
    finally:
        sys.meta_path.remove(_WithoutPandas)
