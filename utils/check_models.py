#!/usr/bin/env python3
"""Checks whole models against Arm's reference model and their own framework.

A model is a .tflite or .onnx file, or a folder from examples/executorch/export.py. On
each target, integers must equal the reference model's, and every result must agree
with LiteRT, ONNX Runtime or PyTorch. The table also compares `tosa-run --test_desc`
with the reference model for CPU time.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

TOOLS = Path(__file__).parents[1] / "build/bin"
# The command of this name starts Python, which then runs the binary.
REFERENCE = "tosa_reference_model"
REFERENCE_BINARY = metadata.distribution("tosa-tools").locate_file(
    f"tosa_tools/bin/{REFERENCE}"
)
TARGETS = ("host", "aarch64")
# Floats may differ by this share of the largest expected value.
FLOAT_TOLERANCE = 1e-4
# The frameworks round between layers in their own ways, so their integers are
# only expected to point the same way.
LEAST_CORRELATION = 0.99
# The size of an open dimension, other than the batch.
OPEN_SIZE = 128


@dataclass
class Model:
    """A model, its inputs, and the outputs that its framework gives."""

    file: Path
    inputs: list[Array]
    expected: list[Array]
    is_quantized: bool = False


def run(*command: object) -> str:
    done = subprocess.run([str(x) for x in command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr}{done.stdout}")
    return done.stdout


def measure(*command: object) -> float:
    """The CPU seconds of a command, in all its threads: the least of three runs."""
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run(*command)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(
            after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        )
    return min(times)


def from_tflite(path: Path, folder: Path) -> Model:
    # Only .tflite files need LiteRT.
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    interpreter = Interpreter(
        str(path), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    (source,) = interpreter.get_input_details()
    (result,) = interpreter.get_output_details()
    random = np.random.default_rng(0)
    if np.issubdtype(source["dtype"], np.integer):
        values = random.integers(0, 256, source["shape"]).astype(source["dtype"])
    else:
        values = random.uniform(-1, 1, source["shape"]).astype(source["dtype"])
    interpreter.set_tensor(source["index"], values)
    interpreter.invoke()
    converted = folder / "model.mlirbc"
    run("tosa-converter-for-tflite", path, "--bytecode", "-o", converted)
    return Model(converted, [values], [interpreter.get_tensor(result["index"])])


def from_onnx(path: Path) -> Model:
    # Only .onnx files need these.
    import onnx
    import onnxruntime

    onnxruntime.set_default_logger_severity(3)
    options = onnxruntime.SessionOptions()
    # Without VNNI, its faster 8-bit kernels saturate.
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(path, options)
    operators = {node.op_type for node in onnx.load(path).graph.node}
    # A model that scales its own image takes pixels. Smaller values are a nearly
    # flat image, whose normalisation magnifies every rounding error.
    low, high = (0, 255) if "ImageScaler" in operators else (-1, 2)
    random = np.random.default_rng(0)
    inputs = {}
    for source in session.get_inputs():
        shape = [
            size if isinstance(size, int) else OPEN_SIZE if axis else 1
            for axis, size in enumerate(source.shape)
        ]
        # As integers these are 0 or 1, which suits token ids and masks alike.
        dtype = source.type.removeprefix("tensor(")[:-1]
        values = random.uniform(low, high, shape)
        inputs[source.name] = values.astype("float32" if dtype == "float" else dtype)
    expected = session.run(None, inputs)
    return Model(path, [*inputs.values()], expected, "QuantizeLinear" in operators)


def describe(model: Model, folder: Path) -> list[str]:
    """Writes the reference model's graph and desc.json, and returns output names."""
    graph = folder / "model.tosa"
    if model.file.suffix == ".tosa":
        shutil.copy(model.file, graph)
    else:
        shapes = [
            f"--input-shape={i}=" + "x".join(map(str, x.shape))
            for i, x in enumerate(model.inputs)
        ]
        run(TOOLS / "tosaic-translate", model.file, *shapes, "--to=tosa", "-o", graph)
    lines = run(TOOLS / "tosaic-translate", graph).splitlines()
    signature = next(line for line in lines if "func.func" in line)
    names = [part.split('"')[0] for part in signature.split('tosaic.name = "')[1:]]
    count = len(model.inputs)
    for i, x in enumerate(model.inputs):
        # TOSA's integers are signless and at most 32 bits wide, and the reference
        # model reads them as signed.
        signed = x.dtype.str.replace("u", "i").replace("i8", "i4")
        np.save(folder / f"signed{i}.npy", x.astype(signed))
    description = {
        "tosa_file": graph.name,
        "ifm_name": names[:count],
        "ifm_file": [f"signed{i}.npy" for i in range(count)],
        "ofm_name": names[count:],
        "ofm_file": [f"result{i}.npy" for i in range(len(model.expected))],
    }
    (folder / "desc.json").write_text(json.dumps(description))
    return names[count:]


