"""Files as people save them give the clean file's result."""

import json
import random
import re

import numpy as np
import pytest
from tosa_files import (
    SCHEMAS,
    block,
    evaluate,
    graph,
    op,
    run,
    tensor,
    to_binary,
    write,
)

X = np.int32([1, 2])
GRAPH = graph(
    "1.0",
    block(
        [op("REVERSE", "x", "y", "Reverse", axis=0)],
        [tensor(name, [2], "INT32") for name in "xy"],
    ),
)


def shuffle_keys(text):
    rng = random.Random(1)
    return json.dumps(
        json.loads(text, object_pairs_hook=lambda p: dict(rng.sample(p, len(p))))
    )


TEXT_HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "comment": lambda text: '// a comment with a " and a [\n' + text,
}
JSON_HABITS = TEXT_HABITS | {
    "bare keys": lambda text: re.sub(r'"(\w+)":', r"\1:", text),
    "key order": shuffle_keys,
    "last commas": lambda text: re.sub(r"(\n *[]}])", r",\1", text),
    "comma, comment": lambda text: re.sub(r"(\n *[]}])", r", // last\n// one\1", text),
    "block comment": lambda text: "/* a comment\n with a [ */" + text,
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "un café").mkdir()
    return tmp_path / "un café"


@pytest.mark.parametrize("habit", JSON_HABITS)
@pytest.mark.parametrize("model", ["MY GRAPH.JSON", "no extension"])
def test_a_case_in_json(folder, model, habit):
    description = {
        "tosa_file": model,
        "ifm_name": ["x"],
        "ifm_file": ["entrée 1.JSON"],
        "ofm_name": ["y"],
        "ofm_file": ["résultat 1.NPY"],
    }
    for name, value in {
        model: GRAPH,
        "entrée 1.JSON": {"type": "int32", "data": X.tolist()},
        "DESC.JSON": description,
    }.items():
        text = JSON_HABITS[habit](json.dumps(value, indent=1, ensure_ascii=False))
        (folder / name).write_bytes(text.encode())
    run("tosa-run", "--test_desc", folder / "DESC.JSON")
    assert np.load(folder / "résultat 1.NPY").tolist() == [2, 1]


@pytest.mark.parametrize("habit", TEXT_HABITS)
@pytest.mark.parametrize("dialect", ["tosaic", "tosa-mlir"])
def test_mlir_text(folder, dialect, habit):
    text = run("tosaic-translate", write(folder / "g.json", GRAPH), "--to", dialect)
    model = folder / "MY GRAPH.MLIR"
    model.write_bytes(TEXT_HABITS[habit](text).encode())
    assert evaluate(model, x=X)["y"].tolist() == [2, 1]
    assert run("tosaic-opt", model) == run("tosaic-opt", input=text)


def test_binary_files(folder):
    model = to_binary(write(folder / "g.json", GRAPH), SCHEMAS / "V1.fbs")
    with open(folder / "entrée 1.NPY", "wb") as file:
        np.save(file, X)
    flag = f"--input=x={file.name}"
    assert evaluate(model.rename(folder / "MY GRAPH.TOSA"), flag)["y"].tolist() == [
        2,
        1,
    ]


@pytest.mark.parametrize(
    "name", ["../y", "{parent}/y", "..", "a/../../y", "..\\y", "y" * 300]
)
def test_an_output_stays_in_its_folder(tmp_path, name):
    name = name.format(parent=tmp_path)
    text = json.dumps(GRAPH).replace('"y"', json.dumps(name))
    (tmp_path / "g.json").write_text(text)
    (result,) = evaluate(tmp_path / "g.json", x=X).values()
    assert result.tolist() == [2, 1]
    assert {path.name for path in tmp_path.iterdir()} == {"g.json", "x.npy", "outputs"}
