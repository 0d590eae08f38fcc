#!/usr/bin/env python3
"""Checks whole models against Arm's reference model and their own framework.

A model is a .tflite file, or a folder from examples/executorch/export.py. On each
target, integers must equal the reference model's, and every result must agree with
LiteRT or PyTorch. The table also compares `tosa-run --test_desc` with the
reference model for speed.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

TOOLS = Path(__file__).parents[1] / "build/bin"
TARGETS = ("host", "aarch64")
# Floats may differ by this share of the largest expected value.
FLOAT_TOLERANCE = 1e-4
# The frameworks round between layers in their own ways, so their integers are
# only expected to point the same way.
LEAST_CORRELATION = 0.99


@dataclass
class Model:
    """A model with one input and one output."""

    file: Path
    input: Array
    expected: Array


def run(*command: object) -> str:
    done = subprocess.run([str(x) for x in command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr}{done.stdout}")
    return done.stdout


def measure(*command: object) -> tuple[float, float]:
    """The elapsed and CPU seconds of a command, each the least of three runs."""
    times = []
    for _ in range(3):
        start, before = (
            time.perf_counter(),
            resource.getrusage(resource.RUSAGE_CHILDREN),
        )
        run(*command)
        end, after = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        times.append((end - start, used))
    elapsed, cpu = map(min, zip(*times, strict=True))
    return elapsed, cpu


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
    return Model(converted, values, interpreter.get_tensor(result["index"]))


def describe(model: Model, folder: Path) -> Path:
    """Writes the graph and the desc.json that the reference model reads."""
    graph = folder / "model.tosa"
    if model.file.suffix == ".tosa":
        shutil.copy(model.file, graph)
    else:
        shape = "--input-shape=0=" + "x".join(map(str, model.input.shape))
        run(TOOLS / "tosaic-translate", model.file, shape, "--to=tosa", "-o", graph)
    lines = run(TOOLS / "tosaic-translate", graph).splitlines()
    signature = next(line for line in lines if "func.func" in line)
    source, result = (
        part.split('"')[0] for part in signature.split('tosaic.name = "')[1:]
    )
    # TOSA's integers are signless, and the reference model reads them as signed.
    signed = model.input.dtype.str.replace("u", "i")
    np.save(folder / "signed.npy", model.input.view(signed))
    description = {
        "tosa_file": graph.name,
        "ifm_name": [source],
        "ifm_file": ["signed.npy"],
        "ofm_name": [result],
        "ofm_file": ["result.npy"],
    }
    (folder / "desc.json").write_text(json.dumps(description))
    return folder / "desc.json"


def agrees(actual: Array, reference: Array, expected: Array) -> bool:
    if actual.dtype.kind == "f":
        bound = FLOAT_TOLERANCE * np.abs(expected).max()
        return all(np.abs(actual - x).max() <= bound for x in (reference, expected))
    if not np.array_equal(actual, reference.view(actual.dtype)):
        return False
    return bool(np.corrcoef(actual.ravel(), expected.ravel())[0, 1] > LEAST_CORRELATION)


def check(path: Path, folder: Path) -> bool:
    if path.is_dir():
        arrays = (np.load(path / name) for name in ("input_0.npy", "expected.npy"))
        model = Model(path / "model.tosa", *arrays)
    else:
        model = from_tflite(path, folder)
    test = ["--test_desc", describe(model, folder)]
    reference_time, reference_cpu = measure("tosa_reference_model", *test)
    reference = np.load(folder / "result.npy")
    own_time, own_cpu = measure(TOOLS / "tosa-run", *test)
    results = [np.load(folder / "result.npy").view(model.expected.dtype)]

    np.save(folder / "input.npy", model.input)
    command = [TOOLS / "tosa-run", model.file, f"--input=0={folder / 'input.npy'}"]
    for target in TARGETS:
        run(*command, "--target", target, "--output-dir", folder / target)
        (output,) = (folder / target).iterdir()
        results.append(np.load(output))
    bench = json.loads(run(*command, "--checked", "--bench", "--json"))

    passed = all(agrees(x, reference, model.expected) for x in results)
    error = max(np.abs(x.astype(float) - model.expected).max() for x in results)
    cells = [
        path.stem,
        "pass" if passed else "FAIL",
        f"{error:.2g}",
        f"{reference_time:.3f}",
        f"{own_time:.3f}",
        f"{reference_time / own_time:.2f}",
        f"{reference_cpu / own_cpu:.2f}",
        f"{reference_cpu * 1e6 / bench['min_us']:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    models = parser.parse_args().models
    print(
        "| Model | Result | Most from framework | Reference (s) | tosa-run (s)"
        " | Ratio | In CPU time | Without compiling |\n|---|---|---|---|---|---|---|---|"
    )
    passed = 0
    for path in models:
        with tempfile.TemporaryDirectory() as folder:
            passed += check(path, Path(folder))
    print(f"{passed} passed, {len(models) - passed} failed")
    return 0 if passed == len(models) else 1


if __name__ == "__main__":
    sys.exit(main())