def correlates(a: Array, b: Array) -> bool:
    return bool(np.corrcoef(a.ravel(), b.ravel())[0, 1] > LEAST_CORRELATION)


def agrees(model: Model, actual: Array, reference: Array, expected: Array) -> bool:
    if actual.dtype.kind != "f":
        return np.array_equal(actual, reference) and correlates(actual, expected)
    if model.is_quantized:
        return correlates(actual, reference) and correlates(actual, expected)
    share = max(FLOAT_TOLERANCE, np.finfo(actual.dtype).eps)
    bound = share * np.abs(expected).max()
    return all(np.abs(actual - x).max() <= bound for x in (reference, expected))


def check(path: Path, folder: Path) -> bool:
    if path.is_dir():
        arrays = ([np.load(path / name)] for name in ("input_0.npy", "expected.npy"))
        model = Model(path / "model.tosa", next(arrays), next(arrays))
    elif path.suffix == ".onnx":
        model = from_onnx(path)
    else:
        model = from_tflite(path, folder)
    names = describe(model, folder)

    def load_results() -> list[Array]:
        return [
            np.load(folder / f"result{i}.npy").view(x.dtype)
            for i, x in enumerate(model.expected)
        ]

    test = ["--test_desc", folder / "desc.json"]
    command_time = measure(REFERENCE, *test)
    binary_time = measure(REFERENCE_BINARY, *test)
    reference = load_results()
    own_time = measure(TOOLS / "tosa-run", *test)
    results = [load_results()]

    command: list[object] = [TOOLS / "tosa-run", model.file]
    for i, x in enumerate(model.inputs):
        np.save(folder / f"input{i}.npy", x)
        command.append(f"--input={i}={folder}/input{i}.npy")
    for target in TARGETS:
        run(*command, "--target", target, "--output-dir", folder / target)
        files = [*(folder / target).iterdir()]
        if len(names) > 1:
            files = [folder / target / f"{name}.npy" for name in names]
        results.append([np.load(file) for file in files])
    bench = json.loads(
        run(*command, "--checked", "--bench", "--bench-seconds=0.2", "--json")
    )

    rows = [
        row for x in results for row in zip(x, reference, model.expected, strict=True)
    ]
    passed = all(agrees(model, *row) for row in rows)
    error = max(np.abs(x.astype(float) - expected).max() for x, _, expected in rows)
    cells = [
        path.stem,
        "pass" if passed else "FAIL",
        f"{error:.2g}",
        f"{command_time * 1e3:.0f}",
        f"{binary_time * 1e3:.0f}",
        f"{own_time * 1e3:.0f}",
        f"{command_time / own_time:.2f}",
        f"{binary_time / own_time:.2f}",
        f"{binary_time * 1e6 / bench['min_us']:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    models = parser.parse_args().models
    print(
        "| Model | Result | Most from framework | Command (ms) | Binary (ms)"
        " | tosa-run (ms) | Command ratio | Binary ratio | Without compiling |"
    )
    print("|---" * 9 + "|")
    passed = 0
    for path in models:
        with tempfile.TemporaryDirectory() as folder:
            passed += check(path, Path(folder))
    print(f"{passed} passed, {len(models) - passed} failed")
    return 0 if passed == len(models) else 1


if __name__ == "__main__":
    sys.exit(main())
