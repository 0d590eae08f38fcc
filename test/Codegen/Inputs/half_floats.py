"""Compares convolutions of f16 and bf16 with NumPy. Takes tosa-run's flags."""

import sys

import numpy as np
from convolution import convolve, run
from differential import graph

# The input's shape, and the filters. With one pixel, weights keep their type.
LAYERS = [((2, 5, 7, 8), 19), ((1, 1, 1, 12), 40), ((1, 4, 3, 5), 3), ((1, 3, 3, 4), 2)]


def cast(node, element):
    return graph.Node("cast", element, node.shape, (node,))


def conv2d(x, w, element, sums):
    zero = cast(graph.leaf("const", "f32", [0]), element)
    operands = (
        cast(graph.leaf("input", "f32", x), element),
        cast(graph.leaf("const", "f32", w), element),
        *[zero] * 3,
    )
    how = f"pad [1, 1, 1, 1] stride [1, 1] dilation [1, 1] acc_type {sums} local_bound"
    y = graph.Node("conv2d", element, (*x.shape[:3], len(w)), operands, how)
    return cast(y, "f32")


def main(*flags):
    random = np.random.default_rng(0)
    layers = []
    for shape, filters in LAYERS:
        # Every type holds these sums exactly, and an infinity must not become a NaN.
        x = random.integers(-1, 2, shape).astype(np.float32)
        x[0, 0, -1, -1] = np.inf if x.size > shape[3] else 1
        layers.append((x, random.choice([-2, -1, 1, 2], (filters, 3, 3, shape[3]))))

    for types in (("f16", "f16"), ("f16", "f32"), ("bf16", "f32")):
        results, stage = run([conv2d(x, w, *types) for x, w in layers], flags)
        for (x, w), actual in zip(layers, results, strict=True):
            np.testing.assert_array_equal(actual, convolve(x, w), f"{x.shape=} {types}")
        dots = [line for line in stage.splitlines() if "tosaic_cpu.dot" in line]
        factors = sorted({line.split(">")[0].split("x")[-1] for line in dots})
        print("{} with sums of {} multiplies".format(*types), *factors)


if __name__ == "__main__":
    main(*sys.argv[1:])
