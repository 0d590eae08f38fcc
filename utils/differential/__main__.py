"""Compares Tosaic with Arm's reference model on seeded random graphs.

Each graph runs on the tuned lowering for every CPU, on the plain lowering, in
checked mode, on several threads, and with its inputs folded as constants. A
graph that fails is shrunk, and saved with its inputs and expected outputs.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from graph import Array, Node, inputs_of, leaf, module, substitute, walk
from networks import NetworkGenerator

UNPREDICTABLE = 1
GUARDED = ["--guard-pages"]
VARIANTS = {
    "host": GUARDED,
    "unfolded": ["--no-fold"],
    "loops": [*GUARDED, "--no-fold", "--lowering", "loops"],
    "checked": ["--checked"],
    "quick": [*GUARDED, "--effort", "quick"],
    "threads": ["--threads", "3"],
    "folded": [],
    "compact": [
        *GUARDED,
        "--lowering",
        "compact",
        "--target",
        "x86_64",
        "--cpu",
        "haswell",
    ],
    **{
        cpu: [*GUARDED, "--target", "x86_64", "--cpu", cpu]
        for cpu in ("haswell", "x86-64")
    },
    **{
        cpu: [*GUARDED, "--target", "aarch64", "--cpu", cpu]
        for cpu in ("cortex-a53", "neoverse-n1", "neoverse-v1")
    },
}
# The error allowed in an inexact tensor, relative to the graph's magnitudes.
TOLERANCES = {"f16": 2e-2, "f32": 1e-4}


class OracleError(Exception):
    """The reference model gave no verdict on a graph."""


def execute(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [str(part) for part in command],
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def save(outputs: Sequence[Node], folder: Path) -> list[str]:
    """Writes a graph and its inputs, and returns the names of those."""
    (folder / "graph.mlir").write_text(module(outputs))
    names = []
    for i, node in enumerate(inputs_of(outputs)):
        assert node.data is not None
        names.append(f"x{i}")
        np.save(folder / f"x{i}.npy", node.data)
    return names


def load(outputs: Sequence[Node], folder: Path) -> list[Array]:
    return [
        np.load(folder / f"y{i}.npy").reshape(y.shape) for i, y in enumerate(outputs)
    ]


def compare(output: Node, actual: Array, expected: Array) -> str | None:
    if output.exact:
        same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    else:
        sources = [node for node in walk([output]) if node.is_float]
        tolerance = max(TOLERANCES[node.element] for node in sources)
        scale = max(1.0, float(np.abs(expected).max()))
        same = np.isclose(actual, expected, rtol=0, atol=tolerance * scale)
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
    reference_model: str

    def expect(self, outputs: Sequence[Node]) -> list[Array] | None:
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
            translate = [
                self.tools / "tosaic-translate",
                folder / "graph.mlir",
                "--to",
                "tosa",
            ]
            run = execute(*translate, "-o", folder / "graph.tosa")
            if run.returncode == 0:
                desc = folder / "desc.json"
                run = execute(
                    self.reference_model, "--tosa_level", "NONE", "--test_desc", desc
                )
                if run.returncode == UNPREDICTABLE:
                    return None
            if run.returncode != 0:
                raise OracleError(run.stderr + run.stdout)
            return load(outputs, folder)

    def check(
        self, outputs: Sequence[Node], expected: list[Array] | None, variant: str
    ) -> str | None:
        """Says how a variant departs from `expected`, if it does."""
        if variant == "folded":
            outputs = substitute(
                outputs, {x: replace(x, op="const") for x in inputs_of(outputs)}
            )
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            inputs = [f"--input={x}={folder / x}.npy" for x in save(outputs, folder)]
            command = [
                self.tools / "tosa-run",
                folder / "graph.mlir",
                "--output-dir",
                folder,
            ]
            run = execute(*command, *inputs, *VARIANTS[variant])
            status = UNPREDICTABLE if expected is None and variant == "checked" else 0
            if run.returncode != status:
                return f"status {run.returncode}, not {status}: {run.stderr[:600]}"
            if expected is None:
                return None
            faults = map(compare, outputs, load(outputs, folder), expected)
            return next(filter(None, faults), None)

    def fails(self, outputs: Sequence[Node], variant: str) -> bool:
        return self.check(outputs, self.expect(outputs), variant) is not None

    def shrink(self, outputs: list[Node], variant: str) -> list[Node]:
        """Drops operators from the end, then from the start, while the fault stays."""
        operators = [node for node in walk(outputs) if node.operands]
        outputs = next(([y] for y in operators if self.fails([y], variant)), outputs)
        while True:
            for node in reversed(walk(outputs)):
                if (
                    not node.operands
                    or node in outputs
                    or not (values := self.expect([node]))
                ):
                    continue
                smaller = substitute(
                    outputs, {node: leaf("input", node.element, values[0])}
                )
                if self.fails(smaller, variant):
                    outputs = smaller
                    break
            else:
                return outputs

    def test(self, seed: int, variants: Sequence[str], failures: Path) -> str:
        """Returns `passed`, `unpredictable` or `failed`."""
        outputs = NetworkGenerator(seed).network()
        expected = self.expect(outputs)
        failed = [
            variant for variant in variants if self.check(outputs, expected, variant)
        ]
        if not failed:
            return "passed" if expected else "unpredictable"
        outputs = self.shrink(outputs, failed[0])
        expected = self.expect(outputs)
        folder = failures / f"seed-{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        save(outputs, folder)
        for i, values in enumerate(expected or []):
            np.save(folder / f"y{i}.npy", values)
        operators = " ".join(node.op for node in walk(outputs) if node.operands)
        print(f"{folder}: [{operators}] fails on {', '.join(failed)}:")
        print(f"  {self.check(outputs, expected, failed[0])}", flush=True)
        return "failed"


def main() -> int:
    parser = argparse.ArgumentParser(prog="utils/differential", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20, help="the number of graphs")
    parser.add_argument(
        "--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS)
    )
    parser.add_argument("--tools", type=Path, default=Path("build/bin"))
    parser.add_argument("--reference-model", default="tosa_reference_model")
    parser.add_argument("--failures", type=Path, default=Path("build/differential"))
    options = parser.parse_args()

    os.environ["TOSAIC_VERIFY_EACH"] = "1"
    tester = Tester(options.tools, options.reference_model)
    verdicts = []
    for seed in range(options.first, options.first + options.count):
        try:
            verdicts.append(tester.test(seed, options.variants, options.failures))
        except OracleError as error:
            print(f"seed {seed} has no expected result: {str(error)[:600]}", flush=True)
            verdicts.append("failed")
    failed = verdicts.count("failed")
    print(
        f"{len(verdicts) - failed} passed"
        f" ({verdicts.count('unpredictable')} unpredictable), {failed} failed"
    )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
