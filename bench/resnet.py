"""Builds ResNets from timm's trained weights, with batch norm folded in."""

import itertools

import numpy as np

from .tflite import Activation, Array, Builder, Op, schema

BATCH_NORM_EPSILON = 1e-5


class ResNetBuilder(Builder):
    def __init__(self, weights: dict[str, Array]) -> None:
        super().__init__()
        self._weights = weights

    def _window(
        self, x: int, kernel: int, stride: int, filters: int
    ) -> tuple[int, int, int]:
        """Returns the input, padding mode and output of a centred window."""
        _, size, _, channels = self.shape(x)
        y = self.tensor([1, size // stride, size // stride, filters])
        if stride == 1 or kernel == 1:
            return x, schema.Padding.SAME, y
        # With a stride, TFLite's own padding is not centred as PyTorch's is.
        before, after = kernel // 2, kernel // 2 - 1
        pads = np.array([[0, 0], [before, after], [before, after], [0, 0]], np.int32)
        size += before + after
        padded = self.tensor([1, size, size, channels])
        self.operator(Op.PAD, [x, self.constant(pads)], padded)
        return padded, schema.Padding.VALID, y

    def _convolve(
        self, x: int, conv: str, norm: str, stride: int, activation: int
    ) -> int:
        weights = self._weights[f"{conv}.weight"]
        gain, shift, mean, variance = (
            self._weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + BATCH_NORM_EPSILON)
        folded = (weights * scale[:, None, None, None]).transpose(0, 2, 3, 1)
        x, padding, y = self._window(x, weights.shape[-1], stride, len(weights))
        options = schema.Conv2DOptionsT(padding, stride, stride, activation)
        inputs = [x, self.constant(folded), self.constant(shift - mean * scale)]
        return self.operator(Op.CONV_2D, inputs, y, options)

    def _block(self, x: int, name: str, stride: int) -> int:
        depth = 3 if f"{name}.conv3.weight" in self._weights else 2
        y = x
        for i in range(1, depth + 1):
            y = self._convolve(
                y,
                f"{name}.conv{i}",
                f"{name}.bn{i}",
                stride if i == depth - 1 else 1,
                Activation.NONE if i == depth else Activation.RELU,
            )
        if f"{name}.downsample.0.weight" in self._weights:
            conv, norm = f"{name}.downsample.0", f"{name}.downsample.1"
            x = self._convolve(x, conv, norm, stride, Activation.NONE)
        options = schema.AddOptionsT(Activation.RELU)
        return self.operator(Op.ADD, [y, x], self.tensor(self.shape(y)), options)

    def build(self) -> schema.ModelT:
        image = self.tensor([1, 224, 224, 3])
        x = self._convolve(image, "conv1", "bn1", 2, Activation.RELU)
        # After ReLU, padding with zeros changes no maximum.
        x, padding, y = self._window(x, 3, 2, self.shape(x)[-1])
        options = schema.Pool2DOptionsT(padding, 2, 2, 3, 3)
        x = self.operator(Op.MAX_POOL_2D, [x], y, options)

        for stage in range(1, 5):
            for index in itertools.count():
                name = f"layer{stage}.{index}"
                if f"{name}.conv1.weight" not in self._weights:
                    break
                x = self._block(x, name, 2 if stage > 1 and index == 0 else 1)

        _, size, _, channels = self.shape(x)
        options = schema.Pool2DOptionsT(schema.Padding.VALID, 1, 1, size, size)
        x = self.operator(
            Op.AVERAGE_POOL_2D, [x], self.tensor([1, 1, 1, channels]), options
        )
        weights, bias = self._weights["fc.weight"], self._weights["fc.bias"]
        logits = self.operator(
            Op.FULLY_CONNECTED,
            [x, self.constant(weights), self.constant(bias)],
            self.tensor([1, len(bias)]),
            schema.FullyConnectedOptionsT(),
        )
        return self.finish(image, logits)
