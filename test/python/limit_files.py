"""Files that are just past one of the stated limits, in every format."""

import io
import json
import struct
import subprocess
from collections.abc import Callable
from typing import Any

import flatbuffers
import numpy as np
import onnx
from google.protobuf import text_format
from onnx import helper
from onnx_models import make_model, node
from tosa_files import block, branch_chain, graph, op, tensor

OPERATORS = 1_000_001
RANK = [1] * 33
ELEMENTS = [2**16, 2**15]
DEEP = 100_000

TOO_MANY = "past the limit of 1000000 operators"
TOO_LARGE = "past the limit of 2147483647 elements"
TOO_NESTED = "nests past the limit of 64"
BRACKETS = "brackets nest past the limit of 256"

SCALAR = "tensor<f32>"
X = {"x": np.float32([1])}


def tosa_json(*blocks: dict[str, Any]) -> bytes:
    return json.dumps(graph("1.0", *blocks)).encode()


def tosa_input(shape: list[int]) -> bytes:
    return tosa_json(block([], [tensor("x", shape, "INT8")], outputs="x"))


def tosa_operators() -> bytes:
    one = json.dumps(op("ABS", "x", "y")).encode()
    whole = tosa_json(block([op("ABS", "x", "y")], []))
    return whole.replace(one, b", ".join([one] * OPERATORS))


def tosa_binary(operators: int, inputs: int, is_damaged: bool = False) -> bytes:
    """A block that lists one operator many times, with one input many times.

    The damage is in the field that the flatbuffer verifier takes last.
    """
    builder = flatbuffers.Builder()

    def table(**offsets: int) -> int:
        """Keywords are `_0`, `_1`... for the slots."""
        builder.StartObject(4)
        for slot, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(int(slot[1:]), offset, 0)
        return builder.EndObject()

    def repeat(offset: int, count: int = 1) -> int:
        vector = builder.CreateNumpyVector(np.zeros(count, np.uint32))
        distances = vector - offset - 4 * np.arange(1, count + 1)
        start = builder.Head() + 4
        builder.Bytes[start : start + 4 * count] = np.uint32(distances).tobytes()
        return vector

    operator = table(_3=repeat(builder.CreateString("x"), inputs))
    main = table(_1=repeat(operator, operators))
    regions = repeat(table(_1=repeat(main)))
    last = {"_3": repeat(0, 1001)} if is_damaged else {}
    builder.StartObject(2)
    builder.PrependInt32Slot(0, 1, -1)
    builder.PrependInt32Slot(1, 0, -1)
    builder.Finish(table(_0=builder.EndObject(), _1=regions, **last), b"TOSA")
    # Without this, the tables would be more than a file of its size can hold.
    return bytes(builder.Output()) + bytes(64)


def function(body: str, name: str = "main", type: str = SCALAR) -> str:
    return f"func.func @{name}(%x: {type}) {{\n{body}\nreturn\n}}\n"


def mlir_input(shape: list[int]) -> bytes:
    return function("", type=f"tensor<{'x'.join(map(str, shape))}xi8>").encode()


def mlir_abs(name: str = "y", attributes: str = "") -> str:
    return f"%{name} = tosa.abs %x {{{attributes}}} : ({SCALAR}) -> {SCALAR}"


def mlir_attribute(value: str) -> bytes:
    return function(mlir_abs(attributes=f"a = {value}")).encode()


def mlir_aliases(depth: int) -> bytes:
    aliases = [f'#l{i + 1} = loc("a"(#l{i}))' for i in range(depth)]
    body = function(f"{mlir_abs()} loc(#l{depth})")
    return "\n".join(['#l0 = loc("a")', *aliases, body]).encode()


def mlir_lists(depth: int) -> bytes:
    aliases = "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(depth))
    return f"#a0 = []\n{aliases}".encode() + mlir_attribute(f"#a{depth}")


def mlir_calls(depth: int, count: int) -> bytes:
    """Functions that each call the next `count` times."""
    return "".join(
        function(
            f"call @f{i + 1}(%x) : ({SCALAR}) -> ()\n" * count * (i < depth),
            f"f{i}" if i else "main",
        )
        for i in range(depth + 1)
    ).encode()


def to_bytecode(text: bytes) -> bytes:
    """Uses the stock tool, which has no limits."""
    command = ["mlir-opt-22", "--emit-bytecode"]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout


def bytecode(block: bytes) -> bytes:
    """Bytecode of version 6 with only a section of ops, which start with `block`."""
    return b"ML\xefR\x0d\0\x04" + number(len(block)) + block


def number(value: int) -> bytes:
    return b"\0" + struct.pack("<Q", value)


