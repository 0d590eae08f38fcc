"""Counts under QEMU the AArch64 instructions of one inference, beside XNNPACK's."""

import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from .report import format_table
from .workloads import BUILD, CACHE, Workload

CROSS_LIBRARIES = "/usr/aarch64-linux-gnu/lib"
# The traces of larger models take gigabytes.
MLPERF_TINY = "anomaly|kws|resnet8|vww"


@dataclass(frozen=True)
class Core:
    name: str
    qemu_name: str
    part: int
    """The part number in the core's ID register."""
    int8_macs: int
    """The multiply-accumulates in the core's best instruction for int8."""


F32_MACS = 4
CORES = [
    Core("cortex-a53", "cortex-a53", 0xD03, 4),
    Core("neoverse-n1", "neoverse-n1", 0xD0C, 16),
    Core("neoverse-v1", "max,sve=off,sme=off", 0xD40, 32),
]


def fetch_litert() -> Path:
    """Returns the AArch64 library of the version of LiteRT that is installed."""
    requirement = f"ai-edge-litert=={version('ai-edge-litert')}"
    library = CACHE.resolve() / requirement / "ai_edge_litert/libLiteRt.so"
    if not library.exists():
        folder = library.parents[1]
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        command += ["--platform=manylinux_2_27_aarch64", f"--dest={folder}"]
        subprocess.run([*command, requirement], check=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extract(str(library.relative_to(folder)), folder)
    return library


def make_root(folder: Path, core: Core) -> None:
    """Makes the files that the emulated program sees in place of the host's."""
    (folder / "lib").symlink_to(CROSS_LIBRARIES)
    (folder / "proc").mkdir()
    # XNNPACK chooses its kernels by the name of the core.
    (folder / "proc/cpuinfo").write_text(
        "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
        f"CPU variant\t: 0x1\nCPU part\t: {core.part:#x}\nCPU revision\t: 0\n\n"
    )


def count_marked(trace: Iterable[bytes]) -> int:
    """Counts the instructions that run between two calls of `mark`.

    QEMU lists a block's instructions just before it first runs, and names the
    block each time that it runs.
    """
    sizes: dict[bytes, int] = {}
    listed = executed = 0
    marks = []
    for line in trace:
        if line.startswith(b"0x"):
            listed += 1
        elif line.startswith(b"Trace"):
            if listed:
                sizes[line], listed = listed, 0
            executed += sizes[line]
            if line.endswith(b" mark\n"):
                marks.append(executed)
    start, end = marks
    return end - start


def count_instructions(folder: Path, core: Core, model: Path, *link: str | Path) -> int:
    source, program = Path(__file__).with_name("infer.c"), folder / "infer"
    subprocess.run(["aarch64-linux-gnu-gcc", source, *link, "-o", program], check=True)
    command: list[str | Path] = ["qemu-aarch64", "-L", folder, "-cpu", core.qemu_name]
    command += ["-d", "in_asm,exec,nochain", "-D", folder / "trace", program, model]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        sys.exit(f"{run.stderr}{model} failed on {core.name}")
    with (folder / "trace").open("rb") as trace:
        return count_marked(trace)


def measure_row(workload: Workload, core: Core, flags: list[str]) -> list[str]:
    command = [str(BUILD / "bin/tosaic-compile"), str(workload.source()), *flags]
    command += ["--target=aarch64", f"--cpu={core.name}"]
    stage = subprocess.check_output([*command, "--emit=vector"], text=True)
    macs = sum(map(int, re.findall(r"tosaic\.macs = (\d+)", stage)))
    multiplies = macs // (core.int8_macs if workload.is_quantized() else F32_MACS)

    library, model = fetch_litert(), workload.tflite()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_root(folder, core)
        subprocess.run([*command, "-o", folder / "model"], check=True)
        ours = count_instructions(
            folder, core, model, f"-I{folder}", folder / "model.o"
        )
        link = ["-DLITERT", str(library), f"-Wl,-rpath,{library.parent}"]
        theirs = count_instructions(folder, core, model, *link)
    counts = (f"{count / 1e3:,.0f}" for count in (multiplies, ours, theirs))
    return [workload.name, *counts, f"{ours / theirs:.2f}"]


def report_instructions(models: list[Workload], flags: list[str]) -> str:
    models = [model for model in models if re.match(MLPERF_TINY, model.name)]
    if not models:
        sys.exit("no model is named after one of MLPerf Tiny: " + MLPERF_TINY)
    header = ["Direct multiplies", "Tosaic", "XNNPACK", "Ratio"]
    return "\n".join(
        format_table(
            [f"Thousands of instructions, {core.name}", *header],
            (measure_row(model, core, flags) for model in models),
        )
        for core in CORES
    )
