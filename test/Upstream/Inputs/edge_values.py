"""Checks operators on edge values. The arguments are passed on to tosa-run."""

import itertools
import sys

import numpy as np
from tosa_graph import ELEMENTS, Graph

MODES = ("PROPAGATE", "IGNORE")
MAXIMUM = {"PROPAGATE": np.maximum, "IGNORE": np.fmax}
MINIMUM = {"PROPAGATE": np.minimum, "IGNORE": np.fmin}
INTEGERS = (np.int8, np.int16, np.int32)


def special_floats(dtype):
    most = np.finfo(dtype).max
    return np.array([np.nan, -np.inf, -most, -1, 2, most, np.inf], dtype)


def edge_integers(dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    near = [least, least + 1, least // 2, most // 2, most - 1, most]
    return np.array([*near, *range(-7, 8)], dtype)


def pairs(first, second):
    return (grid.ravel() for grid in np.meshgrid(first, second))


def saturate(values, dtype):
    return np.clip(values, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def extrema(g):
    for dtype, mode in itertools.product((np.float32, np.float16), MODES):
        rows = np.array(list(itertools.product(special_floats(dtype), repeat=3)))
        x, a, b = g.const(rows), g.const(rows[:, 0]), g.const(rows[:, 1])
        for name, function in (("max", MAXIMUM[mode]), ("min", MINIMUM[mode])):
            g.output(f"{name}imum", [a, b], function(a.data, b.data), nan_mode=mode)
            best = function.reduce(rows, axis=1, keepdims=True)
            g.output(f"reduce_{name}", [x], best, axis="1 : i32", nan_mode=mode)

        # The first place of the maximum, or 0 in a row of ignored NaN.
        best = MAXIMUM[mode].reduce(rows, axis=1, keepdims=True)
        places = ((rows == best) | (np.isnan(rows) & np.isnan(best))).argmax(axis=1)
        g.output("argmax", [x], places.astype(np.int32), axis="1 : i32", nan_mode=mode)

        # The rows are channels, and the windows take in padding on either side.
        columns = rows.T
        windows = [columns[0], *MAXIMUM[mode](columns[:-1], columns[1:]), columns[2]]
        g.output(
            "max_pool2d",
            [g.const(columns[None, None])],
            np.array(windows)[None, None],
            kernel="array<i64: 1, 2>",
            stride="array<i64: 1, 1>",
            pad="array<i64: 0, 0, 1, 1>",
            nan_mode=mode,
        )


def clamp(g, x, bounds, mode):
    low, high = bounds
    element = ELEMENTS[x.data.dtype.name]
    expected = MINIMUM[mode](MAXIMUM[mode](x.data, low), high)
    limits = {"min_val": f"{low} : {element}", "max_val": f"{high} : {element}"}
    return g.op("clamp", [x], expected, nan_mode=mode, **limits)


def clamp_chains(g):
    """Ranges that nest, overlap or are disjoint, in either order and mode."""
    x = g.const([*special_floats(np.float32), *range(7)], np.float32)
    clamps = list(itertools.product([(0.0, 6.0), (1.0, 3.0), (4.0, 5.0)], MODES))
    for inner, outer in itertools.product(clamps, repeat=2):
        g.outputs.append(clamp(g, clamp(g, x, *inner), *outer))


def casts(g):
    for dtype in INTEGERS:
        x = g.const(edge_integers(dtype))
        truth = g.output("cast", [x], x.data != 0)
        g.output("cast", [truth], truth.data.astype(dtype))
        for other in INTEGERS:
            if other != dtype:
                g.output("cast", [x], x.data.astype(other))

        ends = [np.iinfo(dtype).min, np.iinfo(dtype).max]
        near = np.add.outer([0, *ends], np.arange(-3, 3, 0.5)).ravel()
        mixed = [*near, 0.49999997, 8388609, 1e30, -1e30, np.inf, -np.inf]
        for source, values in itertools.product(
            (np.float32, np.float16), (mixed, [2.5] * 3)
        ):
            with np.errstate(over="ignore"):
                x = g.const(values, source)
            g.output("cast", [x], saturate(np.rint(x.data.astype(float)), dtype))


def negations(g):
    every = g.const(np.arange(-128, 128), np.int8)
    for first, second in [(0, 0), (-128, 127), (127, -128), (-128, -128), (5, 5)]:
        points = [g.const([point], np.int8) for point in (first, second)]
        x = every
        for _ in range(2):
            expected = saturate(second + first - x.data.astype(int), np.int8)
            x = g.output("negate", [x, *points], expected)


def products(g):
    for dtype in INTEGERS:
        values, least = edge_integers(dtype), np.iinfo(dtype).min
        shifts = (0, 1, 2, 31, 32, 62) if dtype == np.int32 else (0,)
        for shift, (a, b) in itertools.product(
            shifts, [tuple(pairs(values, values)), np.full((2, 3), least // 2, dtype)]
        ):
            exact = (a.astype(int) * b + (1 << shift >> 1)) >> shift
            # Without a shift the product wraps; with one it must fit.
            keep = (exact == exact.astype(np.int32)) | (shift == 0)
            if keep.any():
                operands = [
                    g.const(a[keep]),
                    g.const(b[keep]),
                    g.const([shift], np.int8),
                ]
                g.output("mul", operands, exact[keep].astype(np.int32))


def quotients(g):
    values = edge_integers(np.int32)
    a, b = pairs(values[1:], values[values != 0])
    expected = np.trunc(a.astype(float) / b).astype(np.int32)
    g.output("intdiv", [g.const(a), g.const(b)], expected)


def rounding_shifts(g):
    for dtype in INTEGERS:
        a, b = pairs(edge_integers(dtype), np.arange(np.iinfo(dtype).bits, dtype=dtype))
        half = 1 << b.astype(int) >> 1
        expected = ((a + half) >> b).astype(dtype)
        operands = [g.const(a), g.const(b)]
        g.output("arithmetic_right_shift", operands, expected, round="true")


def rescale(
    g, x, multiplier, shift, dtype, points=(0, 0), mode="SINGLE", unsigned=False
):
    """Each multiplier and shift serves one column of `x`."""
    source = x.dtype
    values = (x.view(f"u{source.itemsize}") if unsigned else x).astype(int) - points[0]
    rounding = 1 << (shift - 1)
    if mode == "DOUBLE":
        rounding = rounding + (shift > 31) * np.where(values < 0, -1, 1) * (1 << 30)
    scaled = (values * multiplier + rounding) >> shift
    operands = [
        g.const(x),
        g.const(multiplier),
        g.const(shift, np.int8),
        g.const(np.array([points[0]]).astype(source)),
        g.const([points[1]], dtype),
    ]
    g.output(
        "rescale",
        operands,
        saturate(scaled + points[1], dtype),
        scale32=str(multiplier.dtype == np.int32).lower(),
        rounding_mode=f"{mode}_ROUND",
        per_channel="true",
        input_unsigned=str(unsigned).lower(),
        output_unsigned="false",
    )


def columns(values, count):
    return np.repeat(values[:, None], count, axis=1)


def rescales(g):
    multiplier, shift = pairs(
        np.array([0, 1 << 30, 3 << 29, (1 << 31) - 1], np.int32), [30, 31, 32, 33, 62]
    )
    near_ties = columns(np.arange(-40, 41, dtype=np.int32), len(shift))
    for mode in ("SINGLE", "DOUBLE"):
        rescale(g, near_ties, multiplier, shift, np.int32, mode=mode)
        rescale(g, near_ties * 7, multiplier, shift, np.int8, (0, -100), mode)
    for dtype, point in [(np.int8, 0), (np.int8, 200), (np.int16, 32768)]:
        x = columns(edge_integers(dtype), len(shift))
        rescale(g, x, multiplier, shift, np.int16, (point, 0), unsigned=True)

    multiplier, shift = pairs(np.array([1, 12345, 32767], np.int16), [32, 40, 62])
    wide = np.array([-(1 << 47), -(1 << 32) - 1, -1, 1 << 31, (1 << 47) - 1])
    rescale(g, columns(wide, len(shift)), multiplier, shift, np.int32)


def tables(g):
    table = np.random.default_rng(0).integers(-16384, 16384, 513)
    x = np.concatenate([np.arange(n, n + 130) for n in (-32768, -65, 32638)])
    index, fraction = np.divmod(x + 32768, 128)
    expected = table[index] * 128 + (table[index + 1] - table[index]) * fraction
    operands = [g.const(x, np.int16), g.const(table, np.int16)]
    g.output("table", operands, expected.astype(np.int32))


for kind in (
    extrema,
    clamp_chains,
    casts,
    negations,
    products,
    quotients,
    rounding_shifts,
    rescales,
    tables,
):
    graph = Graph()
    kind(graph)
    graph.check(*sys.argv[1:])
