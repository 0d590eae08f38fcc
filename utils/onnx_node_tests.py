#!/usr/bin/env python3
"""Runs the node tests of the `onnx` package on Tosaic's ONNX backend.

A model that is refused, with a reason, is skipped. A result other than the expected one
fails, unless ONNX Runtime gives the same result: then the test is counted as disputed.
"""

import argparse
import re
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import tosaic
from onnx.backend.test import BackendTest, loader
from tosaic import onnx_backend

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    TESTS = {test.name: test for test in loader.load_model_tests(kind="node")}

MESSAGES: dict[str, Any] = {
    "tensor_type": onnx.TensorProto,
    "sequence_type": onnx.SequenceProto,
    "optional_type": onnx.OptionalProto,
}


def read_values(folder: Path, kind: str, infos: Any) -> list[Any]:
    return [
        MESSAGES[info.type.WhichOneof("value")].FromString(
            (folder / f"{kind}_{i}.pb").read_bytes()
        )
        for i, info in enumerate(infos)
    ]


def load(test: Any) -> tuple[onnx.ModelProto, Any]:
    """Returns a test's model and data sets, which older packages keep in files."""
    if test.model:
        return test.model, test.data_sets
    folder = Path(test.model_dir)
    model = onnx.load(folder / "model.onnx")
    return model, [
        (
            read_values(data, "input", model.graph.input),
            read_values(data, "output", model.graph.output),
        )
        for data in sorted(folder.glob("test_data_set_*"))
    ]


def to_arrays(values: Any) -> list[Any]:
    return [
        onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x
        for x in values
    ]


def find_difference(test: Any, expected: Any, actual: Any) -> str:
    try:
        BackendTest.assert_similar_outputs(expected, actual, test.rtol, test.atol)
    except AssertionError as error:
        return " ".join(str(error).split())[:300]
    return ""


def run_peer(model: onnx.ModelProto, inputs: list[Any]) -> Any:
    """Returns ONNX Runtime's outputs, or none if it cannot run the model."""
    names = (info.name for info in model.graph.input)
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString())
        return session.run(None, dict(zip(names, inputs, strict=True)))
    except Exception:  # Its errors have no other class in common.
        return []


def run(name: str) -> tuple[str, str]:
    """Returns the verdict on one test, and the reason for it."""
    test = TESTS[name]
    model, data_sets = load(test)
    prepared = onnx_backend.prepare(model, cache=False)
    for given, expected in data_sets:
        inputs = to_arrays(given)
        try:
            actual = prepared.run(inputs)
        except (tosaic.GraphError, tosaic.UnpredictableError) as error:
            return "failed", str(error)
        except tosaic.Error as error:
            return "skipped", str(error)
        if difference := find_difference(test, to_arrays(expected), actual):
            is_alone = find_difference(test, run_peer(model, inputs), actual)
            return "failed" if is_alone else "disputed", difference
    return "passed", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="", help="a pattern for the tests' names")
    parser.add_argument("--at-least", type=int, default=1, help="tests that must pass")
    parser.add_argument("-v", action="store_true", help="say why each test is skipped")
    parser.add_argument("-j", type=int, default=1, help="tests at a time")
    args = parser.parse_args()

    names = [name for name in sorted(TESTS) if re.search(args.filter, name)]
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(args.j) as pool:
        for name, (verdict, reason) in zip(names, pool.map(run, names), strict=True):
            counts[verdict] += 1
            if reason and (verdict != "skipped" or args.v):
                print(f"{verdict.upper()} {name}: {reason}", flush=True)
    verdicts = ("passed", "failed", "skipped", "disputed")
    print(", ".join(f"{counts[verdict]} {verdict}" for verdict in verdicts))
    return 0 if counts["passed"] >= args.at_least and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
