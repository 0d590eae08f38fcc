"""Writes small TOSA files, and runs the tools on them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
SCHEMAS = ROOT / "include" / "tosaic" / "Serialization"
SEARCH_PATH = os.pathsep.join(
    [str(ROOT / "build" / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
)


def run(*command, status=0, **options):
    """Returns all that a command prints, once it has exited with `status`."""
    result = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {"PATH": SEARCH_PATH, "PYTHONPATH": str(ROOT / "utils")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=120,
        **options,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def tensor(name, shape, dtype, data=None, **fields):
    if data is not None:
        fields["data"] = list(data if isinstance(data, bytes) else data.tobytes())
    return {"name": name, "shape": shape, "type": dtype, **fields}


def op(name, inputs, outputs, table=None, /, **attribute):
    fields = {"op": name, "inputs": inputs.split(), "outputs": outputs.split()}
    if table:
        fields |= {"attribute_type": f"{table}Attribute", "attribute": attribute}
    return fields


def block(operators, tensors, inputs="x", outputs="y", name="main", **fields):
    """A block, with a CONST for each tensor that has data."""
    constants = [
        op("CONST", "", t["name"])
        for t in tensors
        if "data" in t and not t.get("variable")
    ]
    return {
        "name": name,
        "operators": constants + operators,
        "tensors": tensors,
        "inputs": inputs.split(),
        "outputs": outputs.split(),
        **fields,
    }


def branch(name, then, otherwise):
    choice = op("COND_IF", "c c", "y", "CondIf", then_graph=then, else_graph=otherwise)
    return block([choice], [tensor(t, [], "BOOL") for t in "cy"], "c", name=name)


def branch_chain(depth, share):
    """Blocks that each run the next, from one branch or from both."""
    names = ["main", *(f"level{i}" for i in range(1, depth)), "leaf"]
    blocks = [
        branch(name, inner, inner if share else "leaf")
        for name, inner in zip(names, names[1:], strict=False)
    ]
    return [*blocks, block([], [tensor("c", [], "BOOL")], "c", "c", name="leaf")]


def graph(version, *blocks):
    major, minor = map(int, version.split("."))
    numbers = {"_major": major, "_minor": minor, "_patch": 0, "_draft": False}
    if (major, minor) < (0, 80):
        return {"version": numbers, "blocks": list(blocks)}
    regions = [{"name": b["name"], "blocks": [b]} for b in blocks]
    return {"version": numbers, "regions": regions}


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))
    return path


def to_binary(path, schema):
    """Converts a JSON graph with flatc, and returns the new file."""
    run("flatc", "--binary", "--no-warnings", "-o", path.parent, schema, path)
    return path.with_suffix(".bin").rename(path.with_suffix(".tosa"))


def evaluate(model, *flags, **inputs):
    """Runs a model on arrays, and returns its outputs by name."""
    for name, array in inputs.items():
        np.save(model.parent / f"{name}.npy", array)
        flags += (f"--input={name}={model.parent / name}.npy",)
    folder = model.parent / "outputs"
    run("tosa-run", model, "--output-dir", folder, *flags)
    return {file.stem: np.load(file) for file in folder.iterdir()}
