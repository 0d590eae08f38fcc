#!/usr/bin/env python3
"""Runs MLIR graphs and ONNX text whose first comments say what must happen.

`// EXPECT: 1 2 3` gives the values of all outputs in row-major order, and
`// EXPECT-REFUSE: why` says that the graph breaks a rule. ONNX comments start with
`#`, and `# INPUT: 1 2 3` gives the values of the input. Other arguments go to tosa-run.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

BROKEN_RULE = 2
TOLERANCE = 1e-5


def agrees(actual: float, expected: float) -> bool:
    if math.isnan(expected):
        return math.isnan(actual)
    return math.isclose(actual, expected, rel_tol=0, abs_tol=TOLERANCE)


def make_input(source: str, values: str) -> np.ndarray:
    """Returns `values` in the type and shape of an ONNX model's first input."""
    model = onnx.load_model_from_string(source, "textproto")
    tensor = model.graph.input[0].type.tensor_type
    array = np.array(
        values.split(), onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    )
    return array.reshape([dim.dim_value for dim in tensor.shape.dim])


def find_fault(case: Path, tosa_run: Sequence[str]) -> str | None:
    source = case.read_text(encoding="utf-8-sig")
    header = re.match(r"(?:# INPUT:(.*)\n)?(?://|#) (EXPECT(?:-REFUSE)?):(.*)", source)
    if not header:
        return "the first lines have no EXPECT or EXPECT-REFUSE"
    values, kind, text = header.groups()
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        command = [*tosa_run, "--print", str(case)]
        if values:
            np.save(file.name, make_input(source, values))
            command.append(f"--input=0={file.name}")
        run = subprocess.run(command, capture_output=True, text=True, timeout=300)
    status = BROKEN_RULE if kind.endswith("REFUSE") else 0
    if run.returncode != status:
        return f"status {run.returncode}, expected {status}: {run.stderr.strip()}"
    if status == BROKEN_RULE:
        return None
    actual = " ".join(run.stdout.splitlines()[1::2]).split()
    expected = text.split()
    if len(actual) == len(expected) and all(
        map(agrees, map(float, actual), map(float, expected))
    ):
        return None
    return f"got {' '.join(actual)}, expected {' '.join(expected)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--tosa-run", default=str(Path(__file__).parents[1] / "build/bin/tosa-run")
    )
    options, flags = parser.parse_known_args()

    cases = sorted(
        [*options.folder.glob("*.mlir"), *options.folder.glob("*.textproto")]
    )
    failed = 0
    for case in cases:
        if fault := find_fault(case, [options.tosa_run, *flags]):
            print(f"FAIL {case}: {fault}")
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 0 if cases and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
