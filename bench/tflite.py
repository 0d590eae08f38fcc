"""Reads and writes .tflite files, the form that most peers can be given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

Array = NDArray[Any]
Op = schema.BuiltinOperator
Activation = schema.ActivationFunctionType

DTYPES: dict[int, np.dtype[Any]] = {
    schema.TensorType.FLOAT32: np.dtype(np.float32),
    schema.TensorType.INT32: np.dtype(np.int32),
    schema.TensorType.INT8: np.dtype(np.int8),
    schema.TensorType.UINT8: np.dtype(np.uint8),
}
TENSOR_TYPES = {dtype: code for code, dtype in DTYPES.items()}


def read(path: Path) -> schema.ModelT:
    """Reads a model, and fixes its open dimensions at their default sizes."""
    model = schema.ModelT.InitFromPackedBuf(bytearray(path.read_bytes()), 0)
    for tensor in model.subgraphs[0].tensors:
        tensor.shapeSignature = None
    return model


def write(model: schema.ModelT, path: Path) -> None:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    path.write_bytes(builder.Output())


@dataclass(frozen=True)
class Quantization:
    scales: Sequence[float]
    zero_point: int = 0
    axis: int = 0


class Builder:
    """Builds a graph, whose tensors are known by their indices."""

    def __init__(self) -> None:
        self._graph = schema.SubGraphT(tensors=[], operators=[])
        self._model = schema.ModelT(
            version=3,
            operatorCodes=[],
            subgraphs=[self._graph],
            buffers=[schema.BufferT()],
        )

    def shape(self, tensor: int) -> list[int]:
        return list(self._graph.tensors[tensor].shape)

    def tensor(
        self,
        shape: Sequence[int],
        dtype: Any = np.float32,
        quantization: Quantization | None = None,
    ) -> int:
        index = len(self._graph.tensors)
        tensor = schema.TensorT(
            shape=list(shape), type=TENSOR_TYPES[np.dtype(dtype)], name=f"t{index}"
        )
        if quantization:
            tensor.quantization = schema.QuantizationParametersT(
                scale=list(quantization.scales),
                zeroPoint=[quantization.zero_point] * len(quantization.scales),
                quantizedDimension=quantization.axis,
            )
        self._graph.tensors.append(tensor)
        return index

    def constant(self, values: Array, quantization: Quantization | None = None) -> int:
        index = self.tensor(values.shape, values.dtype, quantization)
        self._graph.tensors[index].buffer = len(self._model.buffers)
        data = np.frombuffer(values.tobytes(), np.uint8)
        self._model.buffers.append(schema.BufferT(data=data))
        return index

    def operator(
        self, code: int, inputs: Sequence[int], output: int, options: Any = None
    ) -> int:
        """Adds an operator and returns `output`."""
        operator = schema.OperatorT(
            opcodeIndex=len(self._model.operatorCodes),
            inputs=list(inputs),
            outputs=[output],
        )
        if options:
            kind = type(options).__name__.removesuffix("T")
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            operator.builtinOptions = options
        self._model.operatorCodes.append(
            schema.OperatorCodeT(
                deprecatedBuiltinCode=min(code, Op.PLACEHOLDER_FOR_GREATER_OP_CODES),
                builtinCode=code,
            )
        )
        self._graph.operators.append(operator)
        return output

    def finish(self, graph_input: int, graph_output: int) -> schema.ModelT:
        self._graph.inputs = [graph_input]
        self._graph.outputs = [graph_output]
        return self._model
