"""Arm's reference model reads what Tosaic exports, and tosa-run stands in for it."""

import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tosa_files import ROOT, run, write

ACCUMULATE = """
tosaic.variable @total : tensor<2xf32> = dense<[1.0, 10.0]> : tensor<2xf32>
func.func @main(%x: tensor<2xf32> {tosaic.name = "x"})
    -> (tensor<2xf32> {tosaic.name = "y"}) {
  %before = tosaic.variable_read @total : tensor<2xf32>
  %sum = tosaic.add %before, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  tosaic.variable_write @total, %sum : tensor<2xf32>
  %y = tosaic.sub %before, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
"""
DIVIDE = """
!t = tensor<2xi32>
func.func @main(%x: !t {tosaic.name = "x"}) -> (!t {tosaic.name = "y"}) {
  %six = tosaic.const dense<6> : !t
  %q = tosaic.intdiv %six, %x : (!t, !t) -> !t loc("quotient")
  %y = tosaic.abs %q : (!t) -> !t
  return %y : !t
}
"""
BOTH = ["tosa_reference_model", "tosa-run"]


def export(folder, source, x, **entries):
    """Writes a case of one input and one output, and returns its desc.json."""
    run("tosaic-translate", "-", "--to=tosa", "-o", folder / "g.tosa", input=source)
    np.save(folder / "x.npy", x)
    description = {
        "tosa_file": "g.tosa",
        "ifm_name": ["x"],
        "ifm_file": ["x.npy"],
        "ofm_name": ["y"],
        "ofm_file": ["y.npy"],
    }
    return write(folder / "desc.json", description | entries)


@pytest.mark.parametrize("flags", [[], ["--constants-after"]])
@pytest.mark.parametrize("example", ["attention-f32", "gcd-loop", "orientation-i8"])
def test_exported_examples(tmp_path, example, flags):
    case = shutil.copytree(ROOT / "examples" / example, tmp_path / example)
    run(
        "tosaic-translate",
        case / "graph.mlir",
        "--to=tosa",
        "-o",
        case / "g.tosa",
        *flags,
    )
    entries = json.loads((case / "desc.json").read_text()) | {"tosa_file": "g.tosa"}
    entries["ofm_file"] = [f"{name}.npy" for name in entries["ofm_name"]]
    description = write(case / "desc.json", entries)

    run("tosa-run", description)
    run("tosa_reference_model", "--test_desc", description)
    for ours, oracle in zip(
        entries["ofm_file"], entries["expected_result_file"], strict=True
    ):
        assert_allclose(np.load(case / ours), np.load(case / oracle), 0, 1e-5)


@pytest.mark.parametrize("program", BOTH)
def test_variables_last_through_their_files(tmp_path, program):
    files = {"variable_name": ["total"], "variable_file": ["total.npy"]}
    description = export(tmp_path, ACCUMULATE, np.float32([2, 3]), **files)
    run(program, "--test_desc", description)
    assert_array_equal(np.load(tmp_path / "y.npy"), [-1, 7])
    assert_array_equal(np.load(tmp_path / "total.npy"), [3, 13])

    run(
        program, "--test_desc", description, "--initialize_variable_tensor_from_numpy=1"
    )
    assert_array_equal(np.load(tmp_path / "y.npy"), [1, 10])
    assert_array_equal(np.load(tmp_path / "total.npy"), [5, 16])


@pytest.mark.parametrize("program", BOTH)
def test_flags_replace_entries(tmp_path, program):
    description = export(tmp_path, DIVIDE, np.int32([0, 0]))
    np.save(tmp_path / "other.npy", np.int32([-2, 6]))
    (tmp_path / "out").mkdir()
    flags = ["--ifm_file=other.npy", "--ofm_file=z.npy"]
    flags += ["--tosa_level=EIGHTK", "--output_dir", tmp_path / "out"]
    run(program, "--test_desc", description, *flags)
    assert_array_equal(np.load(tmp_path / "out" / "z.npy"), [3, 1])


def test_the_extension_chooses_the_format(tmp_path):
    run("tosaic-translate", "-", "-o", tmp_path / "g.TOSA", input=DIVIDE)
    assert (tmp_path / "g.TOSA").read_bytes()[4:8] == b"TOSA"


def test_intermediates(tmp_path):
    description = export(tmp_path, DIVIDE, np.int32([-2, 6]))
    run("tosa-run", "--test_desc", description, "--dump_intermediates=1")
    assert_array_equal(np.load(tmp_path / "quotient.npy"), [-3, 1])


@pytest.mark.parametrize("program", BOTH)
def test_unpredictable(tmp_path, program):
    description = export(
        tmp_path, DIVIDE.replace("intdiv", "add"), np.int32([1, 2**31 - 1])
    )
    run(program, "--test_desc", description, "--validate_only=1")
    assert not (tmp_path / "y.npy").exists()
    run(program, "--test_desc", description, status=1)


@pytest.mark.parametrize("program", BOTH)
def test_rank_past_the_level(tmp_path, program):
    source = DIVIDE.replace("<2x", "<1x1x1x1x1x1x2x")
    description = export(tmp_path, source, np.ones([1] * 6 + [2], np.int32))
    run(program, "--test_desc", description, "--tosa_level=EIGHTK", status=2)


@pytest.mark.parametrize("file", ["../y.npy", "link/y.npy", "{outside}/y.npy"])
def test_nothing_is_written_outside_the_folder(tmp_path, file):
    case = tmp_path / "case"
    case.mkdir()
    (case / "link").symlink_to(tmp_path)
    entries = {"ofm_file": [file.format(outside=tmp_path)]}
    description = export(case, DIVIDE, np.int32([1, 1]), **entries)
    assert "lies outside" in run("tosa-run", "--test_desc", description, status=3)
    assert not (tmp_path / "y.npy").exists()


def test_arms_runner_drives_tosaic(tmp_path):
    generate = ["--filter=^sub$", "--target-dtype=fp32", "--target-shape=3,5"]
    run("tosa_verif_build_tests", *generate, "--test-type=positive", "-o", tmp_path)
    count = len(list(tmp_path.rglob("desc.json")))
    assert count > 0
    printed = run(
        "tosa_verif_run_tests", "-r", "-t", tmp_path, "-s", "tosaic_sut", cwd=tmp_path
    )
    assert f"Totals (tosaic_sut): {count} expected_pass" in printed
