"""Compares Winograd in int8 with NumPy at extreme values. Takes tosa-run's flags."""

import sys

import numpy as np
from convolution import conv2d, convolve, get_tile_sizes, run

random = np.random.default_rng(0)


def make_extremes(shape):
    """-128 and 127 only. The first entries of axis 0 hold the worst patterns."""
    values = random.choice([-128, 127], shape)
    values[0], values[1] = -128, 127
    # These signs make the transform of an input largest, each in another channel.
    y, x, channel = np.indices(shape[1:])
    values[2] = np.where((y + channel) & 2 == (x + channel // 4) & 2, -128, 127)
    return values.astype(np.int8)


def make_layer(image, channels, filters, input_zp, weight_zp):
    x = make_extremes((4, *image, channels))
    w = make_extremes((filters, 3, 3, channels))
    return x, w, random.integers(-(2**20), 2**20, filters), input_zp, weight_zp


SUITES = {
    # No size is a multiple of a tile's or a register's.
    "limits": lambda: [
        make_layer((15, 23), 37, 35, 127, 0),
        # Sums, and then weights, as large as 4x4 tiles allow, and one larger.
        make_layer((11, 15), 227, 35, -128, 0),
        make_layer((11, 15), 228, 35, -128, 0),
        make_layer((15, 23), 37, 35, -128, 99),
        make_layer((15, 23), 37, 35, 127, -128),
    ],
    # With few tiles, threads take equal shares of the blocks of channels.
    "shares": lambda: [
        make_layer((8, 8), 64, filters, 5, 0) for filters in (32, 48, 64, 96)
    ],
    "zero-points": lambda: [
        make_layer((7, 7), 32, 16, zp, weight_zp)
        for zp, weight_zp in zip(
            range(-128, 128), random.permutation(256) - 128, strict=True
        )
    ],
}


def main(suite, *flags):
    layers = SUITES[suite]()
    results, stage = run([conv2d(*layer) for layer in layers], flags)
    for (x, w, bias, input_zp, weight_zp), actual in zip(layers, results, strict=True):
        exact = convolve(x.astype(int) - input_zp, w.astype(int) - weight_zp) + bias
        np.testing.assert_array_equal(actual, exact, f"{input_zp=}, {weight_zp=}")
    tile_sizes = get_tile_sizes(stage)
    print(f"{len(tile_sizes)} of {len(layers)} layers use tiles:", *tile_sizes)
    print(stage.count("scf.parallel"), "kernels are parallel")


if __name__ == "__main__":
    main(*sys.argv[1:])
