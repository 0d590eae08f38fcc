"""Times each family of operators against the limit of memory or of arithmetic."""

import ctypes
import json
import math
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from .measure import Settings
from .report import format_number, format_table
from .runners import time_calls
from .workloads import BUILD

# The height and width of an image: one that fits a core's own caches, and one
# that fills them or more.
SIZES = [16, 128]
CHANNELS = 64
BYTES = {"i1": 1, "i8": 1, "i16": 2, "f16": 2, "i32": 4, "f32": 4, "i48": 8}


@dataclass(frozen=True)
class Tensor:
    element: str
    shape: tuple[int, ...]
    value: object = None
    """A constant's literal."""

    def __str__(self) -> str:
        return f"tensor<{'x'.join(map(str, self.shape))}x{self.element}>"

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Case:
    name: str
    operands: list[Tensor]
    results: list[Tensor]
    attributes: str = ""
    macs: int = 0

    @property
    def bytes(self) -> int:
        return sum(t.size * BYTES[t.element] for t in self.operands + self.results)

    def format_graph(self) -> str:
        named = {f"%x{i}": x for i, x in enumerate(self.operands)}
        inputs = ", ".join(f"{n}: {x}" for n, x in named.items() if x.value is None)
        values = ", ".join(f"%y{i}" for i in range(len(self.results)))
        operands, results = (
            ", ".join(map(str, tensors)) for tensors in (self.operands, self.results)
        )
        return "\n".join(
            [
                f"func.func @main({inputs}) -> ({results}) {{",
                *(
                    f"{name} = tosaic.const dense<{x.value}> : {x}"
                    for name, x in named.items()
                    if x.value is not None
                ),
                f"{values} = tosaic.{self.name.split()[0]} {', '.join(named)}",
                f"{self.attributes} : ({operands}) -> ({results})",
                f"return {values} : {results} }}",
            ]
        )


def image(element: str, size: int, channels: int = CHANNELS) -> Tensor:
    return Tensor(element, (1, size, size, channels))


def constant(element: str, value: int, shape: tuple[int, ...] = (1,)) -> Tensor:
    return Tensor(element, shape, float(value) if element[0] == "f" else value)


def list_elementwise(n: int) -> Iterator[Case]:
    floats, sums, words, small = (image(t, n) for t in ("f32", "i32", "i16", "i8"))
    yield Case("add f32", [floats, floats], [floats])
    yield Case("add f32, broadcast", [floats, image("f32", n, 1)], [floats])
    yield Case("mul i32", [sums, sums, constant("i8", 15)], [sums])
    yield Case("intdiv i32", [sums, sums], [sums])
    yield Case("greater f32", [floats, floats], [image("i1", n)])
    yield Case("select i8", [image("i1", n), small, small], [small])
    for function in ("exp", "tanh", "rsqrt"):
        yield Case(f"{function} f32", [floats], [floats])
    for x, y in ((small, floats), (floats, small), (floats, image("f16", n))):
        yield Case(f"cast {x.element} to {y.element}", [x], [y])
    for x, y, count in ((small, small, 256), (words, sums, 513)):
        table = Tensor(x.element, (count,), [i * i % 127 for i in range(count)])
        yield Case(f"table {x.element}", [x, table], [y])
    for x, y, multiplier, flag in (
        (sums, small, constant("i32", 1_500_000_000), "scale32"),
        (image("i48", n), words, constant("i16", 23_456), ""),
    ):
        zero_points = [constant(x.element, 0), constant(y.element, 0)]
        yield Case(
            f"rescale {x.element} to {y.element}",
            [x, multiplier, constant("i8", 38), *zero_points],
            [y],
            f"{flag} rounding_mode SINGLE_ROUND",
        )


