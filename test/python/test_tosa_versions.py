"""Each version of TOSA keeps its own meaning, in JSON and in binary.

The expected values follow from the specification of the version named.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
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

SCHEMA = {"0.30": "V0_30", "0.41": "V0_41", "0.80": "V0_80", "1.0": "V1", "1.1": "V1"}
LEGACY = ["0.30", "0.41", "0.80"]


@pytest.fixture(params=["json", "binary"])
def save(request, tmp_path):
    def save(version, *blocks, numbered=True):
        model = graph(version, *blocks)
        if not numbered:
            model["version"] = {}
        path = write(tmp_path / "graph.json", model)
        if request.param == "binary":
            return to_binary(path, SCHEMAS / f"{SCHEMA[version]}.fbs")
        return path

    return save


def unary(name, source, target, table=None, /, **attribute):
    return block(
        [op(name, "x", "y", table, **attribute)],
        [tensor("x", *source), tensor("y", *target)],
    )


def convolution(name, rank):
    """Computes (x - 1) * (5 - 2) + 7."""
    axes = rank - 2
    window = {"pad": [0, 0] * axes, "stride": [1] * axes, "dilation": [1] * axes}
    return block(
        [op(name, "x w b", "y", "Conv", input_zp=1, weight_zp=2, **window)],
        [
            tensor("x", [1, 2] + [1] * axes, "INT8"),
            tensor("w", [1] * rank, "INT8", np.int8([5])),
            tensor("b", [1], "INT32", np.int32([7])),
            tensor("y", [1, 2] + [1] * axes, "INT32"),
        ],
    )


def with_itself(name, shape, result, table, **attribute):
    return block(
        [op(name, "x x", "y", table, **attribute)],
        [tensor("x", shape, "INT8"), tensor("y", *result)],
    )


PAIR, PIXEL = ([1, 2, 1, 1], "INT8"), ([1, 1, 1, 1], "INT8")
POOL = {"pad": [0] * 4, "kernel": [2, 1], "stride": [1, 1]}
# What each gives for an input of 4 and 10.
PARAMETERS = {
    "CONV2D": (convolution("CONV2D", 4), [16, 34]),
    "CONV3D": (convolution("CONV3D", 5), [16, 34]),
    "DEPTHWISE_CONV2D": (convolution("DEPTHWISE_CONV2D", 4), [16, 34]),
    "AVG_POOL2D": (
        unary("AVG_POOL2D", PAIR, PIXEL, "Pool", input_zp=1, output_zp=3, **POOL),
        [9],
    ),
    "MAX_POOL2D": (unary("MAX_POOL2D", PAIR, PIXEL, "Pool", **POOL), [10]),
    "NEGATE": (
        unary("NEGATE", PAIR, PAIR, "Negate", input1_zp=1, output_zp=2),
        [-1, -7],
    ),
    "TABLE": (
        unary("TABLE", PAIR, PAIR, "Table", table=[i // 2 for i in range(256)]),
        [66, 69],
    ),
    "SLICE": (
        unary("SLICE", PAIR, PIXEL, "Slice", start=[0, 1, 0, 0], size=[1] * 4),
        [10],
    ),
    "MATMUL": (
        with_itself(
            "MATMUL", [2, 1, 1], ([2, 1, 1], "INT32"), "MatMul", a_zp=1, b_zp=2
        ),
        [6, 72],
    ),
    "MUL": (with_itself("MUL", [2], ([2], "INT32"), "Mul", shift=0), [16, 100]),
    "CONCAT": (
        with_itself("CONCAT", [2], ([4], "INT8"), "Axis", axis=0),
        [4, 10, 4, 10],
    ),
}


@pytest.mark.parametrize("version", LEGACY)
@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters_in_attribute_tables(save, version, name):
    main, expected = PARAMETERS[name]
    x = np.int8([4, 10]).reshape(main["tensors"][0]["shape"])
    assert evaluate(save(version, main), x=x)["y"].ravel().tolist() == expected


def test_fourier_transforms_of_0_80(save):
    """The real transform of [3, 1] is [4, 2], whose inverse is not scaled."""
    main = block(
        [
            op("RFFT2D", "x", "re im", "RFFT"),
            op("FFT2D", "re im", "y z", "FFT", inverse=True),
        ],
        [tensor(name, [1, 1, 2], "FP32") for name in ("x", "re", "im", "y", "z")],
    )
    outputs = evaluate(save("0.80", main), x=np.float32([[[3, 1]]]))
    assert_allclose(outputs["y"], [[[6, 2]]], rtol=1e-6)


def test_infinite_bounds_as_flatc_writes_them(tmp_path):
    floats = ([2], "FLOAT")
    main = unary("CLAMP", floats, floats, "Clamp", min_fp=-np.inf, max_fp=np.inf)
    model = write(tmp_path / "graph.json", graph("0.41", main))
    model.write_text(model.read_text().replace("Infinity", "inf"))
    x = np.float32([-np.inf, 3e38])
    assert_array_equal(evaluate(model, x=x)["y"], x)


@pytest.mark.parametrize("version", LEGACY)
def test_fully_connected_with_packed_weights(save, version):
    # The weights are [[1, -2, 3], [-7, 0, 7]], low nibble first.
    main = block(
        [op("FULLY_CONNECTED", "x w b", "y", "FullyConnected", input_zp=-1)],
        [
            tensor("x", [1, 3], "INT8"),
            tensor("w", [2, 3], "INT4", bytes([0xE1, 0x93, 0x70])),
            tensor("b", [2], "INT32", np.int32([100, 200])),
            tensor("y", [1, 2], "INT32"),
        ],
    )
    outputs = evaluate(save(version, main), x=np.int32([[0, 1, 2]]))
    assert_array_equal(outputs["y"], [[106, 214]])


def test_fully_connected_with_48_bit_output(save, tmp_path):
    bias = -(2**46)
    main = block(
        [op("FULLY_CONNECTED", "x w b", "y", "FullyConnected")],
        [
            tensor("x", [1, 2], "INT16"),
            tensor("w", [1, 2], "INT8", np.int8([2, -3])),
            tensor("b", [1], "INT48", bias.to_bytes(6, "little", signed=True)),
            tensor("y", [1, 1], "INT48"),
        ],
    )
    model = save("0.41", main)
    outputs = evaluate(model, x=np.int16([[30000, 1]]))
    assert_array_equal(outputs["y"], [[bias + 59997]])

    target = tmp_path / "exported.tosa"
    message = run("tosaic-translate", model, "--to=tosa", "-o", target, status=3)
    assert "TOSA 1.0 cannot express this operator on 'i48'" in message
    assert not target.exists()


@pytest.mark.parametrize("version", ["0.30", "0.41"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [("LOGICAL_LEFT_SHIFT", [-6, -128, 0, 0]), ("LOGICAL_RIGHT_SHIFT", [126, 1, 0, 0])],
)
def test_shift_past_the_width(save, version, name, expected):
    main = block([op(name, "x n", "y")], [tensor(t, [4], "INT8") for t in "xny"], "x n")
    x, n = np.int8([-3] * 4), np.int8([1, 7, 8, 31])
    assert_array_equal(
        evaluate(save(version, main), "--checked", x=x, n=n)["y"], expected
    )


def transposed(dtype, out_pad, height, **attribute):
    """Spreads a column of three, by a kernel of two with a stride of two."""
    return block(
        [
            op(
                "TRANSPOSE_CONV2D",
                "x w b",
                "y",
                "TransposeConv",
                out_pad=out_pad,
                stride=[2, 1],
                output_shape=[1, height, 1, 1],
                **attribute,
            )
        ],
        [
            tensor("x", [1, 3, 1, 1], dtype),
            tensor("w", [1, 2, 1, 1], dtype, np.float32([1, 10])),
            tensor("b", [1], dtype, np.float32([0])),
            tensor("y", [1, height, 1, 1], dtype),
        ],
    )


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize(
    ("version", "out_pad", "expected"),
    [
        ("0.30", [1, 0, 0, 0], [10, 2, 20, 3, 30]),
        ("0.30", [3, 1, 0, 0], [20, 3]),
        ("0.41", [1, 0, 0, 0], [0, 1, 10, 2, 20, 3, 30]),
    ],
)
def test_out_pad_changed_sign(save, numbered, version, out_pad, expected):
    attribute = {"accum_dtype": "FLOAT"} if version == "0.41" else {}
    main = transposed("FLOAT", out_pad, len(expected), **attribute)
    model = save(version, main, numbered=numbered)
    outputs = evaluate(model, x=np.float32([1, 2, 3]).reshape(1, 3, 1, 1))
    assert_array_equal(outputs["y"].ravel(), expected)


def test_bf16_constants_of_0_80_are_stored_as_f32(save):
    main = transposed("BF16", [0, 0, 0, 0], 6)
    main["tensors"][2]["type"] = main["tensors"][3]["type"] = "FP32"
    outputs = evaluate(save("0.80", main), x=np.float32([1, 2, 3]).reshape(1, 3, 1, 1))
    assert_array_equal(outputs["y"].ravel(), [1, 10, 2, 20, 3, 30])


@pytest.mark.parametrize("numbered", [True, False])
def test_resize_with_float_strides(save, numbered):
    # Bilinear samples of a ramp are their own positions.
    stride, offset, count = 6 / 170, -82 / 170, 170
    main = unary(
        "RESIZE",
        ([1, 6, 1, 1], "FLOAT"),
        ([1, count, 1, 1], "FLOAT"),
        "Resize",
        output_size=[count, 1],
        stride_fp=[round(stride, 6), 1.0],
        offset_fp=[round(offset, 6), 0.0],
        mode="BILINEAR",
    )
    x = np.arange(6, dtype=np.float32).reshape(1, 6, 1, 1)
    outputs = evaluate(save("0.30", main, numbered=numbered), x=x)
    positions = np.clip(np.arange(count) * stride + offset, 0, 5)
    assert_allclose(outputs["y"].ravel(), positions, atol=2e-6)


def test_resize_that_leaves_most_of_its_input(save):
    main = unary(
        "RESIZE",
        ([1, 50, 1, 1], "INT8"),
        ([1, 3, 1, 1], "INT32"),
        "Resize",
        output_size=[3, 1],
        stride=[3, 4],
        offset=[1, 0],
        shift=2,
        mode="BILINEAR",
    )
    x = np.arange(50, dtype=np.int8).reshape(1, 50, 1, 1)
    # Positions 1/4, 4/4 and 7/4, with twice the shift in fraction bits.
    assert_array_equal(evaluate(save("0.30", main), x=x)["y"].ravel(), [4, 16, 28])


@pytest.mark.parametrize("version", LEGACY)
def test_unsigned_types(save, version):
    main = unary(
        "RESCALE",
        ([3], "UINT8"),
        ([3], "INT8"),
        "Rescale",
        input_zp=200,
        output_zp=-1,
        multiplier=[1 << 30],
        shift=[31],
        scale32=True,
    )
    outputs = evaluate(save(version, main), x=np.uint8([0, 200, 254]))
    assert_array_equal(outputs["y"], [-101, -1, 26])


@pytest.mark.parametrize("version", LEGACY)
def test_float_attributes(save, version):
    dtype = "FP32" if version == "0.80" else "FLOAT"

    def number(value):
        return list(np.float32(value).tobytes()) if version == "0.80" else value

    main = block(
        [
            op("CLAMP", "x", "c", "Clamp", min_fp=number(0.0), max_fp=number(1.5)),
            op("PAD", "c", "y", "Pad", padding=[1, 0], pad_const_fp=number(-7.25)),
        ],
        [tensor("x", [2], dtype), tensor("c", [2], dtype), tensor("y", [3], dtype)],
    )
    outputs = evaluate(save(version, main), x=np.float32([-1, 2]))
    assert_array_equal(outputs["y"], [-7.25, 0, 1.5])


def test_inferred_size_and_dim(save):
    main = block(
        [
            op("RESHAPE", "x", "r", "Reshape", new_shape=[-1, 2]),
            op("DIM", "x", "y", "Axis", axis=0),
        ],
        [
            tensor("x", [6], "INT8"),
            tensor("r", [-1, 2], "INT8"),
            tensor("y", [], "SHAPE"),
        ],
        outputs="r y",
    )
    outputs = evaluate(save("0.80", main), x=np.int8(range(6)))
    assert outputs["r"].shape == (3, 2)
    assert (outputs["y"].dtype, outputs["y"]) == (np.int64, 6)


@pytest.mark.parametrize("as_tensor", [False, True])
def test_shapes_and_operators_in_any_order(save, as_tensor):
    data = list(np.int64([2]).tobytes())
    main = block(
        [op("ABS", "t", "y"), op("TILE", "x n", "t"), op("CONST_SHAPE", "", "n")],
        [tensor("x", [2], "INT32"), *(tensor(t, [4], "INT32") for t in "ty")],
    )
    if as_tensor:
        main["tensors"].append(tensor("n", [1], "SHAPE") | {"data": data})
    else:
        main["shapes"] = [{"name": "n", "rank": 1, "data": data}]
    outputs = evaluate(save("1.0", main), x=np.int32([-1, 2]))
    assert_array_equal(outputs["y"], [1, 2, 1, 2])


@pytest.mark.parametrize("kind", ["IDENTITY", "VARIABLE"])
def test_variables_keep_the_order_of_the_file(save, kind):
    read, store = ["IDENTITY"] * 2
    if kind == "VARIABLE":
        read, store = "VARIABLE_READ", "VARIABLE_WRITE"
    main = block(
        [op(read, "v", "before"), op(store, "x", "v"), op(read, "v", "after")],
        [
            tensor("v", [1], "FP32", np.float32([5]), variable=True),
            *(tensor(t, [1], "FP32") for t in ["x", "before", "after"]),
        ],
        outputs="before after",
    )
    outputs = evaluate(save("1.0", main), x=np.float32([8]))
    assert (outputs["before"], outputs["after"]) == (5, 8)


@pytest.mark.parametrize(
    ("main", "message"),
    [
        (
            unary("ARGMIN", ([2], "FP32"), ([], "INT32"), "ArgMin", axis=0),
            "ARGMIN 'y': only the TOSA 1.1 draft has this operator",
        ),
        (
            unary("ABS", ([2], "INT64"), ([2], "INT64")),
            "tensor 'x': only the TOSA 1.1 draft has the type INT64",
        ),
        (
            unary("CAST", ([2], "INT8"), ([2], "INT32"), "Cast", input_unsigned=True),
            "CAST 'y': only the TOSA 1.1 draft has input_unsigned",
        ),
    ],
)
def test_the_draft_is_refused_by_name(save, main, message):
    assert message in run("tosaic-translate", save("1.1", main), status=3)


@pytest.mark.parametrize(
    ("version", "name", "limit"),
    [
        ("0.30", "REDUCE_SUM", 4),
        ("0.41", "REDUCE_SUM", 4),
        ("0.30", "RESCALE", 4),
        ("0.80", "REDUCE_SUM", 6),
    ],
)
def test_rank_limits(save, version, name, limit):
    def of_rank(rank):
        both = [([1] * rank, "INT32")] * 2
        if name == "RESCALE":
            return unary(name, *both, "Rescale", multiplier=[1], shift=[2])
        return unary(name, *both, "Axis", axis=0)

    run("tosaic-translate", save(version, of_rank(limit)))
    message = run("tosaic-translate", save(version, of_rank(limit + 1)), status=2)
    assert f"WrongRank: the rank is {limit + 1}, must be at most {limit}" in message
