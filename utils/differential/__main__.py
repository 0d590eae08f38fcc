"""Compares Tosaic with Arm's reference model on seeded random graphs.

Each graph runs on the tuned lowering for every CPU, and once in each other mode.
A graph that fails is shrunk, and saved with its inputs and expected outputs.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib import metadata
from multiprocessing.pool import ThreadPool
from pathlib import Path

from graph import operators_of
from networks import NetworkGenerator
from optimisations import REQUIRED, find_optimisations
from tester import OracleError, Tester
from variants import CPUS, MODES, Variant, every_kind, sample


@dataclass
class Record:
    """What became of one graph."""

    seed: int
    operators: int
    is_predictable: bool = True
    variants: list[str] = field(default_factory=list)
    optimisations: list[str] = field(default_factory=list)
    fault: str = ""


def test(options: argparse.Namespace, seed: int) -> Record:
    tester = Tester(options.tools, options.reference_model)
    outputs = NetworkGenerator(seed).network()
    record = Record(seed, len(operators_of(outputs)))
    variants = options.variants or (sample if options.sample else every_kind)(seed)
    try:
        expected = tester.expect(outputs)
        record.is_predictable = expected is not None
        if expected is None and all(v.mode != "checked" for v in variants):
            variants = [*variants, Variant("host", "checked")]
        record.variants = list(map(str, variants))
        failed = [v for v in variants if tester.check(outputs, expected, v)]
        if failed:
            record.fault = f"fails on {' '.join(map(str, failed))}\n  "
            folder = options.failures / f"seed-{seed}"
            record.fault += tester.keep(outputs, failed[0], folder)
        elif options.optimisations and expected:
            found = find_optimisations(options.tools, outputs, variants)
            record.optimisations = sorted(found)
    except OracleError as error:
        record.fault += f"has no expected result: {str(error)[:600]}"
    return record


def print_counts(title: str, names: Iterable[str]) -> None:
    counts = sorted(Counter(names).items())
    print(f"{title}:", ", ".join(f"{name} {count}" for name, count in counts))


def summarise(records: Sequence[Record], needs_optimisations: bool) -> bool:
    """Prints the totals, and returns whether all is well."""
    sizes = [record.operators for record in records]
    compared = [record for record in records if record.is_predictable]
    runs = [Variant.parse(name) for record in compared for name in record.variants]
    print(
        f"{len(records)} graphs of {min(sizes)} to {max(sizes)} operators,"
        f" {sum(sizes) / len(sizes):.1f} on average;"
        f" {len(records) - len(compared)} are unpredictable"
    )
    print_counts(f"{len(runs)} runs of the rest, by mode", (run.mode for run in runs))
    print_counts("By CPU", (run.cpu for run in runs))
    missing: list[str] = []
    if needs_optimisations:
        fired = [name for record in records for name in record.optimisations]
        print_counts("Graphs by optimisation", fired)
        missing = sorted(REQUIRED - set(fired))
    if missing:
        print("Never fired:", ", ".join(missing))
    failed = sorted(record.seed for record in records if record.fault)
    if failed:
        print("Failed seeds:", *failed)
    print(f"{len(records) - len(failed)} passed, {len(failed)} failed")
    return not failed and not missing


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/differential", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20, help="the number of graphs")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--sample",
        action="store_true",
        help="run each graph on a few variants that its seed chooses",
    )
    choice.add_argument(
        "--variants",
        nargs="+",
        type=Variant.parse,
        metavar="CPU[/MODE]",
        help=f"CPUs: {', '.join(CPUS)}; modes: {', '.join(MODES)}",
    )
    parser.add_argument(
        "--optimisations",
        action="store_true",
        help="count the graphs in which each one fired, and fail if one never did",
    )
    parser.add_argument("-j", type=int, default=1, help="the graphs to test at once")
    parser.add_argument(
        "--log",
        type=Path,
        default=Path(os.devnull),
        help="append each result here, and skip the seeds that are there already",
    )
    parser.add_argument("--tools", type=Path, default=Path("build/bin"))
    parser.add_argument(
        "--reference-model",
        type=Path,
        # The command of that name starts Python first, which takes far longer.
        default=metadata.distribution("tosa-tools").locate_file(
            "tosa_tools/bin/tosa_reference_model"
        ),
    )
    parser.add_argument("--failures", type=Path, default=Path("build/differential"))
    options = parser.parse_args()
    if options.count < 1 or options.j < 1:
        parser.error("--count and -j must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    seeds = range(options.first, options.first + options.count)
    with options.log.open("a+") as log, ThreadPool(options.j) as pool:
        log.seek(0)
        records = [Record(**json.loads(line)) for line in log]
        records = [record for record in records if record.seed in seeds]
        pending = sorted(set(seeds) - {record.seed for record in records})
        for record in pool.imap_unordered(partial(test, options), pending):
            records.append(record)
            print(json.dumps(asdict(record)), file=log, flush=True)
            if record.fault:
                print(f"seed {record.seed} {record.fault}", flush=True)
    return 0 if summarise(records, options.optimisations) else 1


if __name__ == "__main__":
    sys.exit(main())
