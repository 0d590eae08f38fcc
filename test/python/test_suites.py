"""tosa-run passes a case only for the right reason."""

import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from tosa_files import ROOT, block, graph, op, run, tensor, write

SUM = block([op("ADD", "x x", "y")], [tensor(t, [2, 2], "INT32") for t in "xy"])
ILLEGAL = block([op("ADD", "x x", "y")], [tensor(t, [2, 2], "INT8") for t in "xy"])
X = np.int32([[1, 2], [3, 4]])
FOREVER = """
func.func @main(%x: tensor<2x2xi32> {tosaic.name = "x"})
    -> (tensor<2x2xi32> {tosaic.name = "y"}) {
  %y = tosaic.while_loop %x : (tensor<2x2xi32>) -> tensor<2x2xi32> cond {
  ^bb0(%v: tensor<2x2xi32>):
    %yes = tosaic.const dense<true> : tensor<i1>
    tosaic.yield %yes : tensor<i1>
  } body {
  ^bb0(%v: tensor<2x2xi32>):
    %flipped = tosaic.bitwise_not %v : (tensor<2x2xi32>) -> tensor<2x2xi32>
    tosaic.yield %flipped : tensor<2x2xi32>
  }
  return %y : tensor<2x2xi32>
}
"""


def case(folder, main=SUM, x=X, y=2 * X, version="0.41", **entries):
    """Writes a case. Its expected result is JSON, under the name of a .npy."""
    write(folder / "test.json", graph(version, main))
    np.save(folder / "x.npy", x)
    write(folder / "expected.json", {"type": y.dtype.name, "data": y.tolist()})
    description = {
        "tosa_file": "test.json",
        "ifm_name": ["x"],
        "ifm_file": ["x.npy"],
        "ofm_name": ["y"],
        "ofm_file": ["y.npy"],
        "expected_result_file": ["expected.npy"],
    }
    write(folder / "desc.json", description | entries)
    return folder


def endless_case(folder):
    case(folder, tosa_file="forever.mlir")
    (folder / "forever.mlir").write_text(FOREVER)


def fails(folder):
    printed = run("tosa-run", folder, status=1)
    assert printed.endswith("0 passed, 1 failed\n")
    return printed


def test_passing_cases(tmp_path):
    case(tmp_path / "valid")
    case(tmp_path / "deeper" / "illegal", ILLEGAL, expected_return_code=2)
    case(tmp_path / "overflow", x=X + 2**30, expected_return_code=1)
    (tmp_path / "loop").symlink_to(tmp_path)
    printed = run("tosa-run", "-j2", "-v", tmp_path)
    assert "ADD 'y': WrongInputType" in printed
    assert printed.endswith("3 passed, 0 failed\n")


def test_one_value_off_by_one(tmp_path):
    printed = fails(case(tmp_path, y=np.int32([[2, 4], [7, 8]])))
    assert "output 'y' at [1, 0] is 6, expected 7; 1 of 4 values differ" in printed


def test_valid_graph_said_to_be_invalid(tmp_path):
    assert "but it is valid" in fails(case(tmp_path, expected_return_code=2))
    assert "but it is valid" in fails(case(tmp_path, expected_failure=True))


def test_invalid_graph_said_to_be_valid(tmp_path):
    assert "WrongInputType" in fails(case(tmp_path, ILLEGAL))


def test_unreadable_graph_breaks_no_rule(tmp_path):
    model = case(tmp_path, ILLEGAL, expected_return_code=2) / "test.json"
    model.write_text(model.read_text()[:-20])
    assert "not valid JSON" in fails(tmp_path)
    model.unlink()
    assert "cannot read" in fails(tmp_path)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"expected_result_file": []}, "nothing says what the outputs must be"),
        ({"ofm_name": ["z"]}, "the graph has no output 'z'"),
        ({"ifm_name": [], "ifm_file": []}, "ifm_name lacks the input 'x'"),
        ({"ifm_file": []}, "ifm_name lists 1 tensors, but ifm_file lists 0"),
        ({"ifm_name": "x"}, "expected array at desc.ifm_name"),
        ({"y": 2 * X.ravel()}, "the tensor is 4xi32, but 'y' is 2x2xi32"),
    ],
)
def test_broken_description(tmp_path, entries, message):
    assert message in fails(case(tmp_path, **entries))


def test_no_cases_is_no_pass(tmp_path):
    assert run("tosa-run", tmp_path, status=1).endswith("0 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("expected", "status"), [(1.0009, 0), (1.0011, 1), (np.nan, 1), (np.inf, 1)]
)
def test_float_tolerance(tmp_path, expected, status):
    main = block([op("ABS", "x", "y")], [tensor(t, [1], "FLOAT") for t in "xy"])
    case(tmp_path, main, np.float32([-1]), np.float32([expected]))
    run("tosa-run", tmp_path, status=status)


@pytest.mark.parametrize(("version", "status"), [("0.41", 0), ("0.80", 1)])
def test_only_old_results_are_wrapped(tmp_path, version, status):
    main = block(
        [op("CAST", "x", "y")], [tensor("x", [1], "INT32"), tensor("y", [1], "INT8")]
    )
    case(tmp_path, main, np.int32([300]), np.int32([300]), version)
    run("tosa-run", tmp_path, status=status)


def test_a_hang_fails_alone_and_is_in_the_report(tmp_path):
    endless_case(tmp_path / "a <&> b")
    case(tmp_path / "next")
    report = tmp_path / "report.xml"
    printed = run("tosa-run", tmp_path, "--timeout=2", "--junit", report, status=1)
    assert printed.endswith("1 passed, 1 failed\n")
    failures = {
        element.get("name"): [f.get("message") for f in element.iter("failure")]
        for element in ElementTree.parse(report).iter("testcase")
    }
    assert failures == {"a <&> b": ["timed out after 2 s"], "next": []}


def test_a_crash_fails_alone(tmp_path):
    endless_case(tmp_path / "a")
    case(tmp_path / "b")
    command = [ROOT / "build" / "bin" / "tosa-run", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as suite:
        workers = Path(f"/proc/{suite.pid}/task/{suite.pid}/children")
        while not workers.read_text():
            time.sleep(0.01)
        os.kill(int(workers.read_text()), signal.SIGKILL)
        printed = suite.stdout.read()
    assert "crashed: Killed" in printed
    assert printed.endswith("1 passed, 1 failed\n")


def reciprocal_case(folder, x, ulp):
    main = block(
        [op("RECIPROCAL", "x", "y", "Reciprocal")],
        [tensor(t, [1], "FP32") for t in "xy"],
    )
    rule = {"mode": "ULP", "data_type": "FP32", "shape": [1], "ulp_info": {"ulp": ulp}}
    meta = {"compliance": {"version": "1.2", "tensors": {"y": rule}}}
    return case(
        folder, main, np.float32([x]), X, "1.0", expected_result_file=[], meta=meta
    )


def test_compliance_is_judged_by_arms_verifier(tmp_path):
    # The nearest f32 to a third is a third of an ULP from it.
    run("tosa-run", reciprocal_case(tmp_path, 3, ulp=0.5))
    assert "tosa_verify exited with 2" in fails(reciprocal_case(tmp_path, 3, ulp=0.1))


def test_references_are_kept_by_content(tmp_path):
    cache = tmp_path / "cache"
    for x, entries in [(3, 1), (3, 1), (4, 2)]:
        run(
            "tosa-run",
            reciprocal_case(tmp_path / "case", x, 0.5),
            "--references",
            cache,
        )
        assert len(list(cache.iterdir())) == entries
