"""Counters that threads share from inside a kernel, where waking one through Python is too slow."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _atomic(operation: str) -> Any:
    @intrinsic
    def apply(_: Any, counter: Any, value: Any) -> Any:
        """Change counter[0], and return what it was."""

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            cell = context.make_array(counter)(context, builder, values[0]).data
            return builder.atomic_rmw(operation, cell, values[1], "seq_cst")

        return types.int64(counter, types.int64), emit

    return apply


atomic_add = _atomic("add")
atomic_set = _atomic("xchg")
