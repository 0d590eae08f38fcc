"""Times Tosaic beside other runtimes, and checks that their outputs agree."""

import argparse
import dataclasses
import json
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import matplotlib

from . import report
from .hot_loops import report_hot_loops
from .instructions import report_instructions
from .measure import TOSAIC, Settings, measure, measure_peak
from .operators import SIZES, Case, list_cases, report_operators
from .peers import PEERS
from .scale import Job, list_jobs, report_scale
from .workloads import CACHE, Workload, list_layers, list_models

SHARED_MODELS = Path(__file__).parents[2] / "shared/models"
MODEL_SUITES = ["models", "shipping", "instructions"]

Named = TypeVar("Named", Workload, Case, Job)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "suite", choices=[*MODEL_SUITES, "layers", "hot-loops", "operators", "scale"]
    )
    parser.add_argument(
        "--models",
        type=Path,
        default=SHARED_MODELS,
        metavar="DIR",
        help="a folder of .tflite and .onnx files",
    )
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="the workloads to time"
    )
    parser.add_argument(
        "--peers",
        metavar="REGEX",
        help="the peers to time; LiteRT for layers and all for models",
    )
    parser.add_argument(
        "--threads", type=int, nargs="+", help="1 for layers, and 1 2 for models"
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--seconds", type=float, default=0.2, help="the length of one round"
    )
    parser.add_argument(
        "--flags", type=shlex.split, default=[], help="more flags for tosa-run"
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=CACHE,
        metavar="DIR",
        help="where the table, the chart and the JSON go",
    )
    arguments = parser.parse_args()
    if arguments.suite in MODEL_SUITES and not arguments.models.is_dir():
        parser.error(f"{arguments.models} is not a folder; name one with --models")
    return arguments


def select(items: Iterable[Named], pattern: str) -> list[Named]:
    chosen = [item for item in items if re.search(pattern, item.name)]
    return chosen or sys.exit(f"no workload matches '{pattern}'")


def select_workloads(arguments: argparse.Namespace) -> list[Workload]:
    whole = arguments.suite in MODEL_SUITES
    return select(
        list_models(arguments.models) if whole else list_layers(), arguments.only
    )


def make_table(arguments: argparse.Namespace, settings: Settings) -> str:
    """Runs one of the suites that have no chart."""
    if arguments.suite == "operators":
        sizes = [select(list_cases(size), arguments.only) for size in SIZES]
        return report_operators(sizes, settings, measure_peak())
    if arguments.suite == "scale":
        return report_scale(select(list_jobs(), arguments.only))
    workloads = select_workloads(arguments)
    if arguments.suite == "hot-loops":
        return report_hot_loops(workloads, arguments.flags)
    if arguments.suite == "instructions":
        return report_instructions(workloads, arguments.flags)
    # Only this suite needs Tosaic's Python package.
    from .shipping import measure_shipping

    return measure_shipping(workloads, settings)


def main() -> int:
    arguments = parse_arguments()
    whole = arguments.suite in MODEL_SUITES
    pattern = arguments.peers or ("" if whole else "LiteRT")
    peers = [name for name in PEERS if re.search(pattern, name, re.IGNORECASE)]
    settings = Settings(peers, arguments.rounds, arguments.seconds, arguments.flags)

    arguments.output.mkdir(parents=True, exist_ok=True)
    stem = arguments.output / arguments.suite
    if arguments.suite not in ("layers", "models"):
        text = make_table(arguments, settings)
        print(text, end="")
        stem.with_suffix(".md").write_text(text)
        return 0

    workloads, peak = select_workloads(arguments), measure_peak()
    results = []
    for threads in arguments.threads or ([1, 2] if whole else [1]):
        for workload in workloads:
            result = measure(workload, threads, settings)
            results.append(result)
            times = (f"{name} {t.us:.1f} us" for name, t in result.timings.items())
            print(f"{workload.name}: {', '.join(times)}", file=sys.stderr)

    text = report.format_report(results, peers, peak, costs=whole)
    print(text, end="")
    stem.with_suffix(".md").write_text(text)
    records = [dataclasses.asdict(result) for result in results]
    stem.with_suffix(".json").write_text(json.dumps({"peak": peak, "results": records}))
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        report.draw_chart(results, stem.with_suffix(".svg"))
    return int(
        any(
            TOSAIC not in r.timings or r.timings[TOSAIC].disagreement > 1
            for r in results
        )
    )


if __name__ == "__main__":
    sys.exit(main())