def list_windows(n: int, element: str) -> Iterator[Case]:
    x, zero = image(element, n), constant(element, 0)
    sums = "f32" if element == "f32" else "i32"
    halve = "kernel [3, 3] stride [2, 2] pad [0, 1, 0, 1]"
    yield Case(f"max_pool2d {element}, 3x3", [x], [image(element, n // 2)], halve)
    whole = f"kernel [{n}, {n}] stride [1, 1] pad [0, 0, 0, 0]"
    for name, window, size in (("3x3", halve, n // 2), ("global", whole, 1)):
        yield Case(
            f"avg_pool2d {element}, {name}",
            [x, zero, zero],
            [image(element, size)],
            f"{window} acc_type {sums}",
        )
    for mode, result in (("NEAREST_NEIGHBOR", element), ("BILINEAR", sums)):
        yield Case(
            f"resize {element}, {mode.split('_')[0].lower()}",
            [image(element, n // 2)],
            [image(result, n)],
            f"scale [4, 2, 4, 2] offset [-1, -1] border [1, 1] mode {mode}",
        )


def list_reductions(n: int, element: str) -> Iterator[Case]:
    x = Tensor(element, (n, n, CHANNELS))
    operator = "reduce_sum" if element == "f32" else "reduce_max"
    for axis in range(3):
        before, after = x.shape[:axis], x.shape[axis + 1 :]
        name, attributes = f"{element}, axis {axis}", f"axis {axis}"
        kept = Tensor(element, (*before, 1, *after))
        yield Case(f"{operator} {name}", [x], [kept], attributes)
        if axis != 1:
            yield Case(
                f"argmax {name}", [x], [Tensor("i32", before + after)], attributes
            )


def list_movements(n: int, element: str) -> Iterator[Case]:
    x, rows = image(element, n), Tensor(element, (1, n * n, CHANNELS))
    for name, source, perms in (
        ("to NCHW", x, [0, 3, 1, 2]),
        ("3 channels to NHWC", Tensor(element, (1, 3, 4 * n, 4 * n)), [0, 2, 3, 1]),
        ("rows", x, [0, 2, 1, 3]),
    ):
        y = Tensor(element, tuple(source.shape[axis] for axis in perms))
        yield Case(f"transpose {element}, {name}", [source], [y], f"perms {perms}")
    yield Case(f"reverse {element}", [x], [x], "axis 3")
    double = image(element, n, 2 * CHANNELS)
    yield Case(f"concat {element}", [x, x], [double], "axis 3")
    yield Case(f"tile {element}", [x], [double], "multiples [1, 1, 1, 2]")
    yield Case(
        f"pad {element}",
        [x, constant(element, 0)],
        [image(element, n + 2)],
        "padding [0, 0, 1, 1, 1, 1, 0, 0]",
    )
    order = np.random.default_rng(0).permutation(n * n)
    indices = Tensor("i32", (1, n * n), [order.tolist()])
    yield Case(f"gather {element}", [rows, indices], [rows])
    yield Case(f"scatter {element}", [rows, indices, rows], [rows])


def list_convolutions(n: int, element: str, weights: str, sums: str) -> Iterator[Case]:
    def make(name: str, x: Tensor, y: Tensor, taps: tuple[int, ...], how: str) -> Case:
        w = constant(weights, 3, (CHANNELS, *taps, CHANNELS))
        rest = [constant(sums, 0), constant(element, 0), constant(weights, 0)]
        # A transposed convolution multiplies each input, and others each output.
        macs = min(x.size, y.size) * w.size // CHANNELS
        return Case(name, [x, w, *rest], [y], f"{how} acc_type {sums}", macs)

    x, y = image(element, n), image(sums, n)
    how = "pad [2, 2, 2, 2] stride [1, 1] dilation [2, 2]"
    yield make(f"conv2d {element}, dilated", x, y, (3, 3), how)
    how = "out_pad [-1, -1, -1, -1] stride [2, 2]"
    yield make(f"transpose_conv2d {element}", image(element, n // 2), y, (4, 4), how)
    x, y = (Tensor(t, (1, 4, n // 2, n // 2, CHANNELS)) for t in (element, sums))
    how = "pad [1, 1, 1, 1, 1, 1] stride [1, 1, 1] dilation [1, 1, 1]"
    yield make(f"conv3d {element}", x, y, (3, 3, 3), how)


def list_transforms(n: int) -> Iterator[Case]:
    x, half = Tensor("f32", (8, n, n)), Tensor("f32", (8, n, n // 2 + 1))
    # Radix 2 has four real multiplies in each butterfly.
    macs = 2 * x.size * int(math.log2(n * n))
    yield Case("fft2d f32", [x, x], [x, x], macs=macs)
    yield Case("rfft2d f32", [x], [half, half], macs=macs // 2)


def list_cases(n: int) -> Iterator[Case]:
    yield from list_elementwise(n)
    for family in (list_windows, list_reductions, list_movements):
        for element in ("i8", "f32"):
            yield from family(n, element)
    for types in (("i8", "i8", "i32"), ("i16", "i8", "i48"), ("f32", "f32", "f32")):
        yield from list_convolutions(n, *types)
    yield from list_transforms(n)


@cache
def time_copy(count: int, seconds: float) -> float:
    """Returns the microseconds of a copy that reads and writes `count` bytes."""
    source, target = (np.ones(count // 2, np.uint8) for _ in range(2))
    copy = partial(ctypes.memmove, target.ctypes.data, source.ctypes.data)
    whole, call = (time_calls(partial(copy, n), seconds) for n in (count // 2, 0))
    return whole - call


def time_case(case: Case, settings: Settings) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.mlir")
        path.write_text(case.format_graph())
        command = [str(BUILD / "bin/tosa-run"), str(path), *settings.tosaic_flags]
        command += ["--random-inputs", "--bench", "--json"]
        report = subprocess.check_output(
            [*command, f"--bench-seconds={settings.seconds}"]
        )
    return float(json.loads(report)["median_us"])


def find_limit(case: Case, peak: dict[str, float], seconds: float) -> float:
    """Returns the least microseconds that memory and arithmetic allow."""
    # Multiplies of 16 bits run at half the rate of bytes at best.
    rates = {"i8": peak["int8"], "i16": peak["int8"] / 2}
    rate = rates.get(case.operands[0].element, peak["f32"])
    return max(time_copy(case.bytes, seconds), case.macs / rate * 1e6)


def report_operators(
    sizes: list[list[Case]], settings: Settings, peak: dict[str, float]
) -> str:
    """Returns a table of the cases at each size, the furthest from its limit first."""
    rows = []
    for cases in zip(*sizes, strict=True):
        row = [cases[0].name]
        for case in cases:
            us = time_case(case, settings)
            ratio = us / find_limit(case, peak, settings.seconds / 4)
            row += [format_number(us), f"{ratio:.1f}x"]
        rows.append((ratio, row))
    header = ["Operator", "Small, µs", "Of its limit", "Large, µs", "Of its limit"]
    return format_table(header, (row for _, row in sorted(rows, reverse=True)))
