"""The ways in which a spec derives more cases from an example.

The class names, and the names in camel case, are those of the spec language.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tosaic.nnapi.graph import Graph, Operation, Role, Tensor

#: The code and the range of each fused activation.
ACTIVATIONS = {
    "none": (0, None, None),
    "relu": (1, 0.0, None),
    "relu1": (2, -1.0, 1.0),
    "relu6": (3, 0.0, 6.0),
}


class Variation:
    """Changes the operands that it is told of. This base class changes none."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name
        self.targets: dict[Hashable, Any] = {}

    def Identify(self, operands: Iterable[Hashable]) -> Variation:
        is_mapping = isinstance(operands, Mapping)
        self.targets = dict(operands) if is_mapping else dict.fromkeys(operands)  # type: ignore[arg-type]
        return self

    def get_name(self) -> str:
        return self.name or ""

    def apply(self, graph: Graph) -> Graph | None:
        """Return a changed copy of `graph`, or None if this does not apply."""
        graph = graph.copy()
        for key, argument in self.find_targets(graph).items():
            graph.tensors[key] = self.change(graph.tensors[key], argument)
        return graph

    def find_targets(self, graph: Graph) -> Mapping[Hashable, Any]:
        return self.targets

    def change(self, tensor: Tensor, argument: Any) -> Tensor:
        return tensor


class RelaxedModeConverter(Variation):
    """Allows f32 to be as inexact as f16."""

    def __init__(self, isRelaxed: bool = True, name: str | None = None) -> None:
        super().__init__(name or ("relaxed" if isRelaxed else "float"))
        self.relaxed = isRelaxed

    def apply(self, graph: Graph) -> Graph:
        return replace(graph, relaxed=self.relaxed)


class DataTypeConverter(Variation):
    """Gives operands other types, or else all floats `targetType`."""

    def __init__(
        self,
        targetType: str | None = None,
        name: str | None = None,
        scale: float = 0,
        zeroPoint: int = 0,
    ) -> None:
        super().__init__(name or targetType)
        target = (targetType or "").upper()
        self.types: dict[str, Any] = {"SUBGRAPH": self}
        if target.startswith("QUANT8"):
            asymmetric = target.replace("QUANT8", "TENSOR_QUANT8_ASYMM")
            self.types["TENSOR_FLOAT32"] = (asymmetric, scale, zeroPoint)
        elif target:
            self.types |= {"TENSOR_FLOAT32": ["TENSOR_" + target], "FLOAT32": [target]}

    def Identify(self, operands: Iterable[Hashable]) -> Variation:
        super().Identify(operands)
        for key, target in self.targets.items():
            self.targets[key] = [target] if isinstance(target, str) else target
        return self

    def get_name(self) -> str:
        types = [t[0] for t in self.targets.values() if not isinstance(t, Variation)]
        return self.name or max(types, key=len).removeprefix("TENSOR_").lower()

    def find_targets(self, graph: Graph) -> Mapping[Hashable, Any]:
        return self.targets or {
            key: self.types[tensor.type]
            for key, tensor in graph.tensors.items()
            if tensor.type in self.types
        }

    def change(self, tensor: Tensor, argument: Any) -> Tensor:
        if tensor.graph:
            return replace(tensor, graph=argument.apply(tensor.graph))
        name, *parameters = argument
        new = Tensor(name, tensor.shape, *parameters)
        new = replace(new, name=tensor.name, role=tensor.role)
        if not tensor.has_values:
            return new
        steps = tensor.get_array().astype(np.float32) - tensor.zero_point
        return replace(new, values=new.quantize(steps * tensor.get_scales()))


def _rearrange(tensor: Tensor, order: list[int], dropped: Iterable[int] = ()) -> Tensor:
    """Permute the axes, then keep only the first index of `dropped` ones."""
    index = tuple(0 if axis in dropped else slice(None) for axis in range(len(order)))
    array = tensor.get_array() if tensor.has_values else np.empty(tensor.shape)
    array = array.transpose(order)[index]
    values = array if tensor.has_values else None
    return replace(tensor, shape=array.shape, values=values)


class DataLayoutConverter(Variation):
    """Transposes images, their shapes and the layout flag."""

    def __init__(self, targetLayout: str = "nchw", name: str | None = None) -> None:
        super().__init__(name or targetLayout)
        self.is_nchw = targetLayout.lower() == "nchw"

    def change(self, tensor: Tensor, argument: Any) -> Tensor:
        order = [0, 3, 1, 2] if self.is_nchw else [0, 2, 3, 1]
        if tensor.type == "BOOL":
            return replace(tensor, values=self.is_nchw)
        if len(tensor.shape) == 1:
            return replace(tensor, values=tensor.get_array()[order])
        return _rearrange(tensor, order)


