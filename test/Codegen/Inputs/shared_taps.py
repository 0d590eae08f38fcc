"""Compares convolutions whose windows overlap with NumPy. Takes tosa-run's flags."""

import sys

import numpy as np
from convolution import conv2d, convolve, emit, run

# The window's width, the stride and the channels. The taps of the last three are
# too many, or do not fill whole loads, or do not overlap.
LAYERS = [(3, 1, 16), (3, 1, 80), (3, 2, 48), (2, 1, 32), (5, 2, 16), (7, 3, 16)]
LAYERS += [(4, 2, 8), (9, 1, 16), (3, 1, 21), (3, 3, 16)]


def make_layer(random, element, width, stride, channels, weight_zp=0):
    shape = (1, 2 * stride + 1, 12 * stride + width - 2, channels)
    return (
        random.integers(-128, 128, shape).astype(element),
        random.integers(-16, 16, (11, 3, width, channels)).astype(element),
        random.integers(-(2**20), 2**20, 11),
        random.integers(-128, 128) if element is np.int8 else 0,
        weight_zp,
        stride,
    )


def main(*flags):
    # Compact graphs do without Winograd.
    flags = [*flags, "--lowering=compact"]
    random = np.random.default_rng(0)
    layers = [
        make_layer(random, element, *layer, weight_zp)
        for element, weight_zp in ((np.int8, 0), (np.int8, -120), (np.float32, 0))
        for layer in LAYERS
    ]
    results, _ = run([conv2d(*layer) for layer in layers], flags)
    for layer, actual in zip(layers, results, strict=True):
        x, w, bias, input_zp, weight_zp, stride = layer
        sums = convolve(x.astype(float) - input_zp, w.astype(float) - weight_zp, stride)
        np.testing.assert_array_equal(actual, sums + bias, f"{x.shape=}, {w.shape=}")

    stage = emit([conv2d(*layers[1])], flags)
    print(stage.count("tosaic_cpu.dot") // stage.count("vector.load"), "dots a load")


if __name__ == "__main__":
    main(*sys.argv[1:])
