"""Compares float convolutions that follow a ReLU with NumPy. Takes tosa-run's flags."""

import sys
from dataclasses import replace

import numpy as np
from convolution import conv2d, convolve, run
from differential import graph

# The input's shape, and the filters. Tiles and chunks divide few of them.
LAYERS = [
    ((1, 1, 1, 256), 130),
    ((2, 5, 7, 64), 96),
    ((1, 11, 13, 70), 100),
    ((1, 2, 67, 128), 64),
]


def after_relu(x, w, bias):
    """`local_bound` keeps Winograd's method out."""
    y = conv2d(x, w, bias)
    bounds = "min_val(0.0 : f32) max_val(0x7F800000 : f32) nan_mode PROPAGATE"
    relu = graph.Node("clamp", "f32", x.shape, y.operands[:1], bounds)
    operands = (relu, *y.operands[1:])
    return replace(y, operands=operands, attributes=f"{y.attributes} local_bound")


@np.errstate(invalid="ignore")
def compare(title, layers, flags):
    results, stage = run([after_relu(*layer) for layer in layers], flags)
    for (x, w, bias), actual in zip(layers, results, strict=True):
        expected = convolve(np.maximum(x, 0), w) + bias
        np.testing.assert_array_equal(actual, expected, f"{title}, {x.shape=}")
    print(title, "are", "skipped" if "math.cttz" in stage else "multiplied")


def main(*flags):
    random = np.random.default_rng(0)

    def draw(*shape):
        """Small whole numbers have the same sum in any order."""
        return random.integers(-4, 5, shape).astype(np.float32)

    layers = [(draw(*x), draw(n, 3, 3, x[3]), draw(n)) for x, n in LAYERS]
    for x, _, _ in layers[1:]:
        x[0, 0, 0, -1], x[-1, -1, -1, 0] = np.nan, np.inf
        x[0, 0, 3], x[0, 1, 4] = 0, 1
    compare("Zeros", layers, flags)

    x, w, bias = layers[1]
    w[5, 1, 1, 7] = np.inf
    compare("Zeros against an infinite weight", [(x, w, bias)], flags)


if __name__ == "__main__":
    main(*sys.argv[1:])