class ActivationConverter(Variation):
    """Sets the fused activation, and applies it to the expected output."""

    def __init__(self, act: str = "relu", name: str | None = None) -> None:
        super().__init__(name or act)
        self.code, *self.bounds = ACTIVATIONS[act.lower()]

    def change(self, tensor: Tensor, argument: Any) -> Tensor:
        if tensor.type == "INT32":
            return replace(tensor, values=self.code)
        values = tensor.get_array()
        for bound, limit in zip(self.bounds, (np.maximum, np.minimum), strict=True):
            if bound is not None:
                values = limit(values, tensor.quantize(bound))
        return replace(tensor, values=values)


class AxisConverter(Variation):
    """Moves the axis that an operation works along, then drops other axes."""

    def __init__(
        self,
        origin: int,
        target: int,
        dim: int,
        drop: Any = (),
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.origin = origin % dim
        self.target = target
        self.rank = dim
        self.dropped = [axis % dim for axis in np.ravel(drop)]

    def get_axis(self) -> int:
        """Return the axis after the move, from the end if `target` is."""
        position = self.target % self.rank
        axis = position - sum(other < position for other in self.dropped)
        return axis if self.target >= 0 else axis - self.rank + len(self.dropped)

    def get_name(self) -> str:
        return self.name or f"dim{self.rank - len(self.dropped)}_axis{self.get_axis()}"

    def change(self, tensor: Tensor, argument: Any) -> Tensor:
        if tensor.type == "INT32":
            return replace(tensor, values=self.get_axis())
        order = [axis for axis in range(self.rank) if axis != self.origin]
        order.insert(self.target % self.rank, self.origin)
        return _rearrange(tensor, order, self.dropped)


class AllTensorsAsInputsConverter(Variation):
    """Turns the constant tensors of a single operation into inputs."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name or "all_tensors_as_inputs")

    def apply(self, graph: Graph) -> Graph | None:
        changed = graph.copy()
        for key, tensor in graph.find(Role.PARAMETER).items():
            if tensor.type.startswith("TENSOR_") and tensor.has_values:
                changed.update(key, role=Role.INPUT)
        is_new = len(changed.find(Role.INPUT)) > len(graph.find(Role.INPUT))
        return changed if is_new and len(graph.operations) == 1 else None


class _InternalOperands(Variation):
    """Puts an addition of zero between a single operation and the boundary."""

    role: Role

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name or f"all_{self.role.name.lower()}s_as_internal")

    def apply(self, graph: Graph) -> Graph | None:
        changed = graph.copy()
        for key, tensor in graph.find(self.role).items():
            can_add = tensor.type.startswith(("TENSOR_FLOAT", "TENSOR_QUANT8_ASYMM"))
            if not (can_add and tensor.has_values and len(tensor.shape) <= 4):
                continue
            outer, zero, none = object(), object(), object()
            changed.update(key, role=Role.INTERNAL)
            changed.tensors |= {
                outer: tensor,
                zero: replace(
                    tensor, shape=[1], role=Role.PARAMETER, values=tensor.zero_point
                ),
                none: Tensor("INT32", [], role=Role.PARAMETER, values=0),
            }
            source, target = (outer, key) if self.role is Role.INPUT else (key, outer)
            changed.operations.append(Operation("ADD", [source, zero, none], [target]))
        return changed if len(graph.operations) == 1 < len(changed.operations) else None


class AllInputsAsInternalCoverter(_InternalOperands):
    """Spelled as the spec language spells it."""

    role = Role.INPUT


class AllOutputsAsInternalCoverter(_InternalOperands):
    """Spelled as the spec language spells it."""

    role = Role.OUTPUT


def make_variation(given: Any) -> Variation:
    """Read a variation: itself, its name, or its name and its operands."""
    if isinstance(given, Variation):
        return given
    name, *operands = [given] if isinstance(given, str) else given
    name = name.lower()
    variation: Variation
    if name == "relaxed":
        variation = RelaxedModeConverter()
    elif name in ("nchw", "nhwc"):
        variation = DataLayoutConverter(name)
    elif name in ACTIVATIONS:
        variation = ActivationConverter(name)
    elif name in ("float16", "int32"):
        variation = DataTypeConverter(name)
    else:
        raise ValueError(f"there is no variation {name!r}")
    return variation.Identify(operands[0]) if operands else variation
