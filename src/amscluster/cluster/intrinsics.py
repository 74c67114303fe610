"""Processor instructions that Numba has no public name for: atomics, bit counts and SIMD.

`Lanes` is a Numba value that holds a row of floats in SIMD registers. Numba itself vectorises only
loops that load and store their running totals, which is a third as fast. Lanes are plain LLVM
vectors, so they compile for any processor.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # its own type counts the context among a call's arguments

LANE_BYTES = 256  # eight AVX2 registers: enough independent sums to keep the processor busy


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


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        self.count = LANE_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    vector = context.get_value_type(Lanes(kind.dtype))
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row])


def _cell(context: Any, builder: Any, kind: Any, array: Any, *index: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, fields, index)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """One row of a C-ordered array whose rows are LANE_BYTES long."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=1)

    return types.none(array, types.intp, lanes), emit


@intrinsic
def splat(_: Any, like: Any, value: Any) -> Any:
    """The value in every lane, in the precision of the array like."""
    lanes = Lanes(like.dtype)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        blank = context.get_value_type(lanes)(None)
        first = builder.insert_element(blank, values[1], cgutils.int32_t(0))
        everywhere = ir.VectorType(cgutils.int32_t, lanes.count)(None)
        return builder.shuffle_vector(first, blank, everywhere)

    return lanes(like, like.dtype), emit


def _lanewise(build: Callable[..., Any], *operands: Lanes) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        def call(name: str, *arguments: Any) -> Any:
            full_name = f"llvm.{name}.v{operands[0].count}f{operands[0].dtype.bitwidth}"
            kind = ir.FunctionType(values[0].type, [each.type for each in arguments])
            function = cgutils.get_or_insert_function(builder.module, kind, full_name)
            return builder.call(function, arguments)

        return build(builder, call, *values)

    return operands[0](*operands), emit


@intrinsic
def add_squared_gap(_: Any, total: Any, a: Any, b: Any) -> Any:
    def build(builder: Any, call: Any, total: Any, a: Any, b: Any) -> Any:
        gap = builder.fsub(a, b)
        return call("fmuladd", gap, gap, total)

    return _lanewise(build, total, a, b)


@intrinsic
def add_absolute_gap(_: Any, total: Any, a: Any, b: Any) -> Any:
    def build(builder: Any, call: Any, total: Any, a: Any, b: Any) -> Any:
        return builder.fadd(total, call("fabs", builder.fsub(a, b)))

    return _lanewise(build, total, a, b)


@intrinsic
def root(_: Any, squares: Any) -> Any:
    return _lanewise(lambda _, call, squares: call("sqrt", squares), squares)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def build(builder: Any, _: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanewise(build, a, b, then, otherwise)


@intrinsic
def lane_sum(_: Any, lanes: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        sums, count = values[0], lanes.count
        while count := count // 2:
            half = ir.VectorType(cgutils.int32_t, count)
            low = builder.shuffle_vector(sums, sums, half(list(range(count))))
            high = builder.shuffle_vector(sums, sums, half(list(range(count, 2 * count))))
            sums = builder.fadd(low, high)
        return builder.extract_element(sums, cgutils.int32_t(0))

    return lanes.dtype(lanes), emit


@intrinsic
def transpose_four(_: Any, rows: Any, four: Any, column: Any, tile: Any, lane: Any) -> Any:
    """tile[column + j, lane + p] = rows[four[p], column + j], for j and p below 4."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        quad = ir.VectorType(context.get_value_type(rows.dtype), 4)
        pick = ir.VectorType(cgutils.int32_t, 4)

        cells = (
            _cell(context, builder, rows, values[0], row, values[2])
            for row in cgutils.unpack_tuple(builder, values[1])
        )
        quads = [builder.load(builder.bitcast(cell, quad.as_pointer()), align=1) for cell in cells]
        for _ in range(2):
            quads = [
                builder.shuffle_vector(quads[i], quads[i + 2], pick(halves))
                for i in range(2)
                for halves in ([0, 4, 1, 5], [2, 6, 3, 7])
            ]
        for j, each in enumerate(quads):
            row = _address(
                context, builder, tile, values[3], builder.add(values[2], values[2].type(j))
            )
            cell = builder.gep(builder.bitcast(row, quad.element.as_pointer()), [values[4]])
            builder.store(each, builder.bitcast(cell, quad.as_pointer()), align=1)

    return types.none(rows, types.UniTuple(types.intp, 4), types.intp, tile, types.intp), emit


@intrinsic
def prefetch(_: Any, rows: Any, row: Any, column: Any) -> Any:
    """Ask for rows[row, column] to be in the cache by the time it is read."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        cell = builder.bitcast(_cell(context, builder, rows, *values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cell.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, to_keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [cell, to_read, to_keep, as_data])

    return types.none(rows, types.intp, types.intp), emit
