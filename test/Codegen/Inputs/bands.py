"""Compares int8 layers that suit AMX with NumPy. Takes tosa-run's flags."""

import sys

import numpy as np
from convolution import conv2d, convolve, emit, run

# An image, its channels and its filters. Bands hold part of a row or several rows, in
# one to three registers of weights, with every kind of remainder.
LAYERS = [
    ((7, 7), 128, 70),
    ((5, 150), 64, 32),
    ((13, 14), 20, 40),
    ((30, 17), 44, 13),
    ((1, 15), 256, 48),
    ((31, 1), 192, 100),
    ((33, 35), 64, 5),
]


def main(*flags):
    random = np.random.default_rng(0)
    layers = [
        (
            random.integers(-128, 128, (2, *image, channels)).astype(np.int8),
            random.integers(-128, 128, (filters, 3, 3, channels)).astype(np.int8),
            random.integers(-(2**20), 2**20, filters),
            *random.integers(-128, 128, 2),
        )
        for image, channels, filters in LAYERS
    ]
    nodes = [conv2d(*layer) for layer in layers]
    for (x, w, bias, input_zp, weight_zp), actual in zip(
        layers, run(nodes, flags)[0], strict=True
    ):
        exact = convolve(x.astype(int) - input_zp, w.astype(int) - weight_zp) + bias
        np.testing.assert_array_equal(actual, exact, f"{x.shape=}, {w.shape=}")

    stage = emit(nodes, ["--target=x86_64", "--cpu=sapphirerapids"])
    kernels = stage.split("func.func")
    print(sum("amx.tile_muli" in kernel for kernel in kernels), "layers suit AMX")


if __name__ == "__main__":
    main(*sys.argv[1:])
