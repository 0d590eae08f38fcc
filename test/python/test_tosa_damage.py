"""A TOSA file that is damaged gets a clear answer."""

import json
import os
import random
import subprocess

import pytest
from tosa_files import ROOT, block, branch, branch_chain, graph, op, run, tensor, write


def ints(names):
    return [tensor(name, [2], "INT32") for name in names]


BROKEN = {
    "'z' is undefined": (3, [block([op("ABS", "z", "y")], ints("xy"))]),
    "no operator gives it": (3, [block([op("ABS", "z", "y")], ints("xyz"))]),
    "has a cycle": (
        3,
        [block([op("ABS", "z", "y"), op("ABS", "y", "z")], ints("xyz"))],
    ),
    "defined twice": (3, [block([op("ABS", "x", "y")] * 2, ints("xy"))]),
    "declared twice": (3, [block([op("ABS", "x", "y")], ints("xyy"))]),
    "a shape cannot be a variable": (
        3,
        [block([], [tensor("y", [2], "SHAPE", variable=True)], "")],
    ),
    "the block 'gone' is undefined": (3, [branch("main", "gone", "gone")]),
    "runs itself": (3, [branch("main", "main", "main")]),
    "WrongInputList": (2, [block([op("ABS", "x nowhere", "y")], ints("xy"))]),
    "WrongOutputList": (2, [block([op("ABS", "x", "")], ints("xy"))]),
    "WrongAttribute": (2, [block([op("REVERSE", "x", "y")], ints("xy"))]),
    "DimensionSmallerOne": (2, [block([], [tensor("x", [-3], "INT8")], outputs="x")]),
    "ConstantShapeMismatch": (2, [block([], [tensor("y", [2], "INT32", b"1")], "")]),
    "lie outside the file": (
        3,
        [block([], [tensor("y", [2], "INT32", b"", offset=2**63, size=8)], "")],
    ),
}


@pytest.mark.parametrize("message", BROKEN)
def test_broken_graph(tmp_path, message):
    status, blocks = BROKEN[message]
    model = write(tmp_path / "graph.json", graph("1.0", *blocks))
    printed = run("tosaic-translate", model, status=status)
    assert message in printed and str(model) in printed


def test_the_deepest_nesting_is_read(tmp_path):
    model = write(tmp_path / "graph.json", graph("1.0", *branch_chain(64, share=False)))
    assert run("tosaic-translate", model).count("tosaic.cond_if") == 64


def test_a_long_chain_in_reverse_order(tmp_path):
    names = ["x", *(f"t{i}" for i in range(50_000)), "y"]
    operators = [op("ABS", a, b) for a, b in zip(names, names[1:], strict=False)]
    model = write(
        tmp_path / "g.json", graph("1.0", block(operators[::-1], ints(names)))
    )
    assert run("tosaic-translate", model).count("tosaic.abs") == len(operators)


REVERSE = block([op("REVERSE", "x", "y", "Axis", axis=0)], ints("xy"))
CLEAN = json.dumps(graph("0.41", REVERSE), indent=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        (CLEAN[:100], "not valid JSON"),
        ('{"type": "int8"}', "not a TOSA graph: it has no version"),
        (CLEAN.replace("41", "57"), "TOSA version 0.57 is unknown"),
        (CLEAN.replace("41", '"30"'), """the version's _minor is "30", must be an"""),
        (CLEAN.replace("axis", "axes"), "unknown field: axes"),
    ],
    ids=lambda value: value[:20],
)
def test_unreadable_json(tmp_path, text, message):
    (tmp_path / "graph.json").write_text(text)
    assert message in run("tosaic-translate", tmp_path / "graph.json", status=3)


def test_damaged_binary_never_crashes(tmp_path):
    model = tmp_path / "graph.tosa"
    source = ROOT / "examples" / "gcd-loop" / "graph.mlir"
    run("tosaic-translate", source, "--to=tosa", "-o", model)
    whole = model.read_bytes()

    model.write_bytes(whole[: len(whole) // 2])
    assert "damaged or cut short" in run("tosaic-translate", model, status=3)

    rng = random.Random(0)
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        model.write_bytes(damaged)
        command = [ROOT / "build" / "bin" / "tosaic-translate", model]
        assert subprocess.run(command, capture_output=True).returncode in (0, 2, 3)


def test_a_full_disk_is_an_error():
    source = ROOT / "examples" / "gcd-loop" / "graph.mlir"
    printed = run("tosaic-translate", source, "-o", "/dev/full", status=3)
    assert "cannot write '/dev/full': No space left" in printed


@pytest.mark.parametrize(
    "command", [["tosaic-translate"], ["tosa-run", "--emit=linalg"]]
)
def test_a_closed_pipe_is_an_error(command):
    reader, writer = os.pipe()
    os.close(reader)
    source = ROOT / "examples" / "gcd-loop" / "graph.mlir"
    result = subprocess.run(
        [ROOT / "build" / "bin" / command[0], *command[1:], source],
        stdout=writer,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(writer)
    assert (result.returncode, "Broken pipe" in result.stderr) == (3, True)
