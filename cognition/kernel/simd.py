"""Explicit vectors for numba: a value of a few lanes that LLVM keeps in the processor's vector registers.

Nothing here names an instruction set; LLVM splits a wide vector into whatever the machine has. No operation is
reordered, so a lane's result never depends on the lane it is in or on its neighbors. Arrays must be contiguous and
are addressed by flat position, without bounds checks.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

I32 = ir.IntType(32)
LINE = 8
"""Doubles in a cache line."""


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a piece of a kernel: no allocation, no Python entry point, always merged into its caller."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(forceinline=True, error_model="numpy", **options)(function)


def aligned(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line."""
    size = int(np.prod(shape))
    spare = np.zeros(size + LINE)
    start = -spare.ctypes.data // 8 % LINE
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
        emit = on_floats if _widest(signature.args).dtype == types.float64 else on_integers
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
        return _call(builder, f"llvm.{name}.v{vector.width}f64", values[0].type, *values)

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


@_primitive
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Lane by lane `yes if mask else no`; one of the two may be a scalar."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_as_vectors(context, builder, (yes, no), values[1:]))

    return _widest([yes, no])(mask, yes, no), lower


@_primitive
def reinterpret(_: Any, a: Any) -> Any:
    """The bits of doubles as integers, or the other way round."""
    result = Vector(types.int64 if a.dtype == types.float64 else types.float64, a.width)
    return result(a), lambda context, builder, _, values: builder.bitcast(values[0], context.get_value_type(result))


@_primitive
def splat(_: Any, value: Any, width: Any) -> Any:
    """A scalar in every lane."""
    result = Vector(types.unliteral(value), width.literal_value)
    return result(value, width), lambda _, builder, __, values: _broadcast(builder, values[0], result.width)


@_primitive
def total(_: Any, a: Any) -> Any:
    """The sum of the lanes, by halves."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, width = values[0], a.width
        while width := width // 2:
            halves = [builder.shuffle_vector(value, value, _indices(range(k, k + width))) for k in (0, width)]
            value = builder.fadd(*halves)
        return builder.extract_element(value, I32(0))

    return a.dtype(a), lower


@_primitive
def folded(_: Any, a: Any, b: Any) -> Any:
    """LINE lanes whose total is the dot product of two vectors that are whole lines wide."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, *rest = (
            [builder.shuffle_vector(value, value, _indices(range(k, k + LINE))) for value in values]
            for k in range(0, a.width, LINE)
        )
        value = builder.fmul(*first)
        for pair in rest:
            value = _call(builder, f"llvm.fmuladd.v{LINE}f64", value.type, *pair, value)
        return value

    return Vector(a.dtype, LINE)(a, b), lower


def shuffler(lanes: list[int]) -> Any:
    """A function of two vectors that picks the given lanes from them, laid end to end."""

    @_primitive
    def shuffle(_: Any, a: Any, b: Any) -> Any:
        signature = Vector(a.dtype, len(lanes))(a, b)
        return signature, lambda _, builder, __, values: builder.shuffle_vector(*values, _indices(lanes))

    return shuffle


def _address(context: Any, builder: Any, signature: Any, values: Any, target: Any) -> Any:
    """A pointer to `target` at the position that the second argument gives in the first."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), target.as_pointer())


def _read(result: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, context.get_value_type(result)), align=8)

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
        builder.store(values[2], _address(context, builder, signature, values, values[2].type), align=8)

    return types.void(array, types.intp, value if isinstance(value, Vector) else array.dtype), lower


@_primitive
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start to bring a cache line near."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))

    return types.void(array, types.intp), lower
