"""Eight float32 values in one register, as a numba type.

Label sets are too short for the compiler's own loop vectoriser to pay. Spelling the vectors
out is several times faster, and fixes the order of every sum, so results do not depend on
the CPU's instruction set.

numba's cache does not watch this file: after editing it, touch `kernel.py`.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
EXP_LIMIT = 30.0

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


register_model(_LanesType)(_LanesModel)
_lanes = _LanesType()


def _constant(value: float, vector_type: Any = _FLOATS) -> Any:
    return ir.Constant(vector_type, [value] * LANES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix_type = signature.args[0]
    matrix = context.make_array(matrix_type)(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, matrix_type, matrix, arguments[1:3])
    return builder.bitcast(pointer, _FLOATS.as_pointer())


def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(matrix, types.intp, types.intp), emit


def _store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.none(matrix, types.intp, types.intp, _lanes), emit


def _prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        pointer, number = cgutils.voidptr_t, ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, into every cache level, as data.
        builder.call(function, [builder.bitcast(address, pointer), *map(number, (0, 3, 1))])
        return context.get_dummy_value()

    return types.none(matrix, types.intp, types.intp), emit


def _unary(result: Any, argument: Any, operation: Callable[[Any, Any], Any]) -> Any:
    def define(_: Any, value: Any) -> Any:
        return result(argument), lambda _, builder, __, values: operation(builder, *values)

    return intrinsic(define)


def _binary(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def define(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, builder, __, values: operation(builder, *values)

    return intrinsic(define)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_constant(0.0), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _constant(0, _INTEGERS))


def _maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _fold(builder: Any, value: Any, operation: Callable[[Any, Any, Any], Any]) -> Any:
    for distance in (4, 2, 1):
        partners = ir.Constant(_INTEGERS, [lane ^ distance for lane in range(LANES)])
        value = operation(builder, value, builder.shuffle_vector(value, value, partners))
    return builder.extract_element(value, ir.IntType(32)(0))


def _exp(builder: Any, x: Any) -> Any:
    """2**n * exp(r) with |r| <= ln(2) / 2, after clamping x to ±EXP_LIMIT."""
    x = _maximum(builder, x, _constant(-EXP_LIMIT))
    x = builder.select(builder.fcmp_ordered("<", x, _constant(EXP_LIMIT)), x, _constant(EXP_LIMIT))
    # Adding float32's exponent bias keeps the value positive, so truncation rounds it.
    biased = builder.fadd(builder.fmul(x, _constant(1 / math.log(2))), _constant(127.5))
    exponent = builder.fptosi(biased, _INTEGERS)
    n = builder.fsub(builder.sitofp(exponent, _FLOATS), _constant(127.0))
    r = builder.fsub(x, builder.fmul(n, _constant(math.log(2))))
    series = _constant(1 / math.factorial(6))
    for power in range(5, -1, -1):
        series = builder.fadd(builder.fmul(series, r), _constant(1 / math.factorial(power)))
    return builder.fmul(
        series, builder.bitcast(builder.shl(exponent, _constant(23, _INTEGERS)), _FLOATS)
    )


load = intrinsic(_load)
store = intrinsic(_store)
prefetch = intrinsic(_prefetch)
spread = _unary(_lanes, types.float32, _spread)
exp = _unary(_lanes, _lanes, _exp)
total = _unary(types.float32, _lanes, lambda b, value: _fold(b, value, ir.IRBuilder.fadd))
highest = _unary(types.float32, _lanes, lambda b, value: _fold(b, value, _maximum))
add = _binary(ir.IRBuilder.fadd)
multiply = _binary(ir.IRBuilder.fmul)
maximum = _binary(_maximum)
