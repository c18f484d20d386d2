"""Short vectors for Numba, as LLVM vector values that live in registers.

Numba's auto-vectoriser keeps no accumulator in registers across a gather loop, which is what the
sparse solver consists of. LLVM splits these vectors to fit any CPU.
Offsets count elements from the start of a C-contiguous array and are not checked.

Numba's cache does not notice edits to this file: delete `__pycache__` after changing it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model


class Vector(types.Type):
    def __init__(self, dtype: types.Float, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(name=f"v{width}f{dtype.bitwidth}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _element(context: Any, builder: Any, array_type: Any, args: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, args[0]).data, [args[1]])


def _address(context: Any, builder: Any, array_type: Any, args: Any, vector: Vector) -> Any:
    pointer = context.get_value_type(vector).as_pointer()
    return builder.bitcast(_element(context, builder, array_type, args), pointer)


def _call(builder: Any, name: str, result: Any, args: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **options)


def lanes(dtype: types.Float, width: int) -> tuple[Any, Any]:
    """`load(array, offset)` and `splat(scalar)` for vectors of one type."""
    vector = Vector(dtype, width)

    @intrinsic
    def load(typing: Any, array: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_address(context, builder, array, args, vector), align=4)

        return (vector(array, types.intp), emit) if array.dtype == dtype else None

    @intrinsic
    def splat(typing: Any, scalar: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            blank = ir.Constant(context.get_value_type(vector), None)
            first = builder.insert_element(blank, args[0], ir.IntType(32)(0))
            zeros = ir.Constant(ir.VectorType(ir.IntType(32), width), None)
            return builder.shuffle_vector(first, blank, zeros)

        return vector(dtype), emit

    return load, splat


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, args, value), align=4)

    return (types.void(array, types.intp, value), emit) if array.dtype == value.dtype else None


@intrinsic
def total(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = context.get_constant(value.dtype, -0.0)
        name = f"llvm.vector.reduce.fadd.{value.name}"
        return _call(builder, name, zero.type, [zero, args[0]], fastmath=("reassoc",))

    return value.dtype(value), emit


@intrinsic
def sqrt(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.sqrt.{value.name}", args[0].type, args)

    return value(value), emit


def _define(operators: tuple[Callable[..., Any], ...], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=("contract",))

        return left(left, right), emit

    def select(left: Any, right: Any) -> Any:
        if isinstance(left, Vector) and left == right:

            def implementation(left: Any, right: Any) -> Any:
                return apply(left, right)

            return implementation

    for function in operators:
        overload(function)(select)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")
