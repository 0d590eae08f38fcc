"""`write DIR` saves a graph of transforms; `check DIR` judges its outputs."""

import math
import sys
from pathlib import Path

import numpy as np

DATA = np.random.default_rng(2).uniform(-1, 1, 2048).astype(np.float32)
CASES = [
    ("fft2d", "", (3, 1, 1)),
    ("fft2d", "", (2, 32, 4)),
    ("fft2d", "", (1, 16, 32)),
    ("fft2d", "inverse", (8, 2, 64)),
    ("fft2d", "inverse", (1, 2, 512)),
    ("fft2d", "inverse local_bound", (3, 8, 2)),
    ("rfft2d", "", (2, 8, 64)),
    ("rfft2d", "", (1, 4, 1)),
    ("rfft2d", "local_bound", (2, 2, 16)),
]


def tensor(*shape):
    return f"tensor<{'x'.join(map(str, shape))}xf32>"


def write(folder):
    np.save(folder / "x.npy", DATA)
    lines, results = [], {}
    for i, (op, attributes, shape) in enumerate(CASES):
        size, parts = math.prod(shape), range(2 if op == "fft2d" else 1)
        for p in parts:
            lines += [
                f"%s{i}_{p} = tosaic.slice %x start [{p * size}] size [{size}]"
                f" : ({tensor(DATA.size)}) -> {tensor(size)}",
                f"%x{i}_{p} = tosaic.reshape %s{i}_{p} shape {list(shape)}"
                f" : ({tensor(size)}) -> {tensor(*shape)}",
            ]
        result = (
            tensor(*shape) if op == "fft2d" else tensor(*shape[:2], shape[2] // 2 + 1)
        )
        lines.append(
            f"%real{i}, %imag{i} = tosaic.{op}"
            f" {', '.join(f'%x{i}_{p}' for p in parts)} {attributes}"
            f" : ({', '.join(tensor(*shape) for _ in parts)}) -> ({result}, {result})"
        )
        results |= {f"real{i}": result, f"imag{i}": result}
    named = ", ".join(f'{t} {{tosaic.name = "{name}"}}' for name, t in results.items())
    lines.append(f"return %{', %'.join(results)} : {', '.join(results.values())}")
    header = f"func.func @main(%x: {tensor(DATA.size)}) -> ({named}) {{"
    (folder / "graph.mlir").write_text("\n".join([header, *lines, "}"]))


def check(folder):
    for i, (op, attributes, shape) in enumerate(CASES):
        real, imag = DATA[: 2 * math.prod(shape)].astype(np.float64).reshape(2, *shape)
        if op == "rfft2d":
            expected = np.fft.rfft2(real)
        elif "inverse" in attributes:
            expected = np.fft.ifft2(real + 1j * imag, norm="forward")
        else:
            expected = np.fft.fft2(real + 1j * imag)
        actual = np.load(folder / f"real{i}.npy") + 1j * np.load(
            folder / f"imag{i}.npy"
        )
        tolerance = 2**-23 * shape[1] * shape[2]
        np.testing.assert_allclose(
            actual, expected, rtol=0, atol=tolerance, err_msg=str(CASES[i])
        )
        if op == "rfft2d":
            assert not actual[:, :: max(shape[1] // 2, 1), 0].imag.any()


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
