"""Input past a limit is refused in every format, within 4 GiB of address space."""

import resource

import limit_files
import pytest
import tosaic
from limit_files import BRACKETS, MLIR_SOURCES, MODELS, TENSORS
from tosa_files import ROOT, SCHEMAS, run, to_binary


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


def get_status(message):
    """A rank past the limit also breaks a rule of TOSA."""
    return 2 if "must be at most" in message else 3


@pytest.fixture
def save(tmp_path):
    def save(name, contents):
        (tmp_path / name).write_bytes(contents)
        return tmp_path / name

    yield save
    for path in tmp_path.glob("operators.*"):
        path.unlink()


@pytest.mark.parametrize("name", MODELS)
def test_models(save, name):
    make, message = MODELS[name]
    model = save(name, make())
    printed = run(
        "tosaic-translate", model, status=get_status(message), preexec_fn=limit_memory
    )
    assert message in printed and name in printed


@pytest.mark.parametrize("name", ["rank", "elements", "nesting", "calls"])
def test_binary_tosa(save, name):
    make, message = MODELS[f"{name}.json"]
    model = to_binary(save("graph.json", make()), SCHEMAS / "V1.fbs")
    assert message in run(
        "tosa-run", model, status=get_status(message), preexec_fn=limit_memory
    )


@pytest.mark.parametrize("name", MLIR_SOURCES)
def test_the_other_readers_of_mlir(save, tmp_path, name):
    make, message = MLIR_SOURCES[name]
    model = save(name, make())
    for status, *command in [
        (1, "tosaic-opt"),
        (3, "tosa-run"),
        (3, "tosaic-compile", "-o", tmp_path / "model"),
    ]:
        assert message in run(*command, model, status=status, preexec_fn=limit_memory)


@pytest.mark.parametrize(
    "name", ["brackets.mlir", "affine.mlir", "aliases.mlir", "lists.mlir"]
)
def test_passes_from_python(name):
    make, message = MODELS[name]
    with pytest.raises(tosaic.Error, match=message):
        tosaic.run_passes(make().decode(), "cse")


@pytest.mark.parametrize("name", TENSORS)
def test_tensors(save, name):
    make, message = TENSORS[name]
    model = save("graph.mlir", limit_files.mlir_input([1]))
    flag = f"--input=0={save(name, make())}"
    assert message in run("tosa-run", model, flag, status=3, preexec_fn=limit_memory)


def test_description(save):
    desc = save("desc.json", b"[" * limit_files.DEEP)
    assert BRACKETS in run(
        "tosa-run", f"--test_desc={desc}", status=3, preexec_fn=limit_memory
    )


@pytest.mark.parametrize(
    "contents",
    [
        limit_files.mlir_input([1] * 32),
        limit_files.mlir_input([2**31 - 1]),
        limit_files.mlir_calls(64, 1),
        limit_files.mlir_aliases(2000),
        limit_files.onnx_input([1] * 32).SerializeToString(),
        limit_files.onnx_calls(64, 1),
        limit_files.onnx_padding(),
    ],
    ids=lambda _: "",
)
def test_input_at_a_limit_is_read(save, contents):
    run("tosaic-translate", save("model", contents))


@pytest.mark.parametrize("version", range(7))
def test_every_version_of_bytecode_is_read(save, version):
    """The limits are checked on the encoding, which differs between versions."""
    source = ROOT / "examples" / "gcd-loop" / "graph.mlir"
    flags = [f"--emit-bytecode-version={version}"]
    model = save("g.mlirbc", b"")
    run("tosaic-opt", source, "--emit-bytecode", *flags, "-o", model)
    whole = model.read_bytes()
    assert run("tosaic-translate", model) == run("tosaic-translate", source)
    cut = save("cut.mlirbc", whole[: len(whole) // 4])
    assert "damaged or cut short" in run("tosaic-translate", cut, status=3)
