"""Runs the cases of a spec, and judges them as NNAPI's own tests do."""

import enum
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import tosaic
from tosaic._specialize import compile_specialized
from tosaic.nnapi.graph import Graph, Operation, Role, Tensor, serialize
from tosaic.nnapi.spec import Case, read_cases

Compiler = Callable[[bytes], tosaic.Model]


class Verdict(enum.Enum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Outcome:
    """What became of one case, and why unless it passed."""

    case: str
    verdict: Verdict
    reason: str = ""


def _get_tolerances(graph: Graph, output: Tensor, steps: int) -> tuple[float, float]:
    """Return the absolute and the relative error that NNAPI allows."""
    if output.dtype.kind == "b":
        return 0, 0
    if output.dtype.kind != "f":
        return steps if output.dtype.itemsize == 1 else 1, 0
    if graph.relaxed or any(t.type == "TENSOR_FLOAT16" for t in graph.tensors.values()):
        return 5 * 2**-10, 5 * 2**-10
    return 1e-5, 5 * 2**-23


def _compare(graph: Graph, results: Mapping[str, np.ndarray], steps: int) -> str:
    """Describe the first output that is wrong, if any is."""
    for output in graph.find(Role.OUTPUT).values():
        actual = results[output.name].astype(np.float64).ravel()
        expected = output.get_stored().astype(np.float64).ravel()
        if actual.size != expected.size:
            return f"'{output.name}' has {actual.size} values, expected {expected.size}"
        atol, rtol = _get_tolerances(graph, output, steps)
        (wrong,) = np.nonzero(~np.isclose(actual, expected, rtol, atol))
        if wrong.size:
            first = wrong[0]
            return (
                f"'{output.name}'[{first}] is {actual[first]}, expected "
                f"{expected[first]}; {wrong.size} of {actual.size} differ"
            )
    return ""


def _run_case(case: Case, compile_model: Compiler, steps: int) -> Outcome:
    def conclude(failure: str) -> Outcome:
        return Outcome(
            case.name, Verdict.FAILED if failure else Verdict.PASSED, failure
        )

    model = None
    try:
        model, _ = compile_specialized(
            lambda names: compile_model(serialize(case.graph, names))
        )
        inputs = {
            tensor.name: tensor for tensor in case.graph.find(Role.INPUT).values()
        }
        results = model.run({i.name: inputs[i.name].get_stored() for i in model.inputs})
        if case.must_fail:
            return conclude("ran, but must fail")
        return conclude(_compare(case.graph, results, steps))
    except tosaic.Error as error:
        reason = str(error).removeprefix("<bytes>: ")
        if model is None and not isinstance(error, tosaic.GraphError):
            return Outcome(case.name, Verdict.SKIPPED, reason)
        return conclude("" if case.must_fail else reason)
    except (LookupError, OverflowError, TypeError, ValueError) as error:
        return conclude(f"the spec is faulty: {error}")


def check_options(options: Mapping[str, Any]) -> None:
    """Raise the error, such as an unknown CPU, that would stop every case."""
    x = Tensor("TENSOR_FLOAT32", [1], name="x", role=Role.INPUT, values=[0])
    y = Tensor("TENSOR_FLOAT32", [1], name="y", role=Role.OUTPUT)
    graph = Graph({"x": x, "y": y}, [Operation("NEG", ["x"], ["y"])])
    tosaic.compile(serialize(graph, frozenset()), **options)(x.get_stored())


def run_spec(path: Path, options: Mapping[str, Any]) -> list[Outcome]:
    """Run every case of a spec. The options are those of `tosaic.compile`."""
    try:
        cases = read_cases(path)
    except (Exception, SystemExit) as error:
        return [Outcome("spec", Verdict.FAILED, f"{type(error).__name__}: {error}")]
    if not cases:
        return [Outcome("spec", Verdict.FAILED, "it has no examples")]

    # Cases that differ only in their values or tolerances share a model.
    compile_model = functools.cache(lambda text: tosaic.compile(text, **options))
    # NNAPI's own tests allow its whole MobileNets three steps, by their name.
    steps = 3 if "mobilenet" in path.name else 1
    return [_run_case(case, compile_model, steps) for case in cases]