def onnx_input(shape: list[int]) -> onnx.ModelProto:
    model = make_model(node("Relu"), {})
    model.graph.input.append(helper.make_tensor_value_info("x", 1, shape))
    return model


def onnx_nodes(tag: bytes, holder: Any) -> bytes:
    """Adds a graph or a function, whose field has `tag`, to a model.

    Protobuf joins the lists of messages that follow one another.
    """
    nodes = holder(node=[node("Relu")]).SerializeToString() * OPERATORS
    size = bytes(len(nodes) >> shift & 0x7F | 0x80 for shift in (0, 7, 14, 21))
    return make_model([], X).SerializeToString() + tag + size + b"\0" + nodes


def onnx_text_nodes() -> bytes:
    one = 'node { input: "x" output: "y" op_type: "Relu" }\n'
    text = text_format.MessageToString(make_model([], X))
    return text.replace("graph {", "graph {" + one * OPERATORS).encode()


def onnx_calls(depth: int, count: int) -> bytes:
    model = make_model(node("F0", domain="local"), X)
    for i in range(depth):
        calls = [
            node(f"F{i + 1}", "x", "y" * (n + 1), domain="local") for n in range(count)
        ]
        body = calls if i + 1 < depth else [node("Relu")]
        model.functions.append(
            helper.make_function("local", f"F{i}", ["x"], ["y"], body, [])
        )
    return model.SerializeToString()


def onnx_unrolled(
    operator: onnx.NodeProto, shape: list[int], **constants: Any
) -> bytes:
    model = make_model(operator, {}, constants)
    model.graph.input.append(helper.make_tensor_value_info("x", 1, shape))
    return model.SerializeToString()


