"""An NNAPI model as plain data, and the JSON that the compiler imports."""

from __future__ import annotations

import base64
import enum
import graphlib
import json
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

_DTYPES = {
    "BOOL": "bool",
    "BOOL8": "bool",
    "FLOAT16": "float16",
    "FLOAT32": "float32",
    "INT32": "int32",
    "QUANT8_ASYMM": "uint8",
    "QUANT8_ASYMM_SIGNED": "int8",
    "QUANT8_SYMM": "int8",
    "QUANT8_SYMM_PER_CHANNEL": "int8",
    "QUANT16_ASYMM": "uint16",
    "QUANT16_SYMM": "int16",
}


class Role(enum.Enum):
    """Where an operand's value comes from, and whether it is checked."""

    INPUT = enum.auto()
    OUTPUT = enum.auto()
    IGNORED_OUTPUT = enum.auto()
    PARAMETER = enum.auto()
    INTERNAL = enum.auto()


@dataclass(frozen=True)
class ChannelScales:
    """A scale for each index of one axis."""

    channelDim: int
    scales: Sequence[float]
    hide: bool = False


@dataclass(frozen=True)
class Tensor:
    """An operand: its NNAPI type, and its elements in row-major order."""

    type: str
    shape: Sequence[int]
    scale: float = 0
    zero_point: int = 0
    channels: ChannelScales | None = None
    name: str = ""
    role: Role = Role.INTERNAL
    values: Any = None
    graph: Graph | None = None

    @property
    def dtype(self) -> np.dtype:
        if not (name := _DTYPES.get(self.type.removeprefix("TENSOR_"))):
            raise ValueError(f"'{self.name}' has the unknown type {self.type}")
        return np.dtype(name)

    @property
    def has_values(self) -> bool:
        """An operand without elements is one that is left out."""
        return self.values is not None and 0 not in (np.size(self.values), *self.shape)

    def get_array(self) -> np.ndarray:
        """Return the values as they are written, in the operand's shape."""
        count, needed = np.size(self.values), math.prod(self.shape)
        if count != needed:
            raise ValueError(f"'{self.name}' has {count} values, must have {needed}")
        return np.reshape(self.values, self.shape)

    def get_stored(self) -> np.ndarray:
        """Return the values in the operand's type."""
        with np.errstate(over="ignore"):
            return self.get_array().astype(self.dtype)

    def get_scales(self) -> Any:
        """Return what a step of the stored values is worth, to broadcast."""
        if not self.channels:
            return self.scale or 1
        trailing = len(self.shape) - 1 - self.channels.channelDim
        return np.reshape(self.channels.scales, [-1] + [1] * trailing)

    def quantize(self, reals: Any) -> Any:
        """Return the stored values that are nearest to `reals`."""
        if self.dtype.kind == "f":
            return reals
        limits = np.iinfo(self.dtype)
        low = -limits.max if self.channels else limits.min
        steps = np.round(reals / self.get_scales() + self.zero_point)
        return np.clip(steps.astype(np.int64), low, limits.max)


@dataclass(frozen=True)
class Operation:
    """One operation, whose operands are keys of `Graph.tensors`."""

    type: str
    inputs: Sequence[Hashable]
    outputs: Sequence[Hashable]


@dataclass
class Graph:
    """Operands, in the order of the graph's inputs and outputs, and operations."""

    tensors: dict[Hashable, Tensor] = field(default_factory=dict)
    operations: list[Operation] = field(default_factory=list)
    relaxed: bool = False

    def copy(self) -> Graph:
        return replace(self, tensors=dict(self.tensors), operations=[*self.operations])

    def find(self, *roles: Role) -> dict[Hashable, Tensor]:
        return {k: tensor for k, tensor in self.tensors.items() if tensor.role in roles}

    def update(self, key: Hashable, **changes: Any) -> None:
        self.tensors[key] = replace(self.tensors[key], **changes)

    def sort_operations(self) -> list[Operation]:
        """Return the operations in an order in which they can run."""
        writers = {k: i for i, op in enumerate(self.operations) for k in op.outputs}
        needs = {
            i: [writers[key] for key in op.inputs if key in writers]
            for i, op in enumerate(self.operations)
        }
        order = graphlib.TopologicalSorter(needs).static_order()
        return [self.operations[i] for i in order]


def serialize(main: Graph, constants: frozenset[str]) -> bytes:
    """Write a model, with the inputs in `constants` as parameters."""
    graphs = [main]

    def describe_operand(tensor: Tensor, is_constant: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "name": tensor.name,
            "type": tensor.type,
            "shape": [int(size) for size in tensor.shape],
            "scales": [*tensor.channels.scales] if tensor.channels else [tensor.scale],
            "axis": tensor.channels.channelDim if tensor.channels else None,
            "zero_point": int(tensor.zero_point),
        }
        if tensor.graph:
            fields["graph"] = len(graphs)
            graphs.append(tensor.graph)
        elif is_constant and tensor.has_values:
            fields["data"] = base64.b64encode(tensor.get_stored().tobytes()).decode()
        return fields

    def describe(graph: Graph) -> dict[str, Any]:
        position = {key: i for i, key in enumerate(graph.tensors)}
        inputs = {
            key: position[key]
            for key, tensor in graph.find(Role.INPUT).items()
            if graph is not main or (tensor.has_values and tensor.name not in constants)
        }
        given = graph.find(Role.PARAMETER, Role.INPUT).keys() - inputs.keys()
        return {
            "operands": [
                describe_operand(tensor, key in given)
                for key, tensor in graph.tensors.items()
            ],
            "operations": [
                {
                    "type": op.type,
                    "inputs": [position[key] for key in op.inputs],
                    "outputs": [position[key] for key in op.outputs],
                }
                for op in graph.sort_operations()
            ],
            "inputs": [*inputs.values()],
            "outputs": [
                position[key] for key in graph.find(Role.OUTPUT, Role.IGNORED_OUTPUT)
            ],
        }

    # The list grows as graphs are found to refer to others.
    return json.dumps({"nnapi": [describe(graph) for graph in graphs]}).encode()
