"""Finds, in the IR between passes, which optimisations a graph has been through."""

from __future__ import annotations

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from graph import Node, module
from tester import execute
from variants import TUNED_MODES, Variant

# The products that each lane of a dot instruction sums.
GROUPS = {"float": 1, "word": 1, "word_pair": 2, "byte_quad": 4, "byte_matrix": 8}
CONTRACT = r"tosaic_cpu\.contract"
WITHIN_KERNEL = r"(?s:(?!func\.func).)*?"
# What each optimisation leaves in the IR, by the pass after which to look.
TRACES = {
    "tosaic-tabulate": {"tabulated function": r'dense<"0x808182838485'},
    "tosaic-outline-kernels": {
        **{f"dot {form}": rf"{CONTRACT} {form} " for form in GROUPS},
        "Winograd in int8": rf"{CONTRACT} word.*winograd",
        "Winograd in f32": rf"{CONTRACT} float.*winograd",
        "48-bit sums in f64": rf"{CONTRACT} .*xf64>\)",
        "zeros skipped": rf"{CONTRACT} sparse_float",
        "depthwise kernel": r"call @depthwise_",
        "fused RESCALE": rf"{CONTRACT}{WITHIN_KERNEL}apply_scale",
        "fused reduction": rf'"reduction"{WITHIN_KERNEL}linalg\.generic',
        "RESCALE without sign": r"ignore_sign = true",
        "shared kernel": r"call (@\w+\()(?s:.*)call \1",
        "threads": r"scf\.parallel",
    },
    "tosaic-vectorize": {
        "table in registers": r"tosaic_cpu\.lookup",
        "output over input": r"tosaic\.lead",
    },
}
REQUIRED = {name for traces in TRACES.values() for name in traces}
REQUIRED |= {"spread sums", "padding in place", "concatenation in place"}


def find_spread_sums(ir: str) -> Iterator[str]:
    """Weights are then packed in groups of several instructions' worth."""
    for form, group in re.findall(rf"{CONTRACT} (\w+) ins\(.*?x(\d+)x[if]\d+>\)", ir):
        if int(group) > GROUPS.get(form, int(group)):
            yield "spread sums"


def find_placements(ir: str) -> Iterator[str]:
    """A contraction then writes part of a buffer, and other kernels the rest."""
    bases = dict(re.findall(r"(%\w+) = tosaic_cpu\.view (%\w+)", ir))
    writers = defaultdict(list)
    for kind, output in re.findall(r"call @([a-z]+)_\d+\([^)]*?(%\w+)\)", ir):
        if output in bases:
            writers[bases[output]].append(kind)
    for kinds in writers.values():
        if {"contraction", "depthwise", "winograd"} & set(kinds):
            if "fill" in kinds:
                yield "padding in place"
            if len(kinds) - kinds.count("fill") > 1:
                yield "concatenation in place"


def find_optimisations(
    tools: Path, outputs: list[Node], variants: Sequence[Variant]
) -> set[str]:
    found: set[str] = set()
    for variant in variants:
        if variant.mode not in TUNED_MODES:
            continue
        # The pipeline has the options of tosa-run, but for those of LLVM.
        options = [text[2:] for text in variant.options if "effort" not in text]
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
            file.write(module(variant.adapt(outputs)))
            file.flush()
            run = execute(
                tools / "tosaic-opt",
                file.name,
                *(
                    f"--tosaic-stage-{stage}={' '.join(options)}"
                    for stage in ("tosaic", "linalg", "vector")
                ),
                f"--mlir-print-ir-after={','.join(TRACES)}",
                "--mlir-elide-elementsattrs-if-larger=256",
                "--mlir-disable-threading",
            )
        run.check_returncode()
        for name, ir in re.findall(
            r"(?s)\(([\w-]+)\) //-+ //(.*?)(?=// -+//|$)", run.stderr
        ):
            found.update(
                key for key, trace in TRACES[name].items() if re.search(trace, ir)
            )
            if name == "tosaic-outline-kernels":
                found.update(find_spread_sums(ir), find_placements(ir))
    return found
