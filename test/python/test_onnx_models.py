"""How ONNX files are read, what is refused, and the backend."""

import codecs
import warnings
from unittest import mock

import numpy as np
import onnx
import pytest
import tosaic
from google.protobuf import text_format
from onnx import helper
from onnx.backend.test import BackendTest
from onnx_models import describe, make_graph, make_model, node
from tosa_files import run
from tosaic import onnx_backend

X = np.float32([[1, -2, 3], [4, 5, -6]])
IMAGE = np.zeros((1, 2, 4, 4), np.float32)


def compile_model(model, **options):
    return tosaic.compile(model.SerializeToString(), cache=False, **options)


def add_model():
    return make_model(node("Add", "x,k"), {"x": X}, {"k": X * 10})


@pytest.mark.parametrize("name", ["a modèl.ONNX", "model.textproto", "no_extension"])
@pytest.mark.parametrize("mark, newline", [(b"", "\n"), (codecs.BOM_UTF8, "\r\n")])
def test_files_as_people_save_them(tmp_path, name, mark, newline):
    data = add_model().SerializeToString()
    if not name.endswith("ONNX"):
        text = "# A comment\n" + text_format.MessageToString(add_model())
        data = mark + text.replace("\n", newline).encode()
    (tmp_path / name).write_bytes(data)
    assert (tosaic.compile(tmp_path / name, cache=False)(X) == X * 11).all()


def test_text_may_have_new_fields_but_no_misspelt_ones():
    model = add_model()
    for message in (model.graph, model.graph.node[0], model.graph.input[0]):
        message.metadata_props.add(key="source", value="layer 1")
    text = text_format.MessageToString(model)
    assert (tosaic.compile(text.encode(), cache=False)(X) == X * 11).all()
    with pytest.raises(tosaic.Error, match='line .* no field named "dim_valu"'):
        tosaic.compile(text.replace("dim_value", "dim_valu").encode(), cache=False)
    with pytest.raises(tosaic.Error, match="too deep"):
        tosaic.compile((text + "configuration {" * 100_000).encode(), cache=False)


@pytest.mark.parametrize("versions", [(11, 13), (13, 11)])
def test_the_highest_opset_counts(versions):
    """Before opset 13, Softmax takes all axes from the second on."""
    model = make_model(node("Softmax"), {"x": IMAGE}, opset=versions[0])
    model.opset_import.append(helper.make_opsetid("ai.onnx", versions[1]))
    assert (compile_model(model)(IMAGE) == 1 / 4).all()


def test_every_cut_file_is_refused():
    data = add_model().SerializeToString()
    for size in range(2, len(data)):
        with pytest.raises(tosaic.Error):
            tosaic.emit(data[:size], "tosaic")


def save_with_external_data(folder, **entries):
    """Saves `add_model`, and its weights inside and outside of its folder."""
    model = add_model()
    tensor = model.graph.initializer[0]
    (folder / "model" / "data").mkdir(parents=True)
    for path in ("model/data/k.bin", "outside.bin"):
        (folder / path).write_bytes(b"abc" + tensor.raw_data)
    (folder / "model" / "link.bin").symlink_to(folder / "outside.bin")
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in ({"location": "data/k.bin", "offset": "3"} | entries).items():
        tensor.external_data.add(key=key, value=value.format(folder))
    (folder / "model" / "m.onnx").write_bytes(model.SerializeToString())
    return folder / "model" / "m.onnx"


def test_external_data(tmp_path):
    path = save_with_external_data(tmp_path)
    assert (tosaic.compile(path)(X) == X * 11).all()
    # The cache must not serve the old weights.
    (path.parent / "data" / "k.bin").write_bytes(b"abc" + X.tobytes())
    assert (tosaic.compile(path)(X) == X * 2).all()
    with pytest.raises(tosaic.Error, match="must be read from its file"):
        tosaic.compile(path.read_bytes(), cache=False)


def test_external_data_in_a_cache_of_links(tmp_path):
    path = save_with_external_data(tmp_path, location="k.bin")
    snapshot = tmp_path / "snapshot"
    snapshot.mkdir()
    (snapshot / "m.onnx").symlink_to(path)
    (snapshot / "k.bin").symlink_to(path.parent / "data" / "k.bin")
    assert (tosaic.compile(snapshot / "m.onnx", cache=False)(X) == X * 11).all()
    (snapshot / "k.bin").unlink()
    (snapshot / "k.bin").symlink_to(tmp_path / "outside.bin")
    with pytest.raises(tosaic.Error, match="under the model's folder"):
        tosaic.compile(snapshot / "m.onnx", cache=False)


@pytest.mark.parametrize(
    "entries, message",
    [
        ({"location": "../outside.bin"}, "under the model's folder"),
        ({"location": "link.bin"}, "under the model's folder"),
        ({"location": "{}/outside.bin"}, "must be a relative path"),
        ({"location": "data"}, "under the model's folder"),
        ({"location": "missing.bin"}, "No such file"),
        ({"offset": "4"}, "too few for 24 bytes at offset 4"),
        ({"offset": "-1"}, "must be a number"),
        ({"length": "20"}, "has 20 bytes, must have 24"),
    ],
)
def test_bad_external_data(tmp_path, entries, message):
    with pytest.raises(tosaic.Error, match=message):
        tosaic.compile(save_with_external_data(tmp_path, **entries), cache=False)