def onnx_padding(spent: int = 0) -> bytes:
    """Pads a constant of the highest rank, after a range of `spent` bytes."""
    steps = [node("Range", "a,b,c", "r"), node("Pad", "x,pads")]
    constants = {"a": 0, "b": 1 + spent // 8, "c": 1, "pads": [2**17] + [0] * 63}
    constants["x"] = np.ones([1] * 32, np.float32)
    return make_model(steps, {}, constants, "y").SerializeToString()


def nnapi(*graphs: dict[str, Any]) -> bytes:
    return json.dumps({"nnapi": graphs}).encode()


def nnapi_graph(shape: list[int], operations: list[Any], *more: Any) -> dict[str, Any]:
    x = {"name": "x", "type": "TENSOR_FLOAT32", "shape": shape, "data": None}
    operands = [x | {"graph": None, "axis": None} | fields for fields in ({}, *more)]
    return {
        "operands": operands,
        "operations": operations,
        "inputs": [0],
        "outputs": [0],
    }


def nnapi_branches(depth: int, count: int) -> bytes:
    choice = {"type": "IF", "inputs": [0, *[1] * count], "outputs": [0]}
    graphs = [nnapi_graph([1], [choice], {"graph": i + 1}) for i in range(depth)]
    return nnapi(*graphs, nnapi_graph([1], []))


def nnapi_operations() -> bytes:
    one = {"type": "ABS", "inputs": [0], "outputs": [0]}
    text = json.dumps(one).encode()
    return nnapi(nnapi_graph([1], [one])).replace(text, b", ".join([text] * OPERATORS))


def npy(shape: list[int]) -> bytes:
    file = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": tuple(shape)}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


def json_tensor(rank: int) -> bytes:
    return b'{"type": "float32", "data": %b}' % (b"[" * rank + b"1" + b"]" * rank)


ONE = np.ones((1, 1, 1), np.float32)
Cases = dict[str, tuple[Callable[[], bytes], str]]

# What every reader of MLIR refuses, by the file's name.
MLIR_SOURCES: Cases = {
    "operators.mlir": (
        lambda: function("\n".join(map(mlir_abs, map(str, range(OPERATORS))))).encode(),
        TOO_MANY,
    ),
    "brackets.mlir": (lambda: mlir_attribute("[" * DEEP + "]" * DEEP), BRACKETS),
    "affine.mlir": (
        lambda: mlir_attribute(f"affine_map<(i) -> ({'- ' * DEEP}i)>"),
        "an affine_map is past the limit of 4096 characters",
    ),
    "aliases.mlir": (lambda: mlir_aliases(DEEP), "nest past the limit of 2048"),
    "lists.mlir": (lambda: mlir_lists(DEEP), "nest past the limit of 2048"),
    "operators.mlirbc": (
        lambda: bytecode(number((OPERATORS + 1) << 1) + b"\1\0\1" * (OPERATORS + 1)),
        TOO_MANY,
    ),
    # One op, which has one region of one block, and so on.
    "regions.mlirbc": (
        lambda: bytecode(b"\5\1\x10\1\5\3\1" * DEEP),
        "regions nest past the limit of 256",
    ),
}

MODELS: Cases = MLIR_SOURCES | {
    "rank.mlir": (lambda: mlir_input(RANK), "the rank is 33, must be at most 32"),
    "elements.mlir": (lambda: mlir_input(ELEMENTS), TOO_LARGE),
    "nesting.mlir": (lambda: mlir_calls(65, 1), TOO_NESTED),
    "calls.mlir": (lambda: mlir_calls(60, 2), TOO_MANY),
    "rank.mlirbc": (lambda: to_bytecode(mlir_input(RANK)), "must be at most 32"),
    "elements.mlirbc": (lambda: to_bytecode(mlir_input(ELEMENTS)), TOO_LARGE),
    "nesting.mlirbc": (lambda: to_bytecode(mlir_calls(65, 1)), TOO_NESTED),
    "calls.mlirbc": (lambda: to_bytecode(mlir_calls(60, 2)), TOO_MANY),
    "aliases.mlirbc": (
        lambda: to_bytecode(mlir_aliases(3000)),
        "nest past the limit of 2048",
    ),
    "rank.json": (lambda: tosa_input(RANK), "the rank is 33, must be at most 32"),
    "elements.json": (lambda: tosa_input(ELEMENTS), TOO_LARGE),
    "nesting.json": (lambda: tosa_json(*branch_chain(65, share=False)), TOO_NESTED),
    "calls.json": (lambda: tosa_json(*branch_chain(60, share=True)), TOO_MANY),
    "operators.json": (tosa_operators, TOO_MANY),
    "brackets.json": (lambda: b"{a:" * DEEP, BRACKETS),
    "operators.tosa": (lambda: tosa_binary(OPERATORS, 1), TOO_MANY),
    "sharing.tosa": (
        lambda: tosa_binary(DEEP, DEEP),
        "past the limit of 32 times its size",
    ),
    "damaged.tosa": (
        lambda: tosa_binary(10 * DEEP, DEEP, True),
        "damaged or cut short",
    ),
    "rank.onnx": (
        lambda: onnx_input(RANK).SerializeToString(),
        "rank 33 is past the limit of 32",
    ),
    "elements.onnx": (lambda: onnx_input(ELEMENTS).SerializeToString(), TOO_LARGE),
    "nesting.onnx": (lambda: onnx_calls(65, 1), TOO_NESTED),
    "calls.onnx": (lambda: onnx_calls(60, 2), TOO_MANY),
    "operators.onnx": (lambda: onnx_nodes(b"\x3a", onnx.GraphProto), TOO_MANY),
    "function.onnx": (lambda: onnx_nodes(b"\xca\1", onnx.FunctionProto), TOO_MANY),
    "computed.onnx": (
        lambda: make_model(
            node("Range", "a,b,c"), {}, {"a": 0, "b": 2**30, "c": 1}
        ).SerializeToString(),
        "past the limit of 1073741824 bytes",
    ),
    "padding.onnx": (
        lambda: onnx_padding(2**30),
        "Pad 'y': the constants computed at import",
    ),
    "operators.textproto": (onnx_text_nodes, TOO_MANY),
    "messages.textproto": (
        lambda: b"graph { node { attribute {" + b"g { node { attribute {" * DEEP,
        "too deep",
    ),
    "steps.onnx": (
        lambda: onnx_unrolled(node("RNN", "x,w,w"), [10**6, 1, 1], w=ONE),
        TOO_MANY,
    ),
    "top.onnx": (
        lambda: onnx_unrolled(node("TopK", "x,k"), [10**6], k=[10**6]),
        TOO_MANY,
    ),
    "window.onnx": (
        lambda: onnx_unrolled(node("LpPool", kernel_shape=[10**6]), [1, 1, 10**6]),
        TOO_MANY,
    ),
    "rank.nnapi": (lambda: nnapi(nnapi_graph(RANK, [])), "past the size limit"),
    "elements.nnapi": (lambda: nnapi(nnapi_graph(ELEMENTS, [])), "past the size limit"),
    "nesting.nnapi": (lambda: nnapi_branches(65, 1), TOO_NESTED),
    "calls.nnapi": (lambda: nnapi_branches(60, 2), TOO_MANY),
    "operators.nnapi": (nnapi_operations, TOO_MANY),
}

TENSORS: Cases = {
    "rank.npy": (lambda: npy(RANK), "rank 33 is past the limit of 32"),
    "elements.npy": (lambda: npy(ELEMENTS), TOO_LARGE),
    "rank.json": (lambda: json_tensor(33), "rank 33 is past the limit of 32"),
    "brackets.json": (lambda: json_tensor(DEEP), BRACKETS),
}
