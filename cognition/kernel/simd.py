"""Explicit vectors for numba: a value of a few lanes that LLVM keeps in the processor's vector registers.

LLVM splits a wide vector into whatever the machine has. No operation is
reordered, so a lane's result never depends on the lane it is in or on its neighbors. Arrays must be contiguous and
are addressed by flat position, without bounds checks.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

I32 = ir.IntType(32)
LINE = 64
"""Bytes in a cache line."""
REGISTER = 64 if binding.get_host_cpu_features().get("avx512f") else 32
"""Bytes in a vector register. It shapes loops, and changes no result."""


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a piece of a kernel: no allocation, no Python entry point, always merged into its caller."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(forceinline=True, error_model="numpy", **options)(function)


def aligned(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line."""
    size = math.prod(shape)
    spare = np.zeros(size + LINE, dtype)
    start = -spare.ctypes.data % LINE // dtype.itemsize
    return spare[start : start + size].reshape(shape)


class Vector(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.width))


def _primitive(define: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(define)


def _indices(values: Any) -> Any:
    return ir.Constant(ir.VectorType(I32, len(values)), list(values))


def _broadcast(builder: Any, value: Any, width: int) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), ir.Undefined), value, I32(0))
    return builder.shuffle_vector(one, one, _indices([0] * width))


def _widest(kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Vector)), None)


def _as_vectors(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The operands of one operation, with any scalar among them repeated across the lanes."""
    vector = _widest(kinds)
    return [
        value if kind == vector else _broadcast(builder, context.cast(builder, value, kind, vector.dtype), vector.width)
        for kind, value in zip(kinds, values, strict=True)
    ]


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _operator(symbol: Any, on_floats: Any, on_integers: Any = None, compares: bool = False) -> None:
    @type_callable(symbol)
    def _(context: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            vector = _widest([left, right])
            return Vector(types.boolean, vector.width) if vector and compares else vector

        return result

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit = on_floats if isinstance(_widest(signature.args).dtype, types.Float) else on_integers
        return emit(builder, *_as_vectors(context, builder, signature.args, values))

    for operands in [(Vector, Vector), (Vector, types.Number), (types.Number, Vector)]:
        lower_builtin(symbol, *operands)(lower)


_B = ir.IRBuilder
_operator(operator.add, _B.fadd, _B.add)
_operator(operator.sub, _B.fsub, _B.sub)
_operator(operator.mul, _B.fmul, _B.mul)
_operator(operator.truediv, _B.fdiv)
_operator(operator.and_, None, _B.and_)
_operator(operator.xor, None, _B.xor)
_operator(operator.lshift, None, _B.shl)
_operator(operator.rshift, None, _B.lshr)
_operator(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), compares=True)
_operator(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), compares=True)


def _math(name: str, *kinds: Any) -> Any:
    vector = _widest(kinds)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        values = _as_vectors(context, builder, kinds, values)
        return _call(builder, f"llvm.{name}.v{vector.width}f{vector.dtype.bitwidth}", values[0].type, *values)

    return vector(*kinds), lower


@_primitive
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a b + c, in one instruction where the machine has it."""
    return _math("fmuladd", a, b, c)


@_primitive
def sqrt(_: Any, a: Any) -> Any:
    return _math("sqrt", a)


@_primitive
def absolute(_: Any, a: Any) -> Any:
    return _math("fabs", a)


@inlined
def minimum(a: Any, b: Any) -> Any:
    return where(a < b, a, b)


@_primitive
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Lane by lane `yes if mask else no`; one of the two may be a scalar."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_as_vectors(context, builder, (yes, no), values[1:]))

    return _widest([yes, no])(mask, yes, no), lower


@_primitive
def reinterpret(_: Any, a: Any) -> Any:
    """The bits of floats as integers, or the other way round."""
    kind = "int" if isinstance(a.dtype, types.Float) else "float"
    result = Vector(getattr(types, f"{kind}{a.dtype.bitwidth}"), a.width)
    return result(a), lambda context, builder, _, values: builder.bitcast(values[0], context.get_value_type(result))


@_primitive
def by_precision(_: Any, a: Any, single: Any, double: Any) -> Any:
    """The one of two constants that suits the lanes of `a`."""
    place = 1 if a.dtype.bitwidth == 32 else 2
    return (a, single, double)[place](a, single, double), lambda _, __, ___, values: values[place]


@_primitive
def splat(_: Any, value: Any, width: Any) -> Any:
    """A scalar in every lane."""
    result = Vector(types.unliteral(value), width.literal_value)
    return result(value, width), lambda _, builder, __, values: _broadcast(builder, values[0], result.width)


@_primitive
def first(_: Any, a: Any) -> Any:
    """The value in the first lane."""
    return a.dtype(a), lambda _, builder, __, values: builder.extract_element(values[0], I32(0))


@_primitive
def dot(_: Any, a: Any, b: Any) -> Any:
    """The dot product of two vectors whose width is a multiple of 8: by eights, and then by halves."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def lanes(value: Any, start: int, count: int) -> Any:
            return builder.shuffle_vector(value, value, _indices(range(start, start + count)))

        head, *rest = ([lanes(value, k, 8) for value in values] for k in range(0, a.width, 8))
        value = builder.fmul(*head)
        for pair in rest:
            value = _call(builder, f"llvm.fmuladd.v8f{a.dtype.bitwidth}", value.type, *pair, value)
        for half in (4, 2, 1):
            value = builder.fadd(lanes(value, 0, half), lanes(value, half, half))
        return builder.extract_element(value, I32(0))

    return a.dtype(a, b), lower


@_primitive
def local(_: Any, like: Any, size: Any) -> Any:
    """Room on the stack, for `load` and `store`. Nothing else can point into it, so LLVM may keep it in registers."""
    result = types.Array(like.dtype, 1, "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(result)(context, builder)
        room = cgutils.alloca_once(builder, ir.ArrayType(context.get_value_type(like.dtype), size.literal_value))
        room.align = LINE
        array.data = builder.bitcast(room, array.data.type)
        return array._getvalue()

    return result(like, size), lower


def _address(context: Any, builder: Any, signature: Any, values: Any, target: Any) -> Any:
    """A pointer to `target` at the position that the second argument gives in the first."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), target.as_pointer())


def _read(result: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, context.get_value_type(result)), align=4)

    return lower


@_primitive
def load(_: Any, array: Any, position: Any, width: Any) -> Any:
    result = Vector(array.dtype, width.literal_value)
    return result(array, types.intp, width), _read(result)


@_primitive
def item(_: Any, array: Any, position: Any) -> Any:
    return array.dtype(array, types.intp), _read(array.dtype)


@_primitive
def store(_: Any, array: Any, position: Any, value: Any) -> Any:
    """Write a vector or a scalar."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, values[2].type), align=4)

    return types.void(array, types.intp, value if isinstance(value, Vector) else array.dtype), lower