def test_one_message_lists_every_unsupported_operator():
    branch = make_graph(node("Det", "x", "d"), {}, outputs="d")
    nodes = [
        node("NonZero", "x", "a"),
        node("Mine", "a", "b", domain="example"),
        node("If", "b", then_branch=branch, else_branch=branch),
    ]
    with pytest.raises(tosaic.Error, match="operators: Det, NonZero, example.Mine$"):
        compile_model(make_model(nodes, {"x": X}))


@pytest.mark.parametrize(
    "nodes, constants, rule",
    [
        (node("Add", "x,k"), {"k": [1]}, "WrongInputType"),
        (node("Max", "k,x"), {"k": [1]}, "WrongInputType"),
        (node("Min", "k,x"), {"k": [1]}, "WrongInputType"),
        (node("Add", "x,k"), {"k": X}, "BroadcastShapesMismatch"),
        (node("Add", "x"), {}, "WrongInputList"),
        (node("Relu", "x,x"), {}, "WrongInputList"),
        (node("Relu", "y"), {}, "WrongInputList"),
        (node("Concat", "x,", axis=0), {}, "WrongInputList"),
        (node("QLinearMatMul", "k,s,k"), {"k": np.int8(1), "s": 1.0}, "WrongInputList"),
        (node("Not", "k"), {"k": [1]}, "WrongInputType"),
        ([node("Relu"), node("Abs")], {}, "WrongOutputList"),
        (node("Softmax", axis=4), {}, "AxisLargerRank"),
        (node("Softmax", axis=1.0), {}, "WrongAttribute"),
        (node("ArgMax", keepdims=2), {}, "WrongAttribute"),
        (node("Reshape", "x,k"), {"k": [5, -1]}, "TensorSizeInputOutputMismatch"),
        (node("Transpose", perm=[0, 1, 1, 2]), {}, "IndexOutsideBounds"),
        (node("MaxPool", kernel_shape=[0, 1]), {}, "KernelSmallerOne"),
        (node("MaxPool", kernel_shape=[5, 1]), {}, "DimensionSmallerOne"),
        (node("Conv", "x,x", strides=[1, 0]), {}, "StrideSmallerOne"),
        (node("Conv", "x,x", group=2), {}, "ChannelMismatch"),
        (node("MatMul", "x,k"), {"k": X}, "DimensionMismatch"),
    ],
)
def test_invalid_models_name_the_rule(nodes, constants, rule):
    with pytest.raises(tosaic.GraphError, match=f"'y': {rule}: "):
        compile_model(make_model(nodes, {"x": IMAGE}, constants))


@pytest.mark.parametrize("field", ["output", "value_info"])
@pytest.mark.parametrize(
    "declared, rule",
    [(np.int32(X), "WrongOutputType"), (X[0], "WrongRank"), (X.T, "DimensionMismatch")],
)
def test_declarations_are_checked(field, declared, rule):
    model = add_model()
    getattr(model.graph, field).append(describe("y", declared))
    with pytest.raises(tosaic.GraphError, match=rule):
        compile_model(model)


@pytest.mark.parametrize(
    "nodes, constants, opset, message",
    [
        (node("Relu", novelty=1), {}, 21, "attribute 'novelty' is not supported"),
        (node("Relu"), {}, 6, "opset 6 is not supported"),
        (node("Relu"), {}, 1000, "opset 1000 is not supported"),
        (node("Cast", to=11), {}, 21, "f64 is not supported"),
        (node("Expand", "x,k"), {"k": [2**40, 1, 1]}, 21, "past the limit"),
        (node("Reshape", "x,k"), {"k": [1] * 40 + [6]}, 21, "past the limit"),
        (node("Gather", "x,k"), {"k": [2]}, 21, "outside an axis of size 2"),
        (
            [node("Cast", "x", "s", to=7), node("ConstantOfShape", "s")],
            {},
            21,
            "depends on the inputs 'x'",
        ),
    ],
)
def test_refusals_give_the_reason(nodes, constants, opset, message):
    with pytest.raises(tosaic.Error, match=message):
        compile_model(make_model(nodes, {"x": X}, constants, opset=opset))


def test_the_inputs_that_must_be_constants_are_named():
    name = "it's', 'odd"
    shape = onnx.helper.make_node("ConstantOfShape", [name], ["y"])
    with pytest.raises(tosaic.NonConstantError) as error:
        compile_model(make_model(shape, {"x": X, name: np.int64([2])}))
    assert error.value.inputs == (name,)


def with_function(body, **attributes):
    model = make_model(node("F", domain="local", **attributes), {"x": X})
    model.functions.append(
        helper.make_function("local", "F", ["x"], ["y"], [body], [], ["slope"])
    )
    return model


