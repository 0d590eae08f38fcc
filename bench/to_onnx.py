"""Rewrites a .tflite convolutional network as ONNX, for ONNX Runtime.

The result is what its own quantiser writes: images in NCHW, and float operators
between QuantizeLinear and DequantizeLinear, which it fuses into int8 kernels.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .tflite import DTYPES, Activation, Array, Op, schema

TO_NCHW = [0, 3, 1, 2]
TO_NHWC = [0, 2, 3, 1]


class UnsupportedOperatorError(Exception):
    pass


class Converter:
    def __init__(self, model: schema.ModelT, activation_type: type[np.integer]) -> None:
        self._model = model
        self._graph = model.subgraphs[0]
        self._activation_type = activation_type
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._values: dict[int, str] = {}

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def _constant(self, values: Any, dtype: Any = None) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def _shape(self, index: int) -> list[int]:
        return [int(size) for size in self._graph.tensors[index].shape]

    def _dtype(self, index: int) -> np.dtype:
        return DTYPES[self._graph.tensors[index].type]

    def _data(self, index: int) -> Array:
        data = self._model.buffers[self._graph.tensors[index].buffer].data
        return np.frombuffer(data, self._dtype(index)).reshape(self._shape(index))

    def _parameters(self, index: int, dtype: Any) -> tuple[str, str]:
        """Returns a tensor's scale, and its zero point if it were of `dtype`."""
        quantization = self._graph.tensors[index].quantization
        shift = np.iinfo(dtype).min - np.iinfo(self._dtype(index)).min
        return (
            self._constant(np.squeeze(quantization.scale), np.float32),
            self._constant(np.squeeze(quantization.zeroPoint) + shift, dtype),
        )

    def _weights(self, index: int, order: list[int] | None = None) -> str:
        values = self._constant(
            self._data(index).transpose(order or range(len(self._shape(index))))
        )
        if self._dtype(index) == np.float32:
            return values
        parameters = self._parameters(index, self._dtype(index))
        return self._node("DequantizeLinear", values, *parameters, axis=0)

    def _operands(self, inputs: list[int], order: list[int] | None) -> list[str]:
        """Returns the weights, and the bias if there is one."""
        bias = [self._weights(index) for index in inputs[2:] if index >= 0]
        return [self._weights(inputs[1], order), *bias]

    def _round(self, value: str, index: int) -> str:
        """Rounds `value` to the steps of the tensor `index`, if it has any."""
        if self._dtype(index) == np.float32:
            return value
        parameters = self._parameters(index, self._activation_type)
        value = self._node("QuantizeLinear", value, *parameters)
        return self._node("DequantizeLinear", value, *parameters)

    def _transpose(self, value: str, index: int, order: list[int]) -> str:
        if len(self._shape(index)) != len(order):
            return value
        return self._round(self._node("Transpose", value, perm=order), index)

    def _reshape(self, index: int, shape: list[int]) -> str:
        value = self._transpose(self._values[index], index, TO_NHWC)
        value = self._node("Reshape", value, self._constant(shape, np.int64))
        return self._round(value, index)

    def _window(self, options: Any, source: int, kernel: list[int]) -> dict[str, Any]:
        strides = [options.strideH, options.strideW]
        totals = [0, 0]
        if options.padding == schema.Padding.SAME:
            totals = [
                max(taps - (size % stride or stride), 0)
                for size, taps, stride in zip(
                    self._shape(source)[1:3], kernel, strides, strict=True
                )
            ]
        pads = [total // 2 for total in totals] + [-(-total // 2) for total in totals]
        return {"kernel_shape": kernel, "strides": strides, "pads": pads}

    def _compute(self, code: int, inputs: list[int], output: int, options: Any) -> str:
        x = self._values[inputs[0]]
        match code:
            case Op.CONV_2D | Op.DEPTHWISE_CONV_2D:
                depthwise = code == Op.DEPTHWISE_CONV_2D
                return self._node(
                    "Conv",
                    x,
                    *self._operands(inputs, [3, 0, 1, 2] if depthwise else TO_NCHW),
                    group=self._shape(inputs[0])[3] if depthwise else 1,
                    **self._window(options, inputs[0], self._shape(inputs[1])[1:3]),
                )
            case Op.AVERAGE_POOL_2D | Op.MAX_POOL_2D:
                kind = "MaxPool" if code == Op.MAX_POOL_2D else "AveragePool"
                kernel = [options.filterHeight, options.filterWidth]
                return self._node(kind, x, **self._window(options, inputs[0], kernel))
            case Op.FULLY_CONNECTED:
                x = self._reshape(inputs[0], [-1, self._shape(inputs[1])[1]])
                return self._node("Gemm", x, *self._operands(inputs, None), transB=1)
            case Op.ADD:
                return self._node("Add", x, self._values[inputs[1]])
            case Op.PAD:
                pads = self._data(inputs[1])[TO_NCHW].T.ravel()
                return self._node("Pad", x, self._constant(pads, np.int64))
            case Op.RESHAPE:
                x = self._reshape(inputs[0], self._shape(output))
                return self._transpose(x, output, TO_NCHW)
            case Op.MEAN if list(self._data(inputs[1])) == [1, 2]:
                x = self._round(self._node("GlobalAveragePool", x), output)
                return x if options.keepDims else self._node("Flatten", x)
            case Op.SOFTMAX:
                return self._node("Softmax", x)
            case Op.QUANTIZE | Op.DEQUANTIZE:
                return x
        raise UnsupportedOperatorError(f"no ONNX form for TFLite operator {code}")

    def _activate(self, value: str, options: Any) -> str:
        match getattr(options, "fusedActivationFunction", Activation.NONE):
            case Activation.NONE:
                return value
            case Activation.RELU:
                return self._node("Relu", value)
            case Activation.RELU6:
                bounds = (self._constant(bound, np.float32) for bound in (0, 6))
                return self._node("Clip", value, *bounds)
        raise UnsupportedOperatorError("no ONNX form for a fused activation")

    def _describe(self, name: str, index: int) -> onnx.ValueInfoProto:
        element = helper.np_dtype_to_tensor_dtype(self._dtype(index))
        return helper.make_tensor_value_info(name, element, self._shape(index))

    def _cross_boundary(self, kind: str, value: str, index: int) -> str:
        dtype = self._dtype(index)
        if dtype == np.float32:
            return value
        return self._node(kind, value, *self._parameters(index, dtype))

    def convert(self) -> onnx.ModelProto:
        inputs = [
            self._describe(f"input{index}", index) for index in self._graph.inputs
        ]
        for info, index in zip(inputs, self._graph.inputs, strict=True):
            value = self._cross_boundary("DequantizeLinear", info.name, index)
            self._values[index] = self._transpose(
                self._round(value, index), index, TO_NCHW
            )
        for operator in self._graph.operators:
            kind = self._model.operatorCodes[operator.opcodeIndex]
            code = max(kind.builtinCode, kind.deprecatedBuiltinCode)
            output, options = operator.outputs[0], operator.builtinOptions
            value = self._compute(code, list(operator.inputs), output, options)
            self._values[output] = self._round(self._activate(value, options), output)
        outputs = []
        for index in self._graph.outputs:
            value = self._transpose(self._values[index], index, TO_NHWC)
            value = self._cross_boundary("QuantizeLinear", value, index)
            outputs.append(self._describe(value, index))
        graph = helper.make_graph(
            self._nodes, "model", inputs, outputs, self._constants
        )
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
        )
