"""Estimates with llvm-mca how near each layer's hot loop comes to a core's peak.

The estimate knows a core's pipelines, but not its caches or its branches.
"""

import functools
import math
import re
import statistics
import subprocess
from collections.abc import Iterator

from .report import format_table
from .workloads import BUILD, Workload

# The instruction that sets each core's peak.
FMLA, SDOT, SMMLA = (
    "fmla v{}.4s, v30.4s, v31.4s",
    "sdot v{}.4s, v30.16b, v31.16b",
    "smmla v{}.4s, v30.16b, v31.16b",
)
CPUS = {
    "cortex-a55": {"int8": SDOT, "f32": FMLA},
    "neoverse-n1": {"int8": SDOT, "f32": FMLA},
    "neoverse-v1": {"int8": SMMLA, "f32": FMLA},
}
LOAD, STORE = "ldr q{}, [x0]", "str q{}, [x1]"
LOAD_FOUR = "ld1 {{v24.16b, v25.16b, v26.16b, v27.16b}}, [x0]"
STORE_TWO = "stp q{}, q29, [x1]"
RESCALE = ["sqrdmulh v{}.4s, v30.4s, v31.4s", "srshl v{}.4s, v30.4s, v31.4s"]
NARROW = "uzp1 v{}.16b, v30.16b, v31.16b"
FMAX, FMIN = "fmax v{}.4s, v30.4s, v31.4s", "fmin v{}.4s, v30.4s, v31.4s"
MACS_PER_LANE = {"fmla": 1, "smlal": 1, "smlal2": 1, "sdot": 4, "smmla": 8}
ITERATIONS = 300


def count_macs(instructions: list[str]) -> int:
    matches = (re.match(r"(\w+)\s+v\d+\.(\d)s,", line) for line in instructions)
    return sum(MACS_PER_LANE.get(m[1], 0) * int(m[2]) for m in matches if m)


def estimate_rate(instructions: list[str], cpu: str) -> float:
    """Returns the multiply-accumulates a cycle of a loop of `instructions`."""
    report = subprocess.check_output(
        [
            "llvm-mca-22",
            "-mtriple=aarch64",
            f"-mcpu={cpu}",
            f"-iterations={ITERATIONS}",
        ],
        input="\n".join(instructions),
        text=True,
    )
    cycles = int(re.findall(r"Total Cycles: +(\d+)", report)[0])
    return count_macs(instructions) * ITERATIONS / cycles


def estimate_mix(mix: list[str], cpu: str) -> float:
    """Returns the rate of instructions in the ratio of `mix` that wait for no other."""
    lines = enumerate(mix * math.ceil(96 / len(mix)))
    return estimate_rate([line.format(i % 24) for i, line in lines], cpu)


@functools.cache
def estimate_peak(cpu: str, arithmetic: str) -> int:
    return round(estimate_mix([CPUS[cpu][arithmetic]], cpu))


def list_needs(cpu: str, arithmetic: str) -> dict[str, list[list[str]]]:
    """Returns the least that each kind of layer takes, in the quickest known ways."""
    if arithmetic == "f32":
        nine = [FMLA] * 9
        return {
            "3x3 depthwise": [
                [*nine, FMAX, STORE, FMIN],
                [*nine, FMAX, FMIN] * 2 + [STORE_TWO],
            ],
            "one row": [[FMLA, LOAD], [FMLA] * 4 + [LOAD_FOUR]],
        }

    def finish(sums: list[str]) -> list[list[str]]:
        return [(sums + RESCALE) * 4 + [NARROW] * 3 + [STORE]]

    four = [SMMLA] * 2 if CPUS[cpu][arithmetic] == SMMLA else [SDOT] * 4
    needs = {
        "3x3 depthwise": finish([SDOT] * 3),
        "one row": [[SDOT, LOAD], [SDOT] * 4 + [LOAD_FOUR]],
        "16 channels": finish(four),
    }
    # Only here is this loop unrolled whole. No tile has five sdot for each load.
    if cpu == "cortex-a55":
        needs["64 channels"] = finish([*four, LOAD] * 3 + four)
    return needs


def estimate_limits(cpu: str, arithmetic: str) -> dict[str, str]:
    peak = estimate_peak(cpu, arithmetic)
    return {
        kind: f"{max(estimate_mix(mix, cpu) for mix in mixes) / peak:.0%}"
        for kind, mixes in list_needs(cpu, arithmetic).items()
    }


def find_loops(assembly: str) -> Iterator[list[str]]:
    """Yields the instructions of each loop that is one block."""
    for match in re.finditer(
        r"^(\.LBB\w+):.*\n((?:(?!\.LBB).*\n)*?\t(?:b\.\w+|[ct]bn?z)\t.*\1)$",
        assembly,
        re.MULTILINE,
    ):
        yield re.findall(r"^\t(\w.*)", match[2], re.MULTILINE)


def find_hot_loop(assembly: str) -> list[str]:
    """Returns the loop with the most multiplies, if possible one that only sums.

    Winograd's transforms multiply too, but they store their results.
    """

    def rank(loop: list[str]) -> tuple[bool, int]:
        stores = any(line.startswith("st") and "[sp" not in line for line in loop)
        return not stores, count_macs(loop)

    return max(filter(count_macs, find_loops(assembly)), key=rank)


def estimate_share(workload: Workload, cpu: str, flags: list[str]) -> float:
    command = [str(BUILD / "bin/tosa-run"), str(workload.source()), *flags]
    command += ["--target=aarch64", f"--cpu={cpu}", "--emit=asm"]
    loop = find_hot_loop(subprocess.check_output(command, text=True))
    return estimate_rate(loop, cpu) / estimate_peak(cpu, workload.group)


def report_hot_loops(layers: list[Workload], flags: list[str]) -> str:
    tables = []
    for group in dict.fromkeys(layer.group for layer in layers):
        shares = {
            layer.name: [estimate_share(layer, cpu, flags) for cpu in CPUS]
            for layer in layers
            if layer.group == group
        }
        shares["Median"] = list(
            map(statistics.median, zip(*shares.values(), strict=True))
        )
        rows = [[name, *(f"{x:.0%}" for x in row)] for name, row in shares.items()]
        limits = [estimate_limits(cpu, group) for cpu in CPUS]
        for kind in limits[0]:
            rows.append([f"Limit for {kind}", *(x.get(kind, "–") for x in limits)])
        peaks = ["Peak, MACs a cycle", *(str(estimate_peak(c, group)) for c in CPUS)]
        tables.append(format_table([f"Hot loop, {group}", *CPUS], [peaks, *rows]))
    return "\n".join(tables)
