"""Compares convolutions of few filters with NumPy. Takes tosa-run's flags."""

import re
import sys

import numpy as np
from convolution import conv2d, convolve, run

# Channels and filters. The runs of some do not divide into groups.
LAYERS = [(32, 1), (16, 2), (48, 3), (23, 1), (27, 2), (43, 4), (16, 7)]


def main(*flags):
    random = np.random.default_rng(0)
    layers = [
        (
            random.integers(-128, 128, (2, 3, 7, channels)).astype(element),
            random.integers(-128, 128, (filters, 3, 3, channels)).astype(element),
            random.integers(-(2**20), 2**20, filters),
            *(random.integers(-128, 128, 2) if element is np.int8 else (0, 0)),
        )
        for element in (np.int8, np.float32)
        for channels, filters in LAYERS
    ]
    # Floats hold these sums exactly, and an infinity must not become a NaN.
    for x, w, *_ in layers[len(LAYERS) :]:
        x[0, 1, 3], w[:] = np.inf, abs(w) + 1

    # Checked graphs do without Winograd.
    results, stage = run([conv2d(*layer) for layer in layers], [*flags, "--checked"])
    for (x, w, bias, input_zp, weight_zp), actual in zip(layers, results, strict=True):
        exact = convolve(x.astype(float) - input_zp, w.astype(float) - weight_zp) + bias
        np.testing.assert_array_equal(actual, exact, f"{x.shape=}, {w.shape=}")
    groups = re.findall(r"call @contraction_.*memref<1x3x\d+x\d+x(\d+)xf32>", stage)
    print(sum(group != "1" for group in groups), "float layers are spread")


if __name__ == "__main__":
    main(*sys.argv[1:])
