"""Runs convolutions with tosa-run, and computes them with NumPy."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from differential import graph
from numpy.lib.stride_tricks import sliding_window_view


def convolve(x, w, stride=1):
    """A convolution in float64, with a border of one zero."""
    padded = np.pad(x.astype(np.float64), [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = sliding_window_view(padded, w.shape[1:3], (1, 2))[:, ::stride, ::stride]
    return sum(
        windows[..., i, j] @ w[:, i, j].T.astype(np.float64)
        for i, j in np.ndindex(w.shape[1:3])
    )


def conv2d(x, w, bias, input_zp=0, weight_zp=0, stride=1):
    """The same as a node of a graph, with constant weights."""
    element, sums = ("f32", "f32") if x.dtype == np.float32 else ("i8", "i32")
    operands = (
        graph.leaf("input", element, x),
        graph.leaf("const", element, w),
        graph.leaf("const", sums, bias),
        graph.leaf("const", element, [input_zp]),
        graph.leaf("const", element, [weight_zp]),
    )
    steps = f"stride [{stride}, {stride}] dilation [1, 1]"
    attributes = f"pad [1, 1, 1, 1] {steps} acc_type {sums}"
    image = [(x.shape[axis] + 2 - w.shape[axis]) // stride + 1 for axis in (1, 2)]
    return graph.Node("conv2d", sums, (len(x), *image, len(w)), operands, attributes)


def emit(outputs, flags):
    """Returns the vector stage of the graph that ends in `outputs`."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(graph.module(outputs))
        file.flush()
        command = ["tosa-run", file.name, *flags, "--emit=vector"]
        return subprocess.check_output(command, text=True)


def run(outputs, flags):
    """Returns the value of each node in `outputs`, and the graph's vector stage."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "graph.mlir").write_text(graph.module(outputs))
        command = ["tosa-run", folder / "graph.mlir", *flags]
        for i, node in enumerate(graph.inputs_of(outputs)):
            np.save(folder / f"x{i}.npy", node.data)
            command.append(f"--input=x{i}={folder}/x{i}.npy")
        subprocess.run([*command, f"--output-dir={folder}"], check=True)
        results = [np.load(folder / f"y{i}.npy") for i in range(len(outputs))]
    return results, emit(outputs, flags)


def get_tile_sizes(stage):
    """The tile size of each Winograd call, from the positions in its scratch."""
    positions = re.findall(r"call @winograd_.*memref<\d+x(16|36)x\d+xi8>", stage)
    return [{"16": 2, "36": 4}[count] for count in positions]
