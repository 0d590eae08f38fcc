"""Writes test cases whose data breaks every REQUIRE that guards an address.

The expected results are those that docs/numerics.md gives for unchecked code.
Each wild operand is an input in one case and a constant in the other, where LLVM
sees it and would make the most of any poison.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from differential import graph

RANDOM = np.random.default_rng(0)
LEAST = -(2**31)
# Leaves a remainder at every vector width.
LENGTH = 37


def apply(op, operands, values, attributes="", element=None):
    element = element or operands[0].element
    result = graph.leaf(op, element, values)
    return replace(result, operands=tuple(operands), attributes=attributes)


def noise(kind, element, shape):
    info = np.iinfo(graph.DTYPES[element])
    values = RANDOM.integers(info.min, info.max, shape, endpoint=True)
    return graph.leaf(kind, element, values)


def wild(kind, element, edges, shape=(1, LENGTH)):
    """Noise that starts with `edges` and the ends of the type."""
    x = noise(kind, element, shape)
    info = np.iinfo(x.data.dtype)
    edges = [*edges, info.min, info.max]
    x.data.flat[: len(edges)] = edges
    return x


def nearest_rows(indices, values):
    return indices.data.clip(0, values.shape[1] - 1)


def gather(values, indices):
    rows = nearest_rows(indices, values)[..., None]
    return apply("gather", [values, indices], np.take_along_axis(values.data, rows, 1))


def scatter(values, indices):
    updates = noise("input", values.element, (*indices.shape, values.shape[2]))
    result = values.data.copy()
    for (n, w), row in np.ndenumerate(nearest_rows(indices, values)):
        result[n, row] = updates.data[n, w]
    return apply("scatter", [values, indices, updates], result)


def as_index(x):
    """Uses a value that may be anything to choose among equal rows."""
    if x.element != "i32":
        x = apply("cast", [x], x.data, element="i32")
    return gather(graph.leaf("input", "i8", np.full((1, 5, 1), 7)), x)


def indexing(kind):
    for element, batch, channels in [("i8", 1, 1), ("i16", 2, 3), ("i32", 1, 19)]:
        shape = (batch, 64, channels)
        indices = wild(kind, "i32", [-1, 63, 64, 2**16, 2**30], (batch, LENGTH))
        given = noise("input", element, shape)
        # Rows of an input, of weights and of the arena.
        yield gather(given, indices)
        yield gather(noise("const", element, (batch, 192, channels)), indices)
        yield gather(apply("bitwise_not", [given], ~given.data), indices)
        yield scatter(given, indices)
    for index in (-1, 64, LEAST):
        yield gather(given, graph.leaf(kind, "i32", [[index]]))
        yield scatter(given, graph.leaf(kind, "i32", [[index]]))


def tables(kind):
    x, table = wild("input", "i8", []), noise(kind, "i8", 256)
    yield apply("table", [x, table], table.data[x.data.astype(int) + 128])

    # Many of its steps overflow 16 bits.
    x, table = wild("input", "i16", [32640, -1]), noise(kind, "i16", 513)
    entry, fraction = np.divmod(x.data.astype(int) + 32768, 128)
    low, high = (table.data[entry + i].astype(int) for i in (0, 1))
    yield apply("table", [x, table], low * 128 + (high - low) * fraction, element="i32")


def divisions(kind):
    x = wild("input", "i32", [LEAST, LEAST, 0, 5])
    divisors = [graph.leaf(kind, "i32", [[y]]) for y in (0, -1, LEAST)]
    for y in [*divisors, wild(kind, "i32", [-1, 0, 0, 0, -1])]:
        quotient = np.trunc(x.data / np.where(y.data == 0, 1, y.data))
        quotient = np.where(quotient == -LEAST, x.data, quotient)
        yield (result := apply("intdiv", [x, y], quotient))
    yield gather(noise("input", "i8", (1, 9, 1)), result)


def shifts(kind):
    for width in (8, 16, 32):
        element = f"i{width}"
        x = noise("input", element, (1, LENGTH))
        bits = x.data.astype(int) % 2**width
        edges = [0, width - 1, width, width + 1, 64, -1, -width]
        for y in (wild(kind, element, edges), graph.leaf(kind, element, [[width]])):
            amount = np.where((y.data >= 0) & (y.data < width), y.data, width)
            yield apply("logical_left_shift", [x, y], bits << amount)
            yield apply("logical_right_shift", [x, y], bits >> amount)
            for rounding in ("", "round"):
                yield as_index(apply("arithmetic_right_shift", [x, y], bits, rounding))


def scales(kind):
    x = wild("input", "i32", [])
    for shift in (-1, 64):
        yield as_index(apply("mul", [x, x, graph.leaf(kind, "i8", [shift])], x.data))
    zero = graph.leaf("const", "i32", [0])
    amounts = wild(kind, "i8", [-1, 0, 1, 63, 64], LENGTH)
    for element, mode in [
        ("i32", "scale32 rounding_mode DOUBLE_ROUND"),
        ("i16", "rounding_mode SINGLE_ROUND"),
    ]:
        operands = [x, wild(kind, element, [], LENGTH), amounts, zero, zero]
        yield as_index(apply("rescale", operands, x.data, f"{mode} per_channel"))
    floats = graph.leaf(kind, "f32", [[np.nan, np.inf, -np.inf, 3e9, -3e9]])
    yield as_index(apply("cast", [floats], np.zeros(floats.shape), element="i32"))


def write_case(folder, outputs):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "graph.mlir").write_text(graph.module(outputs))
    description = {"tosa_file": "graph.mlir"}
    for letter, nodes, names, files in [
        ("x", graph.inputs_of(outputs), "ifm_name", "ifm_file"),
        ("y", outputs, "ofm_name", "expected_result_file"),
    ]:
        description[names] = [f"{letter}{i}" for i in range(len(nodes))]
        description[files] = [f"{name}.npy" for name in description[names]]
        for file, node in zip(description[files], nodes, strict=True):
            np.save(folder / file, node.data)
    (folder / "desc.json").write_text(json.dumps(description))


if __name__ == "__main__":
    for kind in ("input", "const"):
        families = (indexing, tables, divisions, shifts, scales)
        outputs = [y for family in families for y in family(kind)]
        write_case(Path(sys.argv[1], kind), outputs)