def test_functions_take_their_caller_s_attributes():
    body = node("LeakyRelu")
    body.attribute.add(name="alpha", ref_attr_name="slope", type="FLOAT")
    result = compile_model(with_function(body, slope=0.5))(X)
    assert result.tolist() == [[1, -1, 3], [4, 5, -3]]


def test_recursion_is_refused():
    with pytest.raises(tosaic.Error, match="runs itself"):
        compile_model(with_function(node("F", domain="local")))


def test_open_dimensions():
    model = add_model()
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch"
    compiled = compile_model(model)
    assert (compiled(X[:1]) == X[:1] + X * 10).all()
    assert (compiled(X) == X * 11).all()
    with pytest.raises(tosaic.Error, match=r"\[batch, 3\], and cannot have"):
        compiled(X.T)


@pytest.mark.parametrize(
    "op, fits, result, too_large",
    [
        ("Add", [2**31 - 2, 1], 2**31 - 1, [2**31 - 1, 1]),
        ("Sub", [-1, 2**31 - 1], -(2**31), [-2, 2**31 - 1]),
        ("Mul", [-(2**16), 2**15], -(2**31), [2**16, 2**16]),
        ("Div", [-7, 2], -3, [-(2**31), -1]),
        ("Max", [-(2**31), 5], 5, [2**32, 5]),
    ],
)
def test_int64_never_wraps(op, fits, result, too_large):
    scalar = np.int64([0])
    model = compile_model(make_model(node(op, "a,b"), {"a": scalar, "b": scalar}))
    assert model(*np.int64(fits)[:, None]).tolist() == [result]
    with pytest.raises(tosaic.UnpredictableError, match="fit"):
        model(*np.int64(too_large)[:, None])


def test_a_token_id_out_of_range_is_an_error():
    model = compile_model(
        make_model(node("Gather", "t,i"), {"i": np.int64([0])}, {"t": X})
    )
    assert (model(np.int64([-1])) == X[1]).all()
    with pytest.raises(tosaic.UnpredictableError, match="outside an axis"):
        model(np.int64([2]))


def test_backend_compiles_again_for_a_new_shape_input():
    model = make_model(node("Reshape", "x,s"), {"x": X, "s": np.int64([0, 0])})
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info("y", 1, [None, None]))
    prepared = onnx_backend.prepare(model, cache=False)
    for shape in ([3, 2], [1, 6], [3, 2]):
        assert (prepared.run([X, np.int64(shape)]).y == X.reshape(shape)).all()
    with pytest.raises(ValueError, match="takes the inputs"):
        prepared.run([X])


def test_an_empty_input_does_not_make_later_ones_constants():
    model = make_model(node("Concat", "a,b", axis=0), {"a": X, "b": X}, {})
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "n"
    model.graph.output[0].CopyFrom(model.graph.input[0])
    model.graph.output[0].name = "y"
    prepared = onnx_backend.prepare(model, cache=False)
    with mock.patch("tosaic.compile", wraps=tosaic.compile) as compile:
        for a in (X[:0], X, X + 1, X + 2):
            assert (prepared.run([a, X]).y == np.concatenate([a, X])).all()
    assert compile.call_count == 2


def test_onnx_s_own_runner_drives_the_backend():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = BackendTest(onnx_backend).test_cases["OnnxBackendNodeModelTest"]
    result = cases("test_relu_cpu").run()
    assert result.wasSuccessful() and not result.skipped


def test_backend_runs_one_node():
    (result,) = onnx_backend.run_node(node("Sub", "a,b"), [X, X[0]], cache=False)
    assert (result == X - X[0]).all()


def test_intermediates_have_the_names_of_their_tensors(tmp_path):
    nodes = [
        node("MaxPool", "x", "pooled", kernel_shape=[2, 2], strides=[2, 2]),
        node("Split", "pooled", "first,second", axis=1, num_outputs=2),
        node("Sub", "first,second"),
    ]
    x = np.arange(32, dtype=np.float32).reshape(IMAGE.shape)
    onnx.save(make_model(nodes, {"x": x}), tmp_path / "model.onnx")
    np.save(tmp_path / "x.npy", x)
    flags = [f"--input=x={tmp_path / 'x.npy'}", f"--dump-intermediates={tmp_path}"]
    run("tosa-run", tmp_path / "model.onnx", *flags)
    pooled = x[..., 1::2, 1::2]
    expected = {"pooled": pooled, "first": pooled[:, :1], "second": pooled[:, 1:]}
    for name, value in expected.items():
        np.testing.assert_array_equal(np.load(tmp_path / f"{name}.npy"), value)


def test_a_constant_of_the_highest_rank_is_tiled():
    k = X.reshape([2] + [1] * 30 + [3])
    repeats = [2, 3] + [1] * 29 + [2]
    model = make_model(node("Tile", "k,repeats"), {}, {"k": k, "repeats": repeats})
    np.testing.assert_array_equal(compile_model(model)(), np.tile(k, repeats))
