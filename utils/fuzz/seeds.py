"""Writes the fuzzers' seeds, a folder for each reader, into the folder given.

They are the examples, the files and models that the tests make, random graphs, and
the node tests of the `onnx` package.
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import pytest
from graph import module
from networks import NetworkGenerator
from onnx_node_tests import TESTS, load, to_arrays

ROOT = Path(__file__).parents[2]
MAX_BYTES = 4096
RANDOM_GRAPHS = 200

Seeds = Iterator[tuple[str, bytes]]


def run_tests(*arguments: str) -> None:
    if pytest.main(["--quiet", *arguments]):
        sys.exit("the tests that make the seeds failed")


def export(model: bytes) -> bytes:
    """Returns a model as a TOSA 1.0 file, which is empty if the model is refused."""
    command = ["tosaic-translate", "-", "--to=tosa"]
    return subprocess.run(command, input=model, capture_output=True).stdout


def from_files(folder: Path) -> Seeds:
    for path in folder.rglob("*.*"):
        suffix = path.suffix.lower()
        if suffix in (".npy", ".tosa"):
            yield suffix[1:], path.read_bytes()
        elif suffix == ".json":
            contents = path.read_bytes()
            if b"version" in contents:
                # Indentation would take many graphs past the size of a seed.
                yield "tosa", re.sub(rb"\n +", b"\n", contents)
            else:
                yield "desc", contents


def from_tosa_tests() -> Seeds:
    names = ["tosa_versions", "tosa_damage", "tensor_files", "untidy_files"]
    with tempfile.TemporaryDirectory() as folder:
        run_tests(
            f"--basetemp={folder}",
            *(f"{ROOT}/test/python/test_{name}.py" for name in names),
        )
        for reader, contents in from_files(Path(folder)):
            yield reader, contents
            if reader == "tosa":
                yield reader, export(contents)


def from_graphs() -> Seeds:
    texts = [path.read_text() for path in ROOT.glob("examples/*/graph.mlir")]
    texts += [module(NetworkGenerator(i).network()) for i in range(RANDOM_GRAPHS)]
    for text in texts:
        yield "tosa", export(text.encode())


def from_bytecode() -> Seeds:
    """The TOSA fuzzer takes bytecode as far as the check of its limits."""
    path = ROOT / "examples" / "gcd-loop" / "graph.mlir"
    yield "tosa", subprocess.check_output(["tosaic-opt", "--emit-bytecode", path])


def spell_out(model: onnx.ModelProto) -> bytes:
    """Stores integers and floats as numbers, which the mutator can see."""
    for tensor in model.graph.initializer:
        if tensor.raw_data and tensor.data_type in (tensor.INT64, tensor.FLOAT):
            array = onnx.numpy_helper.to_array(tensor)
            tensor.CopyFrom(
                onnx.helper.make_tensor(
                    tensor.name, tensor.data_type, array.shape, array.ravel()
                )
            )
    return model.SerializeToString()


def from_onnx_tests() -> Seeds:
    """Stops each test where it would compile its model."""
    with mock.patch("tosaic.compile", side_effect=pytest.skip.Exception) as compile:
        run_tests(
            "-k", "not backend", *map(str, ROOT.glob("test/python/test_onnx_*.py"))
        )
    for call in compile.call_args_list:
        if isinstance(contents := call.args[0], bytes):
            is_binary = contents.startswith(b"\x08")
            yield (
                "onnx",
                spell_out(onnx.load_from_string(contents)) if is_binary else contents,
            )


def from_node_tests() -> Seeds:
    """Makes constants of the small inputs, which may decide shapes."""
    for test in TESTS.values():
        model, data_sets = load(test)
        for info, value in zip(
            model.graph.input[1:], to_arrays(data_sets[0][0])[1:], strict=True
        ):
            if isinstance(value, np.ndarray) and value.size <= 8:
                model.graph.initializer.append(
                    onnx.numpy_helper.from_array(value, info.name)
                )
        # A declared result would refuse most mutations.
        for info in model.graph.output:
            info.ClearField("type")
        yield "onnx", spell_out(model)


def main(folder: Path) -> None:
    for reader, contents in chain(
        from_files(ROOT / "examples"),
        from_tosa_tests(),
        from_graphs(),
        from_bytecode(),
        from_onnx_tests(),
        from_node_tests(),
    ):
        if 0 < len(contents) <= MAX_BYTES:
            (folder / reader).mkdir(parents=True, exist_ok=True)
            (folder / reader / hashlib.sha1(contents).hexdigest()).write_bytes(contents)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
