"""An ONNX backend, which ONNX's own test runner can drive.

A model is compiled when it is first run with each set of input shapes. An input
that decides a shape or an attribute, such as Reshape's `shape`, is compiled in
as a constant, so a new value of it compiles the model again.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

import tosaic
from tosaic._specialize import compile_specialized

Arrays = Mapping[str, np.ndarray]


class Representation(base.BackendRep):
    """A model that is ready to run."""

    def __init__(self, model: onnx.ModelProto, options: Mapping[str, Any]) -> None:
        self._model = model
        self._options = options
        weights = {tensor.name for tensor in model.graph.initializer}
        self._inputs = [i.name for i in model.graph.input if i.name not in weights]
        self._outputs = [output.name for output in model.graph.output]
        self._constants: frozenset[str] = frozenset()
        self._compiled: dict[object, tosaic.Model] = {}

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Run on one array, a sequence of arrays, or a mapping from names."""
        arrays = self._name(inputs)
        # TOSA has no empty tensors, so they cannot be inputs.
        empty = frozenset(name for name in arrays if arrays[name].size == 0)
        model = self._compiled.get(self._key(arrays))
        if model is None:
            model, self._constants = compile_specialized(
                lambda names: self._compile(arrays, names | empty), self._constants
            )
            self._compiled[self._key(arrays)] = model
        results = model.run({i.name: arrays[i.name] for i in model.inputs})
        outputs = base.namedtupledict("Outputs", self._outputs)
        return outputs(*(results[name] for name in self._outputs))

    def _name(self, inputs: Any) -> Arrays:
        if isinstance(inputs, np.ndarray | np.generic):
            inputs = [inputs]
        if not isinstance(inputs, Mapping) and len(inputs) == len(self._inputs):
            inputs = dict(zip(self._inputs, inputs, strict=True))
        if not isinstance(inputs, Mapping) or set(inputs) != set(self._inputs):
            raise ValueError(f"the model takes the inputs {self._inputs}")
        for info in self._model.graph.input:
            if not info.type.HasField("tensor_type"):
                raise tosaic.Error(f"input '{info.name}': only tensors are supported")
        return {name: np.asarray(inputs[name]) for name in self._inputs}

    def _key(self, arrays: Arrays) -> object:
        return tuple(
            (array.shape, array.tobytes() if name in self._constants else None)
            for name, array in arrays.items()
        )

    def _compile(self, arrays: Arrays, constants: frozenset[str]) -> tosaic.Model:
        # Messages that are written one after the other are read as their union.
        extra = onnx.ModelProto()
        extra.graph.initializer.extend(
            onnx.numpy_helper.from_array(arrays[name], name)
            for name in sorted(constants)
        )
        return tosaic.compile(
            self._model.SerializeToString() + extra.SerializeToString(),
            input_shapes={n: a.shape for n, a in arrays.items() if n not in constants},
            **self._options,
        )


class Backend(base.Backend):
    """Runs ONNX models on the CPU."""

    @classmethod
    def prepare(
        cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any
    ) -> Representation:
        """Check `model`. Keyword arguments are options of `tosaic.compile`."""
        if not cls.supports_device(device):
            raise ValueError(f"the device is {device!r}, must be 'CPU'")
        super().prepare(model, device)
        # The test runner passes its tolerances along with the options.
        options = {k: v for k, v in kwargs.items() if k not in ("rtol", "atol")}
        return Representation(model, options)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype, tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Run one node on a sequence of arrays, in the opset `opset_version`."""
        helper = onnx.helper
        version = kwargs.pop("opset_version", onnx.defs.onnx_opset_version())
        names = filter(None, node.input)
        arrays = dict(zip(names, map(np.asarray, inputs), strict=True))
        graph = helper.make_graph(
            [node],
            node.op_type,
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
                )
                for name, array in arrays.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in node.output if name],
        )
        opsets = [helper.make_opsetid("", version)]
        model = helper.make_model(graph, opset_imports=opsets)
        return Representation(model, kwargs).run(arrays)

    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Whether `device` is the CPU."""
        return device.partition(":")[0] == "CPU"


prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
