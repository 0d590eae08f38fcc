#!/usr/bin/env python3
"""Runs MLIR graphs whose first line says what must happen.

`// EXPECT: 1 2 3` gives the values of all outputs in row-major order, and
`// EXPECT-REFUSE: why` says that the graph breaks a rule. Other arguments go to
tosa-run.
"""

import argparse
import math
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

BROKEN_RULE = 2
TOLERANCE = 1e-5


def agrees(actual: float, expected: float) -> bool:
    if math.isnan(expected):
        return math.isnan(actual)
    return math.isclose(actual, expected, rel_tol=0, abs_tol=TOLERANCE)


def find_fault(case: Path, tosa_run: Sequence[str]) -> str | None:
    with case.open(encoding="utf-8-sig") as file:
        kind, _, text = file.readline().partition(":")
    if kind not in ("// EXPECT", "// EXPECT-REFUSE"):
        return "the first line has no EXPECT or EXPECT-REFUSE"
    run = subprocess.run(
        [*tosa_run, "--print", case], capture_output=True, text=True, timeout=300
    )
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

    cases = sorted(options.folder.glob("*.mlir"))
    failed = 0
    for case in cases:
        if fault := find_fault(case, [options.tosa_run, *flags]):
            print(f"FAIL {case}: {fault}")
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 0 if cases and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
