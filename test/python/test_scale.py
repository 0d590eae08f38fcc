"""The means by which large models stay within time and memory are right."""

import ctypes
import json
import re

import numpy as np
import onnx
import pytest
import tosaic
from numpy.testing import assert_array_equal
from onnx_models import make_model, node
from test_endings import run_python
from tosa_files import run

RANDOM = np.random.default_rng(0)


def draw(*shape):
    """Returns floats so small and whole that their sums are exact."""
    return RANDOM.integers(-2, 3, shape).astype(np.float32)


def matmul(g, a, b):
    return g.matmul(a, b, np.float32([0]), np.float32([0]))


@pytest.mark.parametrize("options", [{}, {"checked": True}, {"target": "aarch64"}])
def test_many_kernels_with_many_live_values(options):
    """Each result is alive until the end, and the calls fill several functions."""
    shift = np.roll(np.eye(19, dtype=np.float32), 1, axis=1)[None]
    g = tosaic.Graph()
    x = draw(1, 3, 19)
    values, expected = [g.input("x", x.shape, np.float32)], [x]
    for _ in range(600):
        values.append(matmul(g, values[-1], shift))
        expected.append(expected[-1] @ shift)
    total = values[-1]
    for value in reversed(values[:-1]):
        total = g.add(total, value)
    g.output("y", total)
    model = tosaic.compile(g, **options)
    assert_array_equal(model(x), sum(expected))
    functions = model.emit("llvm-ir").split("\ndefine ")
    assert max(text.count("call void @") for text in functions) <= 260


def test_layers_share_their_packed_weights():
    x, weights = draw(1, 4, 32), draw(1, 32, 32)
    nodes = [node("MatMul", f"{a},w", b) for a, b in ["xa", "ab", "by"]]
    model = tosaic.compile(
        make_model(nodes, {"x": x}, {"w": weights}).SerializeToString()
    )
    assert_array_equal(model(x), x @ weights @ weights @ weights)
    assert len(set(re.findall(r"dense_resource<(\w+)>", model.emit("vector")))) == 1


def test_weights_outlive_their_packing_if_something_else_reads_them():
    x, weights = draw(32, 32), draw(32, 32)
    nodes = [node("MatMul", "x,w", "a"), node("Add", "a,w", "b"), node("MatMul", "w,b")]
    model = make_model(nodes, {"x": x}, {"w": weights}).SerializeToString()
    assert_array_equal(tosaic.compile(model)(x), weights @ (x @ weights + weights))


def test_weights_are_freed_as_they_are_packed(tmp_path):
    """The importer transposes these, so each has a copy before the packed one."""

    def measure_peak(layers):
        names = ["x", *(f"v{index}" for index in range(layers - 1)), "y"]
        nodes = [node("Conv", f"{names[i]},w{i}", names[i + 1]) for i in range(layers)]
        weights = {f"w{index}": draw(256, 256, 1, 4) for index in range(layers)}
        model = make_model(nodes, {"x": draw(1, 256, 1, 3 * layers + 1)}, weights)
        path = tmp_path / f"{layers}.onnx"
        onnx.save(model, path, save_as_external_data=True)
        printed = run("tosa-run", path, "--bench", "--bench-seconds=0", "--json")
        return json.loads(printed)["peak_bytes"]

    # A layer has a mebibyte, which is in the mapped file too.
    assert (measure_peak(34) - measure_peak(2)) / 32 < 2.5 * 2**20


def test_python_holds_one_copy_of_the_weights(tmp_path):
    script = """
import re, sys, tosaic
tosaic.compile(sys.argv[1], cache=False)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""

    def measure_peak(layers):
        names = ["x", *(f"v{index}" for index in range(layers - 1)), "y"]
        nodes = [
            node("MatMul", f"{names[i]},w{i}", names[i + 1]) for i in range(layers)
        ]
        weights = {f"w{index}": draw(512, 512) for index in range(layers)}
        path = tmp_path / f"{layers}.onnx"
        model = make_model(nodes, {"x": draw(1, 512)}, weights)
        onnx.save(model, path, save_as_external_data=True)
        return int(run_python(script, path)) * 1024

    assert (measure_peak(34) - measure_peak(2)) / 32 < 2.5 * 2**20


def test_a_model_outlives_its_files(tmp_path):
    """Kernels can read these weights where they lie, in a file or in its bytes."""
    x, weights = draw(2**14), draw(2**14)
    path, data = tmp_path / "model.onnx", tmp_path / "data"
    model = make_model([node("Add", "x,w")], {"x": x}, {"w": weights})
    onnx.save(model, path, save_as_external_data=True, location=data.name)
    compiled = tosaic.compile(path)
    data.write_bytes(bytes(weights.nbytes))
    assert_array_equal(compiled(x), x + weights)


@pytest.mark.parametrize(
    "triple", ["x86_64-linux-gnu", "arm64-apple-macos11", "x86_64-windows-msvc"]
)
def test_each_object_format_gets_its_weights(tmp_path, triple):
    first, second = draw(300), draw(300)
    g = tosaic.Graph()
    g.output("y", g.maximum(g.add(g.input("x", (300,), np.float32), first), second))
    tosaic.save(g, tmp_path / "model", triple=triple)
    contents = (tmp_path / "model.o").read_bytes()
    assert contents.count(first.tobytes()) == contents.count(second.tobytes()) == 1


def test_large_weights_lie_beyond_a_program_s_data(tmp_path):
    """On x86-64, code reaches only 2 GiB unless it is told otherwise."""
    size = 2**26 + 16
    (tmp_path / "model.mlir").write_text(f"""
func.func @main(%i: tensor<1x1xi32>) -> tensor<1x1x1xi32> {{
  %table = tosaic.const dense<7> : tensor<1x{size}x1xi32>
  %y = tosaic.gather %table, %i
      : (tensor<1x{size}x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32>
  return %y : tensor<1x1x1xi32>
}}""")
    (tmp_path / "main.c").write_text(f"""
#include "model.h"
_Alignas(MODEL_ARENA_ALIGN) static char arena[MODEL_ARENA_BYTES + 1];
int main(void) {{
  int32_t index = {size - 1}, y = 0;
  return model_run(&index, &y, arena) ? 1 : y;
}}""")
    tosaic.save(tmp_path / "model.mlir", tmp_path / "model", target="x86_64")
    compiler = "x86_64-linux-gnu-gcc"
    run(compiler, "-static", "main.c", "model.o", "-o", "main", cwd=tmp_path)
    assert ".lrodata" in run("x86_64-linux-gnu-readelf", "-S", tmp_path / "main")
    run("qemu-x86_64", tmp_path / "main", status=7)
    for name in ("main", "model.o"):
        (tmp_path / name).unlink()


def test_dropped_models_leave_nothing_allocated():
    class Usage(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Usage

    def churn(sizes):
        for size in sizes:
            g = tosaic.Graph()
            g.output("y", g.add(g.input("x", (size,), np.float32), draw(size)))
            tosaic.compile(g, cache=False, threads=2)(draw(size))
        counts = mallinfo().counts
        return counts[4] + counts[7]  # hblkhd and uordblks

    before = churn(range(300, 320))
    assert (churn(range(320, 360)) - before) / 40 < 2000
