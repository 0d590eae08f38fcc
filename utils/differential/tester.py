"""Runs a graph on the reference model and on Tosaic, and shrinks one that fails."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from graph import DTYPES, Array, Node, inputs_of, leaf, module, substitute, walk
from networks import MAX_INEXACT_BOUND
from variants import Variant

UNPREDICTABLE = 1
TIMEOUT_SECONDS = 120
ENVIRONMENT = {**os.environ, "TOSAIC_VERIFY_EACH": "1", "OMP_NUM_THREADS": "1"}
# The error allowed in an inexact tensor, relative to its magnitude. Only
# AVG_POOL2D makes an inexact fp8, which may be one step off.
TOLERANCES = {
    "f32": 1e-4,
    "f16": 2e-2,
    "bf16": 6e-2,
    "f8E4M3FN": 1 / 8,
    "f8E5M2": 1 / 4,
}


class OracleError(Exception):
    """The reference model gave no verdict on a graph."""


def execute(*command: object) -> subprocess.CompletedProcess[str]:
    """Runs a command. A hang gives a negative status, as a crash does."""
    arguments = [str(part) for part in command]
    try:
        return subprocess.run(
            arguments,
            capture_output=True,
            text=True,
            errors="replace",
            env=ENVIRONMENT,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        return subprocess.CompletedProcess(arguments, -1, "", str(error))


def save(outputs: Sequence[Node], folder: Path) -> list[str]:
    """Writes a graph and its inputs, and returns the names of those."""
    (folder / "graph.mlir").write_text(module(outputs))
    names = []
    for i, node in enumerate(inputs_of(outputs)):
        assert node.data is not None
        names.append(f"x{i}")
        # The reference model takes this type only as its bits.
        data = node.data.view(np.uint8) if node.element == "f8E5M2" else node.data
        np.save(folder / f"x{i}.npy", data)
    return names


def load(outputs: Sequence[Node], folder: Path) -> list[Array]:
    """Skips each file's header, since NumPy cannot read those of small floats."""
    values = []
    for i, y in enumerate(outputs):
        data = (folder / f"y{i}.npy").read_bytes()
        start = 10 + int.from_bytes(data[8:10], "little")
        values.append(np.frombuffer(data[start:], DTYPES[y.element]).reshape(y.shape))
    return values


@np.errstate(invalid="ignore")
def compare(output: Node, actual: Array, expected: Array) -> str | None:
    if output.is_float:
        actual, expected = actual.astype(float), expected.astype(float)
    if output.exact:
        same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    else:
        sources = [x for x in walk([output]) if not x.exact and not x.results]
        tolerance = max(TOLERANCES[x.element] for x in sources)
        scale = max(1, abs(expected).max(), output.bound / MAX_INEXACT_BOUND)
        same = abs(actual - expected) <= tolerance * scale
    if same.all():
        return None
    first = tuple(map(int, np.argwhere(~same)[0]))
    return (
        f"{output.op} gives {actual[first]} at {list(first)},"
        f" expected {expected[first]} ({np.count_nonzero(~same)} of {same.size} differ)"
    )


@dataclass
class Tester:
    tools: Path
    reference_model: Path

    def expect(self, outputs: list[Node]) -> list[Array] | None:
        """The reference model's results, or None if they are unpredictable."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            inputs = save(outputs, folder)
            results = [f"y{i}" for i in range(len(outputs))]
            description = {
                "tosa_file": "graph.tosa",
                "ifm_name": inputs,
                "ifm_file": [f"{x}.npy" for x in inputs],
                "ofm_name": results,
                "ofm_file": [f"{y}.npy" for y in results],
            }
            (folder / "desc.json").write_text(json.dumps(description))
            translate = self.tools / "tosaic-translate"
            run = execute(translate, folder / "graph.mlir", "-o", folder / "graph.tosa")
            if run.returncode == 0:
                flags = ["--tosa_level=NONE", f"--test_desc={folder}/desc.json"]
                run = execute(self.reference_model, *flags)
                # It goes on after a failed REQUIRE, and may then divide by zero.
                if run.returncode == UNPREDICTABLE or "REQUIRE() fails" in run.stderr:
                    return None
            if run.returncode != 0:
                raise OracleError(f"status {run.returncode}: {run.stderr}{run.stdout}")
            return load(outputs, folder)

    def check(
        self, outputs: list[Node], expected: list[Array] | None, variant: Variant
    ) -> str | None:
        """Says how a variant departs from `expected`, if it does."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            inputs = save(variant.adapt(outputs), folder)
            run = execute(
                self.tools / "tosa-run",
                folder / "graph.mlir",
                f"--output-dir={folder}",
                *(f"--input={x}={folder / x}.npy" for x in inputs),
                *variant.options,
                *["--guard-pages"] * variant.is_guarded,
            )
            must_stop = expected is None and variant.mode == "checked"
            status = UNPREDICTABLE if must_stop else 0
            if run.returncode != status:
                return f"status {run.returncode}, not {status}: {run.stderr[:600]}"
            if expected is None or variant.mode == "assembled":
                return None
            faults = map(compare, outputs, load(outputs, folder), expected)
            return next(filter(None, faults), None)

    def fails(self, outputs: list[Node], variant: Variant) -> bool:
        return self.check(outputs, self.expect(outputs), variant) is not None

    def shrink(self, outputs: list[Node], variant: Variant) -> list[Node]:
        """Drops outputs, then operators from the start, while the fault stays."""

        def computed() -> list[Node]:
            return [x for x in walk(outputs) if x.operands and not x.results]

        outputs = next(([y] for y in computed() if self.fails([y], variant)), outputs)
        for y in outputs:
            rest = [other for other in outputs if other is not y]
            outputs = rest if rest and self.fails(rest, variant) else outputs
        while True:
            for node in reversed(computed()):
                if node in outputs or not (values := self.expect([node])):
                    continue
                given = leaf("input", node.element, values[0])
                smaller = substitute(outputs, {node: given})
                if self.fails(smaller, variant):
                    outputs = smaller
                    break
            else:
                return outputs

    def keep(self, outputs: list[Node], variant: Variant, folder: Path) -> str:
        """Saves the smallest graph that still fails, and describes its fault."""
        outputs = self.shrink(outputs, variant)
        expected = self.expect(outputs)
        folder.mkdir(parents=True, exist_ok=True)
        save(variant.adapt(outputs), folder)
        for i, values in enumerate(expected or []):
            np.save(folder / f"y{i}.npy", values)
        operators = " ".join(x.op for x in walk(outputs) if x.operands)
        return f"[{operators}] in {folder}: {self.check(outputs, expected, variant)}"
