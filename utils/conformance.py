"""Generates Arm's conformance tests for TOSA 1.0, and runs them with tosa-run.

The tests cover both profiles and every extension. They are kept, so only the first
run waits for them. Other options, such as --target and --cpu, go to tosa-run.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tosa_tools.conformance

VERSION = "1.0.2"
EXTENSIONS = [
    "bf16",
    "controlflow",
    "doubleround",
    "dynamic",
    "fft",
    "fp8e4m3",
    "fp8e5m2",
    "inexactround",
    "int16",
    "int4",
    "variable",
]
PACKAGE = Path(tosa_tools.conformance.__file__).parents[1]
CASES_PER_SAMPLED_OPERATOR = 40
# The reference model takes up to half a minute over each test of these.
NEVER_SAMPLED = ["fft2d", "rfft2d"]


def list_operators() -> list[str]:
    """Returns the operators that the generator has 1.0 tests for."""
    config = json.loads((PACKAGE / "conformance" / "cts-config_v1.0.json").read_text())
    return sorted(
        name
        for name, entry in config.items()
        if name != "$comment" and entry.get("from_version", "1.0.").startswith("1.0.")
    )


def generate(operator: str, folder: Path) -> Path:
    """Returns the folder of an operator's tests, which exists only once it is whole."""
    tests = folder / operator
    if tests.exists():
        return tests
    print(f"Generating the tests of {operator}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        run = subprocess.run(
            [
                "tosa_verif_conformance_generator",
                *("--tosa-version", VERSION, "--operators", operator),
                *("--extension", *(f"tosa-ext-{name}" for name in EXTENSIONS)),
                *("--output-type", "binary", "--jobs", "1"),
                *("--build-directory", f"{scratch}/build"),
                *("--output-directory", f"{scratch}/tests"),
            ],
            capture_output=True,
            text=True,
            check=False,
        )
        if run.returncode != 0:
            sys.exit(f"{run.stderr}Generating the tests of {operator} failed.")
        Path(scratch, "tests", "operators").rename(tests)
    return tests


def sample_cases(tests: Path, rng: random.Random) -> list[Path]:
    cases = sorted(tests.rglob("desc.json"))
    return sorted(rng.sample(cases, min(len(cases), CASES_PER_SAMPLED_OPERATOR)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(__file__).parents[1] / "build" / "tosa-1.0",
        help="where the tests are kept, several GB (default: build/tosa-1.0)",
    )
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument(
        "--operators", nargs="+", metavar="NAME", choices=list_operators()
    )
    chosen.add_argument(
        "--sample",
        type=int,
        metavar="N",
        help=f"draw N operators, and up to {CASES_PER_SAMPLED_OPERATOR} tests of each",
    )
    parser.add_argument("--seed", type=int, default=0, help="the seed of the sample")
    parser.add_argument("-j", type=int, default=os.cpu_count(), dest="jobs")
    options, run_options = parser.parse_known_args()

    rng = random.Random(options.seed)
    operators = options.operators or list_operators()
    if options.sample is not None:
        operators = [name for name in operators if name not in NEVER_SAMPLED]
        operators = sorted(rng.sample(operators, min(options.sample, len(operators))))

    # The package's own programs start in a tenth of the time of their Python
    # wrappers, and each case runs two. The cases are already side by side.
    os.environ["PATH"] = f"{PACKAGE / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.environ["OMP_NUM_THREADS"] = "1"

    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        paths = list(pool.map(lambda operator: generate(operator, folder), operators))
    if options.sample is not None:
        paths = [case for tests in paths for case in sample_cases(tests, rng)]
    run_options += [f"-j{options.jobs}", f"--references={folder / 'references'}"]
    return subprocess.call(["tosa-run", *run_options, *paths])


if __name__ == "__main__":
    sys.exit(main())
