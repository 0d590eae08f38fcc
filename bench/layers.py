"""Single layers at the shapes of ResNet and MobileNetV2, with random weights."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .tflite import Activation, Builder, Op, Quantization, schema


@dataclass(frozen=True)
class Layer:
    kind: Literal["conv3x3", "conv1x1", "depthwise3x3", "matmul"]
    size: int
    """The input's height and width, or a matrix's rows."""
    channels: int
    filters: int
    stride: int = 1

    @property
    def name(self) -> str:
        stride = f"_s{self.stride}" if self.stride > 1 else ""
        return f"{self.kind}_{self.size}x{self.channels}x{self.filters}{stride}"


LAYERS = [
    Layer("conv3x3", 56, 64, 64),
    Layer("conv3x3", 56, 64, 128, stride=2),
    Layer("conv3x3", 28, 128, 128),
    Layer("conv3x3", 14, 256, 256),
    Layer("conv3x3", 7, 512, 512),
    Layer("conv1x1", 112, 16, 96),
    Layer("conv1x1", 56, 144, 24),
    Layer("conv1x1", 14, 64, 384),
    Layer("conv1x1", 14, 1024, 256),
    Layer("conv1x1", 7, 960, 160),
    Layer("depthwise3x3", 112, 32, 32),
    Layer("depthwise3x3", 112, 96, 96, stride=2),
    Layer("depthwise3x3", 56, 144, 144),
    Layer("depthwise3x3", 14, 384, 384),
    Layer("depthwise3x3", 7, 960, 960),
    Layer("matmul", 1, 512, 1000),
    Layer("matmul", 1, 1280, 1000),
    Layer("matmul", 49, 320, 1280),
    Layer("matmul", 196, 256, 1024),
]

INPUT_SCALE = 1 / 128


class LayerBuilder(Builder):
    """Makes the tensors of one layer, in f32 or int8."""

    def __init__(self, quantized: bool) -> None:
        super().__init__()
        self._quantized = quantized
        self._random = np.random.default_rng(0)

    def activation(self, shape: list[int], scale: float, zero_point: int) -> int:
        if not self._quantized:
            return self.tensor(shape)
        return self.tensor(shape, np.int8, Quantization([scale], zero_point))

    def scales(self, depth: int, count: int) -> list[float]:
        """Returns weight scales that keep sums of `depth` products near 1."""
        return list(self._random.uniform(0.5, 1, count) / 40 / math.sqrt(depth))

    def integers(self, shape: list[int]) -> np.ndarray:
        return self._random.integers(-127, 128, shape, dtype=np.int8)

    def weights(self, values: np.ndarray, scales: list[float], axis: int) -> int:
        if self._quantized:
            return self.constant(values, Quantization(scales, axis=axis))
        return self.constant((values * scales[0]).astype(np.float32))

    def bias(self, weight_scales: list[float]) -> int:
        values = self.integers([len(weight_scales)])
        if not self._quantized:
            return self.constant(values.astype(np.float32) / 128)
        scales = [INPUT_SCALE * scale for scale in weight_scales]
        return self.constant(values.astype(np.int32), Quantization(scales))


def build_convolution(layer: Layer, quantized: bool) -> schema.ModelT:
    """Builds a convolution with its bias and ReLU6."""
    b = LayerBuilder(quantized)
    x = b.activation([1, layer.size, layer.size, layer.channels], INPUT_SCALE, 3)
    size = layer.size // layer.stride
    y = b.activation([1, size, size, layer.filters], 6 / 255, -128)
    kernel = 1 if layer.kind == "conv1x1" else 3
    if layer.kind == "depthwise3x3":
        code, options = Op.DEPTHWISE_CONV_2D, schema.DepthwiseConv2DOptionsT()
        options.depthMultiplier = 1
        shape, axis = [1, kernel, kernel, layer.filters], 3
    else:
        code, options = Op.CONV_2D, schema.Conv2DOptionsT()
        shape, axis = [layer.filters, kernel, kernel, layer.channels], 0
    options.strideH = options.strideW = layer.stride
    options.fusedActivationFunction = Activation.RELU6
    scales = b.scales(math.prod(shape) // layer.filters, layer.filters)
    weights = b.weights(b.integers(shape), scales, axis)
    return b.finish(x, b.operator(code, [x, weights, b.bias(scales)], y, options))


def build_product(layer: Layer, quantized: bool, dense: bool) -> schema.ModelT:
    """Builds a product with a constant matrix.

    As a dense layer it takes XNNPACK's best path. Otherwise the same numbers are
    a batched product, which is what converts to TOSA's MATMUL.
    """
    b = LayerBuilder(quantized)
    x = b.activation([1, layer.size, layer.channels], INPUT_SCALE, 3)
    y = b.activation([1, layer.size, layer.filters], 8 / 255, 0)
    scales = b.scales(layer.channels, 1)
    values = b.integers([layer.filters, layer.channels])
    if dense:
        inputs = [x, b.weights(values, scales, 0), -1]
        options = schema.FullyConnectedOptionsT(keepNumDims=True)
        return b.finish(x, b.operator(Op.FULLY_CONNECTED, inputs, y, options))
    inputs = [x, b.weights(values.T[None], scales, 0)]
    options = schema.BatchMatMulOptionsT()
    return b.finish(x, b.operator(Op.BATCH_MATMUL, inputs, y, options))


def build_trivial() -> schema.ModelT:
    """Builds a graph with next to no work, to measure the cost of a call."""
    b = Builder()
    x = b.tensor([1, 1])
    return b.finish(
        x, b.operator(Op.ADD, [x, x], b.tensor([1, 1]), schema.AddOptionsT())
    )
