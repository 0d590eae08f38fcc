"""Runs Android's NNAPI test specs. A spec is a program: run only trusted ones."""

import argparse
import functools
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import tosaic
from tosaic.nnapi.runner import Verdict, check_options, run_spec


def _find_specs(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    return sorted(p for p in path.rglob("*") if p.name.lower().endswith(".mod.py"))


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 0 only if every case passed."""
    parser = argparse.ArgumentParser("python -m tosaic.nnapi", description=__doc__)
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a spec, or a folder"
    )
    parser.add_argument("--target", default="host", help="host, aarch64 or x86_64")
    parser.add_argument("--cpu", default="", help="an LLVM CPU name")
    parser.add_argument("-j", type=int, default=1, metavar="N", help="specs at a time")
    args = parser.parse_args(arguments)

    specs = []
    for path in args.paths:
        if not (found := _find_specs(path)):
            parser.error(f"{path} is neither a spec nor a folder with .mod.py files")
        specs += found
    options = {"target": args.target, "cpu": args.cpu, "cache": False}
    try:
        check_options(options)
    except tosaic.Error as error:
        parser.error(str(error))

    counts: Counter[Verdict] = Counter()
    whole = 0
    with ProcessPoolExecutor(max(args.j, 1)) as pool:
        results = pool.map(functools.partial(run_spec, options=options), specs)
        for spec, outcomes in zip(specs, results, strict=True):
            counts.update(outcome.verdict for outcome in outcomes)
            others = [o for o in outcomes if o.verdict is not Verdict.PASSED]
            whole += not others
            for outcome in others:
                print(f"{outcome.verdict.name} {spec} {outcome.case}: {outcome.reason}")

    print(f"{whole} of {len(specs)} specs passed whole")
    shown = [v for v in Verdict if counts[v] or v is not Verdict.SKIPPED]
    print(", ".join(f"{counts[verdict]} {verdict.value}" for verdict in shown))
    return 0 if whole == len(specs) else 1


if __name__ == "__main__":
    sys.exit(main())
