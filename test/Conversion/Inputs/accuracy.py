"""`write DIR` saves a graph of float operators; `check DIR` judges its outputs."""

import math
import sys
from pathlib import Path

import ml_dtypes
import numpy as np

FORMATS = {
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
}
FUNCTIONS = {
    "exp": np.exp,
    "log": np.log,
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": np.vectorize(math.erf),
    "sin": np.sin,
    "cos": np.cos,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "reciprocal": lambda x: 1 / x,
    "floor": np.floor,
    "ceil": np.ceil,
}
ARITHMETIC = ["f32", "f16", "bf16"]
INTEGERS = {"i8": np.int8, "i16": np.int16, "i32": np.int32}


def make_inputs():
    random = np.random.default_rng(1)
    every = np.arange(1 << 16, dtype=np.uint16)
    halves = every.view(np.float16).astype(np.float32)
    edges = np.float32(
        [88.722832, -87.33654, 1, 4, 9, 2**23, 2**31, -(2**31), 2**-126, 2**-25]
    )
    around = edges.view(np.int32)[:, None] + np.arange(-8, 9, dtype=np.int32)
    x = np.concatenate(
        [
            halves,
            every.view(ml_dtypes.bfloat16).astype(np.float32),
            (halves[:0x7BFF:7] + halves[1:0x7C00:7]) / 2,  # Ties of f16.
            ((every[::7].astype(np.uint32) << 16) + 0x8000).view(
                np.float32
            ),  # And of bf16.
            around.view(np.float32).ravel(),
            random.integers(1 << 32, size=20_000, dtype=np.uint32).view(np.float32),
            random.uniform(-5, 5, 40_000),
            random.uniform(-90, 90, 10_000),
        ],
        dtype=np.float32,
    )
    exponents = [0, 1, -1, 2, 3, -3, 0.5, np.inf, -np.inf, np.nan]
    y = np.where(
        random.random(x.size) < 0.5,
        random.choice(exponents, x.size),
        random.normal(0, 8, x.size),
    )
    # Many of these lie next to a tie of bf16, by less than an f32 can show.
    i = random.integers(-512, 512, x.size) << random.integers(0, 23, x.size)
    return (
        x,
        y.astype(np.float32),
        (i + random.integers(0, 3, x.size) - 1).astype(np.int32),
    )


def write(folder):
    inputs = make_inputs()
    for name, values in zip("xyi", inputs, strict=True):
        np.save(folder / f"{name}.npy", values)
    lines, results, elements = [], [], {"x": "f32", "y": "f32", "i": "i32"}

    def tensor(element):
        return f"tensor<{inputs[0].size}x{element}>"

    def apply(op, element, *operands):
        if op == "cast" and elements[operands[0]] == element:
            return operands[0]
        name = f"v{len(lines)}"
        elements[name] = element
        types = ", ".join(tensor(elements[x]) for x in operands)
        lines.append(
            f"%{name} = tosaic.{op} %{', %'.join(operands)}"
            f" : ({types}) -> {tensor(element)}"
        )
        return name

    def output(name, value):
        results.append(
            (
                name,
                value if elements[value] in INTEGERS else apply("cast", "f32", value),
            )
        )

    for element in FORMATS:
        x = apply("cast", element, "x")
        output(f"cast_{element}", x)
        if element in ARITHMETIC:
            output(f"fromint_{element}", apply("cast", element, "i"))
            output(
                f"pow_{element}", apply("pow", element, x, apply("cast", element, "y"))
            )
            for op in FUNCTIONS:
                output(f"{op}_{element}", apply(op, element, x))
    for element in INTEGERS:
        output(f"toint_{element}", apply("cast", element, "x"))

    arguments = ", ".join(
        f'%{x}: {tensor(elements[x])} {{tosaic.name = "{x}"}}' for x in "xyi"
    )
    named = ", ".join(
        f'{tensor(elements[v])} {{tosaic.name = "{name}"}}' for name, v in results
    )
    types = ", ".join(tensor(elements[v]) for _, v in results)
    lines.append(f"return %{', %'.join(v for _, v in results)} : {types}")
    text = "\n".join([f"func.func @main({arguments}) -> ({named}) {{", *lines, "}"])
    (folder / "graph.mlir").write_text(text)


def allowed_error(op, element, x, exact):
    """The bound in the specification's precision requirements."""
    info = ml_dtypes.finfo(FORMATS[element])
    least, epsilon = float(info.smallest_normal), float(info.eps)
    size = np.maximum(abs(exact), least)
    ulp = 2 ** np.floor(np.log2(size)) * epsilon
    base = 3 if element == "f32" else 1
    return {
        "exp": lambda: epsilon * size * (base + 2 * abs(x)),
        "log": lambda: epsilon * np.maximum(5 * size, 0.5),
        "tanh": lambda: epsilon * np.maximum(4 * size * (base + 2 * abs(x)), 0.5),
        "sigmoid": lambda: epsilon * size * 2 * (1 + abs(x)),
        "erf": lambda: 5 * ulp,
        "rsqrt": lambda: 2 * ulp,
        "reciprocal": lambda: ulp,
        "fromint": lambda: ulp / 2,
        # The manual states these, which are far tighter than the specification's.
        "pow": lambda: ulp,
        "sin": lambda: 2 * ulp + np.minimum(abs(x) * 2.0**-50, 2),
        "cos": lambda: 2 * ulp + np.minimum(abs(x) * 2.0**-50, 2),
    }.get(op, lambda: 0)()


def judge(op, element, x, actual, exact):
    """Whether each result is right."""
    info = ml_dtypes.finfo(FORMATS[element])
    error = allowed_error(op, element, x, exact)
    right = abs(actual - exact) <= error
    right |= (actual == np.sign(exact) * np.inf) & (
        abs(exact) + error > float(info.max)
    )
    if op in ("exp", "sigmoid"):
        right |= (actual == 0) & (exact - error < float(info.smallest_normal))
    same = (actual == exact) & (np.signbit(actual) == np.signbit(exact))
    must_be_same = (
        (x == 0) | np.isinf(x) | (np.isinf(exact) & (op != "exp")) | (op == "cast")
    )
    return np.where(np.isnan(exact), np.isnan(actual), same | (right & ~must_be_same))


def check(folder):
    raw_x, raw_y, i = make_inputs()
    faults = []

    def load(name):
        return np.load(folder / f"{name}.npy").astype(np.float64)

    def expect(name, x, actual, is_right):
        for at in np.flatnonzero(~is_right)[:3]:
            faults.append(f"{name} of {x[at]!r} at {at} is {actual[at]!r}")

    for element, dtype in FORMATS.items():
        x, y = (values.astype(dtype).astype(np.float64) for values in (raw_x, raw_y))
        # C libraries differ over the powers of a signalling NaN.
        x, y = (np.where(np.isnan(values), np.nan, values) for values in (x, y))
        cases = {"cast": (x, x)}
        if element in ARITHMETIC:
            cases |= {op: (x, function(x)) for op, function in FUNCTIONS.items()}
            cases |= {"pow": (x, x**y), "fromint": (i, i.astype(np.float64))}
        for op, (given, exact) in cases.items():
            actual = load(name := f"{op}_{element}")
            expect(name, given, actual, judge(op, element, given, actual, exact))
    for element, dtype in INTEGERS.items():
        exact = np.rint(raw_x.astype(np.float64)).clip(
            np.iinfo(dtype).min, np.iinfo(dtype).max
        )
        actual = load(name := f"toint_{element}")
        expect(name, raw_x, actual, (actual == exact) | np.isnan(exact))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    np.seterr(all="ignore")
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
