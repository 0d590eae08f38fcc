#!/usr/bin/env python3
"""Writes each example's inputs, expected results and desc.json.

The results come from Arm's reference model, which runs the graph as a TOSA file.
Needs `tosaic-translate`, and `tosa_reference_model` from tosa-tools, on the PATH.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Tensors = dict[str, npt.NDArray[Any]]
EXAMPLES = Path(__file__).resolve().parent


def write_case(
    name: str, inputs: Tensors, outputs: list[str], *, valid: bool = True
) -> None:
    folder = EXAMPLES / name
    for tensor, values in inputs.items():
        np.save(folder / f"{tensor}.npy", values)
    description: dict[str, object] = {
        "tosa_file": "graph.mlir",
        "ifm_name": list(inputs),
        "ifm_file": [f"{tensor}.npy" for tensor in inputs],
        "ofm_name": outputs,
        "ofm_file": [f"{tensor}.npy" for tensor in outputs],
        "expected_return_code": 0 if valid else 2,
    }
    if valid:
        expected = [f"expected-{tensor}.npy" for tensor in outputs]
        description["expected_result_file"] = expected
        with tempfile.TemporaryDirectory() as scratch:
            graph, desc = Path(scratch, "graph.tosa"), Path(scratch, "desc.json")
            translate = ["tosaic-translate", str(folder / "graph.mlir"), "--to", "tosa"]
            subprocess.run([*translate, "-o", graph], check=True)
            files = {
                "tosa_file": graph.name,
                "ifm_file": [str(folder / f"{tensor}.npy") for tensor in inputs],
                "ofm_file": [str(folder / file) for file in expected],
            }
            desc.write_text(json.dumps(description | files))
            subprocess.run(["tosa_reference_model", "--test_desc", desc], check=True)
    (folder / "desc.json").write_text(json.dumps(description, indent=2) + "\n")


def main() -> None:
    random = np.random.default_rng(0)

    y, x = np.mgrid[:12, :12]
    stripes = np.stack([y, x, y + x, y - x]) % 4 == 0
    images = stripes * 180 + random.integers(0, 60, stripes.shape) - 128
    write_case(
        "orientation-i8",
        {"images": images[..., None].astype(np.int8)},
        ["scores", "classes"],
    )

    tokens = {
        name: random.normal(size=(2, 10, 16)).astype(np.float32)
        for name in ("queries", "keys", "values")
    }
    write_case("attention-f32", tokens, ["attended"])

    common, a, b = random.integers(1, 1000, (3, 20), dtype=np.int32)
    write_case("gcd-loop", {"a": common * a, "b": common * b}, ["divisors"])

    image = np.arange(16, dtype=np.int8).reshape(1, 4, 4, 1)
    write_case("refused-pool", {"image": image}, ["pooled"], valid=False)


if __name__ == "__main__":
    main()
