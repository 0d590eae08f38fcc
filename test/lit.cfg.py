"""Configures lit. No test is conditional: a missing tool fails the run."""

import os
import shlex
from pathlib import Path

import lit.formats
from lit.TestingConfig import SubstituteCaptures

source_dir = Path(config.tosaic_source_dir)
binary_dir = Path(config.tosaic_binary_dir)

config.name = "Tosaic"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source_dir / "test")
config.test_exec_root = str(binary_dir / "test")

config.environment["PATH"] = os.pathsep.join(
    [
        str(binary_dir / "bin"),
        config.llvm_tools_dir,
        str(Path(config.python_executable).parent),
        config.environment["PATH"],
    ]
)
config.environment["PYTHONPATH"] = str(binary_dir / "python")
# Has the tools verify the IR after every pass, as tosaic-opt always does.
config.environment["TOSAIC_VERIFY_EACH"] = "1"

# One CPU for each kind of code that Tosaic generates.
CPUS = [
    "--target=host",
    "--target=x86_64 --cpu=x86-64",
    "--target=x86_64 --cpu=haswell",
    "--target=aarch64 --cpu=cortex-a53",
    "--target=aarch64 --cpu=neoverse-n1",
    "--target=aarch64 --cpu=neoverse-v1",
]

config.substitutions += [
    # `%run_on_each_cpu ARGS | FileCheck %s` repeats the rest of the line for each
    # CPU, with every buffer set against a guard page.
    (
        r"%run_on_each_cpu (.*)",
        SubstituteCaptures(
            " && ".join(rf"tosa-run {cpu} --guard-pages \1" for cpu in CPUS)
        ),
    ),
    ("%python", shlex.quote(config.python_executable)),
    ("%examples", shlex.quote(str(source_dir / "examples"))),
    ("%{source_dir}", shlex.quote(str(source_dir))),
    ("%{binary_dir}", shlex.quote(str(binary_dir))),
]
