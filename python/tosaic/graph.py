"""Builds graphs of the `tosaic` dialect."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from .tensors import DTYPES, Array, element_type

# The attributes that hold graphs, in the order of their operators' regions.
REGIONS = ("then_graph", "else_graph", "cond_graph", "body_graph")


@dataclass(frozen=True)
class Value:
    """A tensor in a `Graph`."""

    graph: "Graph" = field(repr=False)
    index: int
    shape: tuple[int, ...]
    element_type: str


def quote(text: str | bytes) -> str:
    data = text.encode() if isinstance(text, str) else text
    return '"' + "".join(f"\\{byte:02X}" for byte in data) + '"'


def format_type(shape: Sequence[int], dtype: DTypeLike) -> str:
    if any(operator.index(size) < 0 for size in shape):
        raise ValueError(f"a shape is {tuple(shape)}, must have no negative size")
    sizes = "".join(f"{operator.index(size)}x" for size in shape)
    return f"tensor<{sizes}{element_type(dtype).removeprefix('u')}>"


def format_boundary(name: str, dtype: DTypeLike) -> str:
    unsigned = ", tosaic.unsigned" if element_type(dtype).startswith("u") else ""
    return f"{{tosaic.name = {quote(name)}{unsigned}}}"


def format_scalar(value: Any, name: str) -> str:
    if "f" in name:
        bits = np.array(value, DTYPES[name]).view(f"u{DTYPES[name].itemsize}")
        return f"{int(bits):#x} : {name}"
    name = name.removeprefix("u")
    return f"{np.array(operator.index(value), DTYPES[name])} : {name}"


def convert(values: Array, name: str) -> Array:
    """Returns `values` in the NumPy type that stores the element type `name`."""
    with np.errstate(invalid="ignore"):
        array = values.astype(DTYPES[name], copy=False)
    if "f" in name:
        return array
    fits = array == values
    if name in ("i4", "i48"):
        fits &= np.isin(array >> (int(name[1:]) - 1), (0, -1))
    if not fits.all():
        raise ValueError(f"the value {values[~fits][0]} does not fit {name}")
    return array


def format_attribute(name: str, value: Any, operands: Sequence[Value]) -> str:
    if name in ("min_val", "max_val") and operands:
        return format_scalar(value, operands[0].element_type)
    if name.endswith("mode"):
        return f"{_native.enum_case(name, str(value).upper())} : i32"
    if name.endswith("type"):
        return element_type(value)
    if isinstance(value, bool | np.bool_):
        return "unit"
    if isinstance(value, str | bytes):
        return quote(value)
    if np.ndim(value) == 0:
        return f"{operator.index(value)} : si64"
    sizes = ", ".join(str(operator.index(size)) for size in value)
    return f"array<i64: {sizes}>" if sizes else "array<i64>"


def format_attributes(attributes: Mapping[str, Any], operands: Sequence[Value]) -> str:
    entries = (
        f"{quote(name)} = {format_attribute(name, value, operands)}"
        for name, value in attributes.items()
        if value is not False and value is not np.False_
    )
    return f"{{{', '.join(entries)}}}"


class Graph:
    """A graph that `tosaic.compile` takes, built one operator at a time.

    Each operator of the dialect is a method, with the specification's operands in
    order and its attributes as keywords. A broken rule raises `GraphError` at once.

    >>> g = Graph()
    >>> x = g.input("x", (1, 4), np.float32)
    >>> g.output("y", g.clamp(g.add(x, x), min_val=0, max_val=6))
    """

    def __init__(self) -> None:
        self._builder = _native.Builder()
        self._inputs: set[str] = set()
        self._outputs: set[str] = set()

    def __str__(self) -> str:
        return self._builder.print()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return functools.partial(self.operator, name)

    def _value(self, index: int, dtype: DTypeLike | None = None) -> Value:
        info = self._builder.describe(index)
        name = info.element_type if dtype is None else element_type(dtype)
        return Value(self, index, info.shape, name)

    def _operand(self, operand: Any) -> Value:
        if not isinstance(operand, Value):
            return self.const(operand)
        if operand.graph is not self:
            raise ValueError(f"{operand} belongs to another graph")
        return operand

    def input(self, name: str, shape: Sequence[int], dtype: DTypeLike) -> Value:
        """Adds an input. `dtype` is NumPy's, or a name such as `"i48"`."""
        if name in self._inputs:
            raise ValueError(f"the graph already has an input {name!r}")
        index = self._builder.add_input(
            format_type(shape, dtype), format_boundary(name, dtype)
        )
        self._inputs.add(name)
        return self._value(index, dtype)

    def output(self, name: str, value: Value) -> None:
        """Adds an output."""
        if name in self._outputs:
            raise ValueError(f"the graph already has an output {name!r}")
        value = self._operand(value)
        self._builder.add_output(value.index, format_boundary(name, value.element_type))
        self._outputs.add(name)

    def const(self, values: Any, dtype: DTypeLike | None = None) -> Value:
        """Adds a constant. An array that is given as an operand becomes one too.

        A floating-point `dtype` rounds the values, and any other must hold them.
        """
        given = np.asarray(values)
        name = element_type(given.dtype if dtype is None else dtype)
        array = convert(given, name)
        index = self._builder.add_constant(
            format_type(array.shape, name), array.tobytes()
        )
        return self._value(index, name)

    def operator(
        self,
        name: str,
        *operands: Any,
        dtype: DTypeLike | None = None,
        results: Sequence[tuple[Sequence[int], DTypeLike]] | None = None,
        **attributes: Any,
    ) -> Any:
        """Adds the operator `name`, and returns its only result or else a tuple.

        The result's type is inferred where it can be. CAST and RESCALE need its
        `dtype`, and operators with several results the shape and type of each.
        """
        values = [self._operand(operand) for operand in operands]
        if dtype is not None and values:
            results = [(values[0].shape, dtype)]
        regions = [str(attributes.pop(key)) for key in REGIONS if key in attributes]
        indices = self._builder.add_operator(
            name,
            [value.index for value in values],
            format_attributes(attributes, values),
            None if results is None else [format_type(*result) for result in results],
            regions,
        )
        outputs = [
            self._value(index, results[i][1] if results else None)
            for i, index in enumerate(indices)
        ]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)
