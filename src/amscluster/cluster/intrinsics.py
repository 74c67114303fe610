"""Processor instructions on whole numbers that Numba has no public name for."""

from typing import Any

from llvmlite import ir
from numba import extending, types

intrinsic: Any = extending.intrinsic  # its own type counts the context among a call's arguments


def _atomic(operation: str) -> Any:
    @intrinsic
    def apply(_: Any, counter: Any, value: Any) -> Any:
        """Change counter[0], and return what it was."""

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            cell = context.make_array(counter)(context, builder, values[0]).data
            return builder.atomic_rmw(operation, cell, values[1], "seq_cst")

        return types.int64(counter, types.int64), emit

    return apply


# For counters that threads share, where waking one through Python is too slow.
atomic_add = _atomic("add")
atomic_set = _atomic("xchg")


@intrinsic
def count_ones(_: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))
