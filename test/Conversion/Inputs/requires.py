"""Runs each REQUIRE in requires.txt on both sides of its limit."""

import subprocess
import sys
from pathlib import Path


def run(path, operator, operands, result, *options):
    op, _, attributes = operator.partition(" ")
    lines, types = [], []
    for i, operand in enumerate(operands.replace(", ...", ", 0" * 511).split("; ")):
        elements, shape = operand.split(" : ")
        types.append(f"tensor<{shape}>")
        lines.append(f"%{i} = tosaic.const dense<{elements}> : {types[-1]}")
    names = ", ".join(f"%{i}" for i in range(len(types)))
    signature = f"({', '.join(types)}) -> tensor<{result}>"
    lines.append(f'%y = tosaic.{op} {names} {attributes} : {signature} loc("y")')
    lines.append(f"return %y : tensor<{result}>")
    header = f"func.func @main() -> tensor<{result}> {{"
    path.write_text("\n".join([header, *lines, "}"]))
    command = ["tosa-run", path, "--checked", *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def main(path):
    faults = []
    _, *cases = Path(__file__).with_suffix(".txt").read_text().split("\n\n")
    for case in cases:
        operator, operands, rest = (line.strip() for line in case.splitlines())
        result, legal, illegal, report = rest.split("; ")
        subject = f"{operator.split()[0].upper()} 'y'"
        done = run(path, operator, operands.replace("?", legal), result, "--no-fold")
        if done.returncode != 0:
            faults.append(f"{operator} with {legal}: {done.stderr}")
        # The folder meets the failure first, and must leave it to be reported.
        done = run(path, operator, operands.replace("?", illegal), result)
        if done.returncode != 1 or not all(s in done.stderr for s in (subject, report)):
            faults.append(f"{operator} with {illegal}: {done.returncode} {done.stderr}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1] + ".mlir"))
