"""Writes a graph in upstream's tosa dialect, and checks it against NumPy arrays."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ELEMENTS = {
    "bool": "i1",
    "int8": "i8",
    "int16": "i16",
    "int32": "i32",
    "int64": "i48",
    "float16": "f16",
    "float32": "f32",
}


@dataclass
class Value:
    """A tensor of the graph, with the elements that it must have."""

    name: str
    type: str
    data: np.ndarray


def tensor_type(data):
    sizes = "".join(f"{size}x" for size in data.shape)
    return f"tensor<{sizes}{ELEMENTS[data.dtype.name]}>"


class Graph:
    def __init__(self):
        self.lines = []
        self.inputs = []
        self.outputs = []

    def _define(self, text, type, data):
        value = Value(f"%v{len(self.lines)}", type, data)
        self.lines.append(f"{value.name} = {text} -> {type}")
        return value

    def input(self, data):
        self.inputs.append(Value(f"%x{len(self.inputs)}", tensor_type(data), data))
        return self.inputs[-1]

    def const(self, data, dtype=None):
        data = np.asarray(data, dtype)
        is_float = data.dtype.kind == "f"
        literal = (
            f'"0x{data.tobytes().hex()}"' if is_float else str(data.tolist()).lower()
        )
        type = tensor_type(data)
        text = f'"tosa.const"() {{values = dense<{literal}> : {type}}} : ()'
        return self._define(text, type, data)

    def shape(self, sizes):
        sizes = [int(size) for size in sizes]
        values = f"dense<{sizes}> : tensor<{len(sizes)}xindex>"
        text = f"tosa.const_shape {{values = {values}}} : ()"
        return self._define(text, f"!tosa.shape<{len(sizes)}>", np.array(sizes))

    def op(self, name, operands, expected, **attributes):
        names = ", ".join(x.name for x in operands)
        types = ", ".join(x.type for x in operands)
        fields = ", ".join(f"{key} = {value}" for key, value in attributes.items())
        text = f"tosa.{name} {names} {{{fields}}} : ({types})"
        return self._define(text, tensor_type(expected), expected)

    def output(self, *op, **attributes):
        self.outputs.append(self.op(*op, **attributes))
        return self.outputs[-1]

    def text(self):
        arguments = ", ".join(f"{x.name}: {x.type}" for x in self.inputs)
        types = ", ".join(y.type for y in self.outputs)
        results = ", ".join(
            f'{y.type} {{tosaic.name = "y{i}"}}' for i, y in enumerate(self.outputs)
        )
        end = f"return {', '.join(y.name for y in self.outputs)} : {types}"
        body = "\n  ".join([*self.lines, end])
        return f"func.func @main({arguments}) -> ({results}) {{\n  {body}\n}}\n"

    def check(self, *flags):
        """Runs the graph, and requires every output to be exact."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "graph.mlir").write_text(self.text())
            command = [
                "tosa-run",
                folder / "graph.mlir",
                "--output-dir",
                folder,
                *flags,
            ]
            for i, x in enumerate(self.inputs):
                np.save(folder / f"x{i}.npy", x.data)
                command.append(f"--input={i}={folder}/x{i}.npy")
            subprocess.run(command, check=True)
            for i, y in enumerate(self.outputs):
                line = self.lines[int(y.name.removeprefix("%v"))]
                np.testing.assert_array_equal(
                    np.load(folder / f"y{i}.npy"), y.data, f"{flags} {line}"
                )
