"""The ways to compile a graph: a CPU and a mode."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace

from graph import Node, inputs_of, leaf, region, substitute
from tensors import apply

# One for each kind of code that this machine or QEMU can run.
CPUS = {
    "host": [],
    **{cpu: ["--target=x86_64", f"--cpu={cpu}"] for cpu in ("x86-64", "haswell")},
    **{
        cpu: ["--target=aarch64", f"--cpu={cpu}"]
        for cpu in ("cortex-a53", "cortex-a55", "neoverse-n1", "neoverse-v1")
    },
}
# QEMU lacks their instructions, so their code is made but not run.
UNRUNNABLE_CPUS = {
    cpu: ["--target=x86_64", f"--cpu={cpu}"]
    for cpu in (
        "alderlake",
        "skylake-avx512",
        "cascadelake",
        "znver4",
        "sapphirerapids",
    )
}
THREADED_MODES = {f"threads-{n}": [f"--threads={n}"] for n in (2, 3, 5, 8)}
MODES = {
    "default": [],
    **THREADED_MODES,
    "compact": ["--lowering=compact"],
    "unfolded": ["--no-fold"],
    "checked": ["--checked"],
    "quick": ["--effort=quick"],
    "loops": ["--lowering=loops", "--no-fold"],
    "folded": [],
    "assembled": ["--emit=asm"],
}
# The modes of the tuned lowering, each as often as a sample should have it.
TUNED_MODES = ["default"] * 7 + [*THREADED_MODES]
TUNED_MODES += ["compact", "unfolded", "checked", "quick"]


def ballast() -> Node:
    """A costly branch that is not taken. A graph without one is too short to split."""
    x = leaf("input", "i8", [[[[0]]]])
    argument = replace(x)
    wide = apply(
        "tile", [argument], "multiples [1, 128, 128, 1]", shape=(1, 128, 128, 1)
    )
    window = "kernel [64, 64] stride [1, 1] pad [0, 0, 0, 0]"
    pooled = apply("max_pool2d", [wide], window, shape=(1, 65, 65, 1))
    window = window.replace("64", "65")
    costly = apply("max_pool2d", [pooled], window, shape=x.shape)
    then, otherwise = (region([argument], [y]) for y in (costly, argument))
    operands = (leaf("input", "i1", False), x)
    return Node(
        "cond_if", "i8", x.shape, operands, regions=f"then {then} else {otherwise}"
    )


@dataclass(frozen=True)
class Variant:
    cpu: str
    mode: str

    def __str__(self) -> str:
        return f"{self.cpu}/{self.mode}"

    @staticmethod
    def parse(name: str) -> Variant:
        cpu, _, mode = name.partition("/")
        if cpu not in CPUS | UNRUNNABLE_CPUS or mode not in ("", *MODES):
            raise ValueError(name)
        return Variant(cpu, mode or "default")

    @property
    def options(self) -> list[str]:
        return [*(CPUS | UNRUNNABLE_CPUS)[self.cpu], *MODES[self.mode]]

    @property
    def is_guarded(self) -> bool:
        """Against guard pages, the parts of a kernel would run in turn."""
        return self.cpu != "host" or self.mode not in THREADED_MODES

    def adapt(self, outputs: list[Node]) -> list[Node]:
        """The graph to compile, whose first outputs have the values of `outputs`."""
        if self.mode == "folded":
            constants = {x: replace(x, op="const") for x in inputs_of(outputs)}
            return substitute(outputs, constants)
        return [*outputs, ballast()] if self.mode in THREADED_MODES else outputs


def every_kind(seed: int) -> list[Variant]:
    """The default on every CPU, and every other mode on some CPU."""
    choice = random.Random(f"variants {seed}").choice
    return [Variant(cpu, "default") for cpu in CPUS] + [
        Variant(choice([*(UNRUNNABLE_CPUS if mode == "assembled" else CPUS)]), mode)
        for mode in MODES
        if mode != "default"
    ]


def sample(seed: int) -> list[Variant]:
    """One tuned variant, on each CPU in turn, and a share of the others."""
    source = random.Random(f"sample {seed}")
    shares = {"loops": 0.2, "folded": 0.2, "assembled": 0.04}
    return [
        Variant([*CPUS][seed % len(CPUS)], source.choice(TUNED_MODES)),
        *(v for v in every_kind(seed) if source.random() < shares.get(v.mode, 0)),
    ]
