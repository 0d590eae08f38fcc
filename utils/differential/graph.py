"""Graphs as Python values, and their text in the tosaic dialect."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Shape = tuple[int, ...]

DTYPES: dict[str, type[np.generic]] = {
    "i1": np.bool_,
    "i4": np.int8,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i48": np.int64,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "bf16": ml_dtypes.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
}


@dataclass(frozen=True, eq=False)
class Node:
    """A tensor: an input, a constant, or the result of an operator.

    An operator with several `results` is used through nodes of the op `result`.
    A `variable_write` stands for what is read back after it.
    """

    op: str
    element: str
    shape: Shape
    operands: tuple[Node, ...] = ()
    attributes: str = ""
    regions: str = ""
    results: tuple[Node, ...] = ()
    data: Array | None = field(default=None, repr=False)
    # No finite element has a greater magnitude. If inexact, it is only an estimate.
    bound: float = 1
    # Whether every correct implementation gives the same values.
    exact: bool = True

    @property
    def type(self) -> str:
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "f" in self.element

    @property
    def is_fp8(self) -> bool:
        return self.element.startswith("f8")


def leaf(op: str, element: str, values: npt.ArrayLike) -> Node:
    """An `input` or a `const`."""
    data = np.asarray(values).astype(DTYPES[element], order="C")
    bound = float(np.abs(data.astype(np.float64)).max())
    return Node(op, element, data.shape, data=data, bound=bound)


def walk(outputs: Iterable[Node]) -> list[Node]:
    """Every node that `outputs` need, each after its operands."""
    order: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in order:
            for operand in node.operands:
                visit(operand)
            order[node] = None

    for output in outputs:
        visit(output)
    return list(order)


def operators_of(outputs: Iterable[Node]) -> list[Node]:
    return [x for x in walk(outputs) if x.op not in ("input", "const", "result")]


def inputs_of(outputs: Iterable[Node]) -> list[Node]:
    return [node for node in walk(outputs) if node.op == "input"]


def substitute(outputs: Sequence[Node], changes: dict[Node, Node]) -> list[Node]:
    new = dict(changes)
    for node in walk(outputs):
        if node not in new:
            new[node] = replace(node, operands=tuple(new[x] for x in node.operands))
    return [new[output] for output in outputs]


def types(nodes: Iterable[Node]) -> str:
    return ", ".join(node.type for node in nodes)


def literal(node: Node) -> str:
    assert node.data is not None
    if node.element in ("i1", "i4", "i48"):
        return f"dense<{str(node.data.tolist()).lower()}> : {node.type}"
    return f'dense<"0x{node.data.tobytes().hex()}"> : {node.type}'


_serial = itertools.count()


def _block(arguments: Sequence[Node], outputs: Sequence[Node], end: str) -> list[str]:
    """The declaration of `arguments`, then one line an operator."""
    names = {node: f"%v{next(_serial)}" for node in [*arguments, *walk(outputs)]}
    lines = [", ".join(f"{names[x]}: {x.type}" for x in arguments)]
    for node in walk(outputs):
        name, operands = names[node], [names[x] for x in node.operands]
        if node.op == "const":
            lines.append(f"{name} = tosaic.const {literal(node)}")
        elif node.op == "result":
            names[node] = f"{operands[0]}#{node.attributes}"
        elif node.op.startswith("variable"):
            if operands:
                lines.append(
                    f"tosaic.{node.op} {node.attributes}, {operands[0]} : {node.type}"
                )
            lines.append(
                f"{name} = tosaic.variable_read {node.attributes} : {node.type}"
            )
        elif node.op != "input":
            results = node.results or (node,)
            lines.append(
                f"{name}:{len(results)} = tosaic.{node.op} {', '.join(operands)}"
                f" {node.attributes}"
                f" : ({types(node.operands)}) -> ({types(results)}) {node.regions}"
            )
    return [*lines, f"{end} {', '.join(names[x] for x in outputs)} : {types(outputs)}"]


def region(arguments: Sequence[Node], outputs: Sequence[Node]) -> str:
    header, *lines = _block(arguments, outputs, "tosaic.yield")
    return "\n    ".join([f"{{\n  ^bb0({header}):", *lines]) + "\n  }"


def module(outputs: Sequence[Node]) -> str:
    """The graph, with inputs `x0`, `x1`... and outputs `y0`, `y1`..."""
    header, *lines = _block(inputs_of(outputs), outputs, "return")

    def named(declarations: Iterable[str], letter: str) -> str:
        return ", ".join(
            f'{text} {{tosaic.name = "{letter}{i}"}}'
            for i, text in enumerate(declarations)
        )

    arguments = named(filter(None, header.split(", ")), "x")
    results = named((output.type for output in outputs), "y")
    variables = {
        x.attributes: f"tosaic.variable {x.attributes} : {x.type} = {literal(x)}\n"
        for x in walk(outputs)
        if x.op.startswith("variable")
    }
    main = "\n  ".join([f"func.func @main({arguments}) -> ({results}) {{", *lines])
    return "".join([*variables.values(), main, "\n}\n"])
