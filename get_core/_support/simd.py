"""A small language for vector kernels: Python functions that write LLVM code as they run.

Arithmetic on a `Value`, a load from an `Array` and the body of a `loop` become instructions. All
else is ordinary Python, which runs once, so a `for` over a `range` is unrolled. This keeps
accumulators in registers, and compiles in a small share of the time that Numba's typing takes.
LLVM splits the vectors to fit any CPU. Nothing checks an index.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core import cgutils

FLOAT, DOUBLE, INDEX, _LANE = ir.FloatType(), ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_builders: list[ir.IRBuilder] = []
"""The last is being written to. Numba compiles one function at a time."""


@contextmanager
def writing(builder: ir.IRBuilder) -> Iterator[None]:
    _builders.append(builder)
    try:
        yield
    finally:
        _builders.pop()


class Value:
    """An integer, a float or a vector of floats. A float beside a vector fills all its lanes."""

    def __init__(self, raw: ir.Value) -> None:
        self.raw = raw

    @property
    def width(self) -> int:
        return getattr(self.raw.type, "count", 1)

    @property
    def element(self) -> ir.Type:
        return getattr(self.raw.type, "element", self.raw.type)

    def _with(self, other: "Number", on_integers: str, on_floats: str) -> "Value":
        builder = _builders[-1]
        if self.raw.type == INDEX:
            return Value(getattr(builder, on_integers)(self.raw, _index(other), flags=("nsw",)))
        left, right = _alike(self, other)
        return Value(getattr(builder, on_floats)(left, right, flags=("contract",)))

    def __add__(self, other: "Number") -> "Value":
        return self._with(other, "add", "fadd")

    def __sub__(self, other: "Number") -> "Value":
        return self._with(other, "sub", "fsub")

    def __mul__(self, other: "Number") -> "Value":
        return self._with(other, "mul", "fmul")

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: "Number") -> "Value":
        return Value(_builders[-1].fdiv(*_alike(self, other)))

    def __floordiv__(self, other: "Index") -> "Value":
        return Value(_builders[-1].udiv(self.raw, _index(other)))

    def sqrt(self) -> "Value":
        """Of a vector."""
        bits = 64 if self.element == DOUBLE else 32
        return _call(f"llvm.sqrt.v{self.width}f{bits}", self.raw.type, self.raw)

    def lanes(self, chosen: Sequence[int], other: "Value | None" = None) -> "Value":
        """A vector of these lanes. Those of `other` are numbered after its own."""
        mask = ir.Constant(ir.VectorType(_LANE, len(chosen)), list(chosen))
        return Value(_builders[-1].shuffle_vector(self.raw, (other or self).raw, mask))

    def total(self) -> "Value":
        """The sum of the lanes, of which there must be a power of two."""
        if self.width == 1:
            return Value(_builders[-1].extract_element(self.raw, _LANE(0)))
        half = self.width // 2
        return (self.lanes(range(half)) + self.lanes(range(half, 2 * half))).total()


Index = Value | int
Number = Value | float


def _index(index: Any) -> ir.Value:
    return index.raw if isinstance(index, Value) else INDEX(index)


def _call(name: str, result: ir.Type, *arguments: ir.Value) -> Value:
    builder, kind = _builders[-1], ir.FunctionType(result, [x.type for x in arguments])
    return Value(
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
    )


def _alike(first: Value, second: Number) -> tuple[ir.Value, ir.Value]:
    second = number(second, first.element)
    if first.raw.type == second.raw.type:
        return first.raw, second.raw
    if first.raw.type == first.element:
        return splat(first, second.width).raw, second.raw
    return first.raw, splat(second, first.width).raw


def number(value: Number, kind: ir.Type = FLOAT) -> Value:
    return value if isinstance(value, Value) else Value(kind(float(value)))


def vector(numbers: Sequence[Number]) -> Value:
    raw = ir.Constant(ir.VectorType(number(numbers[0]).element, len(numbers)), None)
    for lane, value in enumerate(numbers):
        raw = _builders[-1].insert_element(raw, number(value).raw, _LANE(lane))
    return Value(raw)


def splat(value: Number, width: int) -> Value:
    return vector([value]).lanes([0] * width)


def as_float(index: Value) -> Value:
    return Value(_builders[-1].sitofp(index.raw, FLOAT))


def smaller(first: Index, second: Index) -> Index:
    if isinstance(first, int) and isinstance(second, int):
        return min(first, second)
    builder, left, right = _builders[-1], _index(first), _index(second)
    return Value(builder.select(builder.icmp_signed("<", left, right), left, right))


def where_positive(test: Value, value: Value) -> Value:
    """`value` where `test` is above zero or NaN, and zero elsewhere."""
    builder, (left, right) = _builders[-1], _alike(test, value)
    zero = ir.Constant(left.type, None)
    return Value(builder.select(builder.fcmp_unordered(">", left, zero), right, zero))


class Array:
    """Floats or integers from some address on. Adding to it moves its start."""

    def __init__(self, pointer: ir.Value, element: ir.Type) -> None:
        self._pointer, self._element = pointer, element

    def __add__(self, offset: Index) -> "Array":
        moved = _builders[-1].gep(self._pointer, [_index(offset)])
        return Array(moved, self._element)

    def _address(self, offset: Index, kind: ir.Type) -> ir.Value:
        return _builders[-1].bitcast((self + offset)._pointer, kind.as_pointer())

    def __getitem__(self, offset: Index) -> Value:
        raw = _builders[-1].load(self._address(offset, self._element))
        return Value(_builders[-1].sext(raw, INDEX) if isinstance(raw.type, ir.IntType) else raw)

    def load(self, offset: Index, width: int) -> Value:
        address = self._address(offset, ir.VectorType(self._element, width))
        return Value(_builders[-1].load(address, align=4))

    def __setitem__(self, offset: Index, value: Value) -> None:
        """A vector fills as many places as it has lanes."""
        _builders[-1].store(value.raw, self._address(offset, value.raw.type), align=4)

    def prefetch(self, offset: Index) -> None:
        """A hint, which does no harm at any address."""
        how = _LANE(0), _LANE(3), _LANE(1)  # To read, soon, as data.
        _call("llvm.prefetch.p0", ir.VoidType(), self._address(offset, ir.IntType(8)), *how)

    def add(self, offset: Index, value: Value) -> None:
        self[offset] = self.load(offset, value.width) + value


class Sum:
    """A running total, which unlike a `Value` outlives the turns of a `loop`."""

    def __init__(self, start: Value) -> None:
        self._slot = cgutils.alloca_once(_builders[-1], start.raw.type)
        _builders[-1].store(start.raw, self._slot)

    @property
    def value(self) -> Value:
        return Value(_builders[-1].load(self._slot))

    def add(self, term: Number) -> None:
        _builders[-1].store((self.value + term).raw, self._slot)

    def subtract(self, term: Number) -> None:
        _builders[-1].store((self.value - term).raw, self._slot)


@contextmanager
def unless_zero(test: Value) -> Iterator[None]:
    """An `if` that runs in the kernel."""
    builder = _builders[-1]
    with builder.if_then(builder.fcmp_unordered("!=", *_alike(test, 0))):
        yield


def loop(start: Index, stop: Index, step: int = 1) -> Iterator[Value]:
    """A `range` that runs in the kernel."""
    bounds = _index(start), _index(stop), INDEX(step)
    with cgutils.for_range_slice(_builders[-1], *bounds) as (index, _):
        # This is no instruction. It keeps LLVM from comparing every pair of the loop's addresses.
        _builders[-1].fence("seq_cst", "singlethread")
        yield Value(index)


def repeat(count: int, unrolled: int = 1) -> Iterator[Index]:
    """A `range` up to `unrolled` turns, and a `loop` beyond."""
    yield from range(count) if count <= unrolled else loop(0, count)


def pieces(length: int, size: int, unrolled: int = 1) -> Iterator[tuple[Index, int]]:
    """The start and the size of each piece of a length. The last may be shorter."""
    for piece in repeat(length // size, unrolled):
        yield piece * size, size
    if rest := length % size:
        yield length - rest, rest
