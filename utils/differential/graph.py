"""Graphs as Python values, and their text in the tosaic dialect."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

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
    "f16": np.float16,
    "f32": np.float32,
}


@dataclass(frozen=True, eq=False)
class Node:
    """A tensor: an input, a constant, or the last result of an operator."""

    op: str
    element: str
    shape: Shape
    operands: tuple[Node, ...] = ()
    attributes: str = ""
    regions: str = ""
    data: Array | None = field(default=None, repr=False)
    # No element has a greater magnitude. For floats it is only an estimate.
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
        return self.element.startswith("f")


def leaf(op: str, element: str, values: npt.ArrayLike) -> Node:
    """An `input` or a `const`."""
    data = np.asarray(values).astype(DTYPES[element])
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
    if node.is_float:
        return f'"0x{node.data.tobytes().hex()}"'
    return str(node.data.tolist()).lower()


_serial = itertools.count()


def _block(arguments: Sequence[Node], outputs: Sequence[Node], end: str) -> list[str]:
    """The declaration of `arguments`, then one line an operator."""
    names = {node: f"%v{next(_serial)}" for node in [*arguments, *walk(outputs)]}
    lines = [", ".join(f"{names[x]}: {x.type}" for x in arguments)]
    for node in walk(outputs):
        if node.op == "const":
            lines.append(
                f"{names[node]} = tosaic.const dense<{literal(node)}> : {node.type}"
            )
        elif node.op != "input":
            results = node.operands if node.op == "while_loop" else (node,)
            unused = "".join(f"%v{next(_serial)}, " for _ in results[1:])
            operands = ", ".join(names[x] for x in node.operands)
            lines.append(
                f"{unused}{names[node]} = tosaic.{node.op} {operands} {node.attributes}"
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
    return (
        "\n  ".join([f"func.func @main({arguments}) -> ({results}) {{", *lines])
        + "\n}\n"
    )
