"""ONNX operators beside ONNX Runtime, where ONNX's node tests do not reach."""

import numpy as np
import onnxruntime
import pytest
import tosaic
from onnx_models import make_graph, make_model, node

SEEDS = range(12)
FUNCTIONS = "Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Softplus Round Sqrt Sign"


def check(nodes, inputs, constants=None, atol=1e-5, **keywords):
    """Compares the outputs, and returns the model."""
    model = make_model(nodes, inputs, constants, **keywords).SerializeToString()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel(0)
    expected = onnxruntime.InferenceSession(model, options).run(None, inputs)
    actual = tosaic.compile(model, cache=False, checked=True).run(inputs).values()
    for ours, theirs in zip(actual, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours.astype(float), theirs, rtol=1e-5, atol=atol)
    return model


def floats(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def integers(dtype, *shape):
    limits = np.iinfo(dtype)
    return np.random.default_rng(shape).integers(
        limits.min, limits.max, shape, dtype, endpoint=True
    )


def random_window(seed):
    """Returns a generator, spatial sizes and attributes, for 1 to 3 axes."""
    rng = np.random.default_rng(seed)
    rank = seed % 3 + 1
    kernel = rng.integers(1, 4, rank)
    attributes = {
        "kernel_shape": kernel.tolist(),
        "strides": rng.integers(1, 4, rank).tolist(),
        "dilations": rng.choice([1, 1, 1, 2], rank).tolist(),
        "pads": rng.integers(0, np.tile(kernel, 2)).tolist(),
    }
    return rng, rng.integers(5, 10, rank).tolist(), attributes


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("op", ["Conv", "ConvTranspose"])
def test_convolution(op, seed):
    _, sizes, window = random_window(seed)
    groups, inputs, outputs = [(1, 3, 2), (2, 2, 3), (3, 1, 2), (4, 1, 1)][seed // 3]
    channels = (
        (groups * outputs, inputs) if op == "Conv" else (groups * inputs, outputs)
    )
    check(
        node(op, "x,w,b", group=groups, **window),
        {"x": floats(2, groups * inputs, *sizes)},
        {
            "w": floats(*channels, *window["kernel_shape"]),
            "b": floats(groups * outputs),
        },
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("op", ["MaxPool", "AveragePool"])
def test_pooling(op, seed):
    rng, sizes, window = random_window(seed)
    if op == "AveragePool":
        window["count_include_pad"] = int(rng.integers(2))
    check(node(op, ceil_mode=seed % 2, **window), {"x": floats(1, 3, *sizes)})


@pytest.mark.parametrize("ceil_mode", [0, 1])
def test_valid_pooling_has_one_size_in_both_modes(ceil_mode):
    """The specification gives ceil((7 - 2 + 1) / 2). ONNX Runtime gives 4."""
    pool = node(
        "MaxPool", kernel_shape=[2], strides=[2], auto_pad="VALID", ceil_mode=ceil_mode
    )
    x = np.arange(7, dtype=np.float32).reshape(1, 1, 7)
    model = tosaic.compile(make_model(pool, {"x": x}).SerializeToString(), cache=False)
    assert model(x).tolist() == [[[1, 3, 5]]]


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("shape", [(6, 2, 1), (6, 3, 5), (6, 70_001, 2)])
def test_a_mean_of_integers_outlasts_their_sum(dtype, shape):
    x = integers(np.int32, *shape).astype(dtype)
    x[0], x[1], x[2], x[3] = 2**31 - 1, -(2**31), abs(x[2] // 2), -abs(x[3] // 2)
    model = make_model(
        node("ReduceMean", "x,axes", keepdims=0), {"x": x}, {"axes": [1, -1]}
    )
    sums = x.sum((1, 2), np.int64)
    mean = tosaic.compile(model.SerializeToString(), cache=False, checked=True)(x)
    assert mean.tolist() == (np.sign(sums) * (abs(sums) // x[0].size)).tolist()


@pytest.mark.parametrize("size", [(4, 3), (12, 10), (9, 7)])
@pytest.mark.parametrize("coordinates", ["half_pixel", "asymmetric", "align_corners"])
@pytest.mark.parametrize(
    "mode", ["linear", "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]
)
def test_resize(mode, coordinates, size):
    attributes = {"mode": mode} if mode == "linear" else {"nearest_mode": mode}
    check(
        node(
            "Resize", "x,,,s", coordinate_transformation_mode=coordinates, **attributes
        ),
        {"x": floats(1, 2, 6, 5)},
        {"s": [1, 2, *size]},
    )


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_pad(mode):
    check(node("Pad", "x,p", mode=mode), {"x": floats(4, 5)}, {"p": [1, 3, 2, 0]})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("is_constant", [False, True])
def test_slice(is_constant, seed):
    rng = np.random.default_rng(seed)
    steps = rng.choice([-3, -2, -1, 1, 2, 3, 20], 2)
    low, high = rng.integers(0, 4, 2), rng.integers(5, 12, 2)
    bounds = {"a": np.where(steps > 0, low, high), "b": np.where(steps > 0, high, low)}
    bounds |= {"axes": [0, -1], "steps": steps}
    data = {"x": floats(9, 2, 10)}
    inputs, constants = ({}, data | bounds) if is_constant else (data, bounds)
    check(node("Slice", "x,a,b,axes,steps"), inputs, constants)


@pytest.mark.parametrize("op", FUNCTIONS.split())
def test_functions_keep_relative_accuracy(op):
    sizes = [0, 1e-20, 1e-4, 0.3, 0.49, 0.5, 0.99, 1, 1.5, 2.5, 20, 80, 1e30, np.inf]
    check(node(op), {"x": np.float32([sizes, np.negative(sizes)])}, atol=1e-30)


@pytest.mark.parametrize(
    "equation, shapes",
    [
        ("bhqd,bhkd->bhqk", [(2, 3, 4, 5), (2, 3, 6, 5)]),
        ("...ij,jk", [(2, 3, 4), (4, 5)]),
        ("ab,bc,cd->da", [(2, 3), (3, 4), (4, 5)]),
        ("abc,d->db", [(2, 3, 4), (5,)]),
        ("...ij,...jk->...ik", [(1, 5, 2, 3), (4, 1, 3, 2)]),
    ],
)
def test_einsum(equation, shapes):
    inputs = {f"x{i}": floats(*shape) for i, shape in enumerate(shapes)}
    check(node("Einsum", ",".join(inputs), equation=equation), inputs)


@pytest.mark.parametrize("op, gates", [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
def test_recurrent_layers_both_ways_with_lengths(op, gates):
    check(
        node(op, "x,w,r,b,n,h", "y,last", direction="bidirectional", hidden_size=3),
        {"x": floats(4, 2, 5), "n": np.int32([4, 2]), "h": floats(2, 2, 3)},
        {
            "w": floats(2, 3 * gates, 5),
            "r": floats(2, 3 * gates, 3),
            "b": floats(2, 6 * gates),
        },
        outputs="y,last",
    )


@pytest.mark.parametrize("condition", [False, True])
def test_if_sees_outer_tensors(condition):
    branches = {
        "then_branch": make_graph(node("Add", "x,k", "t"), {}, outputs="t"),
        "else_branch": make_graph(node("Neg", "x", "e"), {}, outputs="e"),
    }
    inputs = {"c": np.array(condition), "x": floats(3)}
    check(node("If", "c", **branches), inputs, {"k": floats(1)})


def test_quotients_of_whole_numbers_are_whole():
    divisors = np.arange(1, 500, dtype=np.float32)
    nodes = [node("Div", "a,b", "q"), node("Floor", "q")]
    check(nodes, {"a": divisors * 7, "b": divisors}, atol=0)


@pytest.mark.parametrize(
    "rounding", [node("Floor", "r"), node("Ceil", "r"), node("Cast", "r", to=7)]
)
@pytest.mark.parametrize(
    "source, make_input",
    [
        (node("Div", "x,k", "q"), lambda n: n * 41),
        (node("Sqrt", "x", "q"), lambda n: n * n),
        (node("ReduceMean", "x,axes", "q"), lambda n: n.repeat(41, 1)),
    ],
)
def test_whole_results_survive_rounding(source, make_input, rounding):
    x = make_input(np.arange(3000, dtype=np.float32)[:, None])
    nodes = [source, node("Neg", "q", "r"), rounding]
    check(nodes, {"x": x}, {"k": np.float32(41), "axes": [1]}, atol=0)


def test_a_shared_divisor_is_one_product_where_nothing_rounds_it():
    nodes = [node("Div", "x,k", "q"), node("MatMul", "q,x", "p"), node("Floor", "p")]
    model = make_model(nodes, {"x": floats(3, 3)}, {"k": np.float32(41)})
    assert tosaic.emit(model.SerializeToString(), "tosaic").count("tosaic.mul ") == 1


@pytest.mark.parametrize("scale", [1 / 3, 1 / 7, 0.6, 1.1, 1.7])
@pytest.mark.parametrize("coordinates", ["half_pixel", "asymmetric"])
@pytest.mark.parametrize("mode", ["floor", "ceil", "round_prefer_floor"])
def test_resize_divides_by_a_scale_in_f32(mode, coordinates, scale):
    resize = node(
        "Resize", "x,,s", nearest_mode=mode, coordinate_transformation_mode=coordinates
    )
    check(resize, {"x": floats(1, 1, 21, 30)}, {"s": np.float32([1, 1, scale, scale])})


@pytest.mark.parametrize(
    "nodes, constants",
    [
        ([node("Pow", "a,b", "s")], {"a": [2, 2], "b": [4, 0]}),
        (
            [node("Pow", "a,b", "p"), node("Cast", "p", "s", to=7)],
            {"a": np.float32(2), "b": np.float32([3, 1])},
        ),
        (
            [node("Log", "a", "p"), node("Cast", "p", "s", to=7)],
            {"a": np.float32([9, 4000])},
        ),
        ([node("ScatterND", "a,i,u", "s")], {"a": [8, 9], "i": [[-1]], "u": [2]}),
    ],
)
def test_shapes_from_other_operators(nodes, constants):
    check([*nodes, node("Reshape", "x,s")], {"x": floats(16)}, constants)


@pytest.mark.parametrize("low, high", [(0, 2**63 - 1), (-(2**63), 0)])
def test_the_ends_of_int64_serve_as_bounds(low, high):
    x = np.int64([-(2**31), -3, 4, 2**31 - 1])
    check(node("Clip", "x,low,high"), {"x": x}, {"low": low, "high": high})


@pytest.mark.parametrize(
    "op, inputs, attributes",
    [
        ("QLinearSoftmax", "x,s,z,t,z", {"axis": 1, "opset": 11}),
        ("QLinearSoftmax", "x,s,z,t,z", {"axis": 1, "opset": 13}),
        ("QLinearWhere", "c,x,s,z,x,t,z,s,z", {}),
        ("DequantizeLinear", "x,s,z", {}),
    ],
)
def test_operators_of_onnx_runtime_s_quantizer(op, inputs, attributes):
    constants = {"s": np.float32(0.02), "t": np.float32(1 / 256), "z": np.uint8(0)}
    check(
        node(op, inputs, domain="com.microsoft", **attributes),
        {"x": integers(np.uint8, 2, 3, 4)},
        constants | {"c": floats(2, 3, 4) > 0},
        atol=1,
    )


def test_softmax_flattens_before_opset_13():
    check(node("Softmax", axis=1), {"x": floats(2, 3, 4)}, opset=11)


def test_shape_arithmetic_leaves_no_operators():
    nodes = [
        node("Shape", "x", "shape"),
        node("Gather", "shape,last", "size"),
        node("Mul", "size,big", "product"),
        node("Div", "product,bigger", "half"),
        node("Concat", "open,half", "target", axis=0),
        node("Reshape", "x,target"),
    ]
    constants = {"last": [-1], "big": [2**40], "bigger": [2**41], "open": [-1]}
    text = tosaic.emit(check(nodes, {"x": floats(3, 4)}, constants), "tosaic")
    assert text.count("= tosaic.") == 1


def test_no_transposes_between_layers():
    nodes = [
        node("Conv", "x,w", "a", pads=[1] * 4),
        node("BatchNormalization", "a,c,c,c,v", "b"),
        node("Pad", "b,p", "padded", mode="reflect"),
        node("Conv", "padded,w", "d"),
        node("InstanceNormalization", "d,c,c", "e"),
        node("Concat", "e,a", "f", axis=1),
        node("MaxPool", "f", kernel_shape=[2, 2]),
    ]
    constants = {"w": floats(3, 3, 3, 3), "c": floats(3), "v": floats(3) ** 2}
    constants["p"] = [0, 0, 1, 1] * 2
    model = check(nodes, {"x": floats(1, 3, 6, 7)}, constants)
    assert tosaic.emit(model, "tosaic").count("tosaic.transpose ") == 2


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_qdq_padding_stays_in_integers(dtype):
    nodes = [
        node("DequantizeLinear", "x,s,z", "real"),
        node("Pad", "real,p", "padded"),
        node("QuantizeLinear", "padded,s,z"),
    ]
    constants = {"s": np.float32(0.1), "z": dtype(19), "p": [1, 2, 0, -1]}
    model = check(nodes, {"x": integers(dtype, 3, 5)}, constants, atol=0)
    assert "xf32" not in tosaic.emit(model, "tosaic")


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
@pytest.mark.parametrize("group", [1, 4])
def test_qdq_convolution_runs_on_integers(dtype, group):
    scales = np.float32([0.011, 0.007, 0.013, 0.005])
    nodes = [
        node("DequantizeLinear", "x,xs,xz", "xr"),
        node("DequantizeLinear", "w,ws", "wr", axis=0),
        node("DequantizeLinear", "b,bs", "br", axis=0),
        node("Conv", "xr,wr,br", "sum", pads=[1] * 4, group=group),
        node("Relu", "sum", "active"),
        node("QuantizeLinear", "active,ys,xz"),
    ]
    constants = {"xs": np.float32(0.1), "xz": dtype(19), "ys": np.float32(0.53)}
    constants |= {"w": integers(np.int8, 4, 4 // group, 3, 3), "ws": scales}
    constants |= {"b": np.int32([-900, 0, 40, 7000]), "bs": scales * np.float32(0.1)}
    model = check(nodes, {"x": integers(dtype, 1, 4, 6, 5)}, constants, atol=1)
    text = tosaic.emit(model, "tosaic")
    assert "tosaic.rescale" in text and "xf32" not in text


def test_a_bias_at_the_end_of_int32_does_not_overflow():
    nodes = [
        node("DequantizeLinear", "x,xs", "xr"),
        node("DequantizeLinear", "w,ws", "wr"),
        node("DequantizeLinear", "b,ws", "br"),
        node("Conv", "xr,wr,br", "sum"),
        node("QuantizeLinear", "sum,xs,z"),
    ]
    constants = {"xs": np.float32(1), "ws": np.float32(4e-8), "z": np.int8(0)}
    constants["w"] = integers(np.int8, 2, 4, 3, 3)
    constants["b"] = np.int32([9 - 2**31, 2**31 - 9])
    check(nodes, {"x": integers(np.int8, 1, 4, 6, 5)}, constants, atol=0)


def test_integer_product_with_a_zero_point_for_each_column():
    check(
        node("MatMulInteger", "x,w,xz,wz"),
        {"x": integers(np.uint8, 2, 3, 40), "xz": np.array(7, np.uint8)},
        {"w": integers(np.uint8, 40, 5), "wz": integers(np.uint8, 5)},
        atol=0,
    )


def test_dynamic_quantization():
    nodes = [
        node("DynamicQuantizeLinear", "x", "q,scale,zero"),
        node("MatMulInteger", "q,w,zero"),
    ]
    weights = {"w": integers(np.uint8, 9, 4)}
    check(nodes, {"x": floats(3, 9)}, weights, outputs="y,scale,zero")
