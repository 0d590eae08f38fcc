import numpy as np
import pytest
import tosaic
from numpy.testing import assert_array_equal


def test_quantised_layer():
    random = np.random.default_rng(0)
    x = random.integers(-128, 128, (1, 2, 2, 3), np.int8)
    weights = random.integers(-128, 128, (4, 1, 1, 3), np.int8)
    bias = np.arange(4, dtype=np.int32)

    g = tosaic.Graph()
    sums = g.conv2d(
        g.input("x", x.shape, np.int8),
        weights,
        bias,
        np.int8([5]),
        np.int8([0]),
        pad=[0, 0, 0, 0],
        stride=[1, 1],
        dilation=[1, 1],
        acc_type=np.int32,
    )
    assert sums.shape == (1, 2, 2, 4)
    y = g.rescale(
        sums,
        np.int32([1 << 30]),
        np.int8([38]),
        np.int32([0]),
        np.int8([0]),
        dtype=np.int8,
        scale32=True,
        per_channel=False,
        rounding_mode="SINGLE_ROUND",
    )
    g.output('a "y"\n', g.clamp(y, min_val=-20, max_val=100))

    expected = (x.astype(int) - 5) @ weights[:, 0, 0].T.astype(int) + bias
    expected = np.clip((expected + 128) >> 8, -20, 100)
    assert_array_equal(tosaic.compile(g).run({"x": x})['a "y"\n'], expected)


def test_float_attributes_are_exact():
    g = tosaic.Graph()
    x = g.input("x", (3,), np.float32)
    g.output("y", g.clamp(x, min_val=0.1, max_val=np.inf, nan_mode="IGNORE"))
    y = tosaic.compile(g)(np.float32([np.nan, 0, np.inf]))
    assert_array_equal(y, np.float32([0.1, 0.1, np.inf]))


def test_control_flow():
    def branch(operator):
        g = tosaic.Graph()
        g.output("y", g.operator(operator, g.input("x", (2,), np.int32)))
        return g

    g = tosaic.Graph()
    operands = g.input("c", (), bool), g.input("x", (2,), np.int32)
    branches = {"then_graph": branch("abs"), "else_graph": branch("bitwise_not")}
    g.output("y", g.cond_if(*operands, results=[((2,), np.int32)], **branches))
    model = tosaic.compile(g)
    assert_array_equal(model(True, np.int32([-3, 4])), [3, 4])
    assert_array_equal(model(False, np.int32([-3, 4])), [2, -5])


def test_large_constants_keep_their_values():
    a, b, c = np.random.default_rng(0).integers(-999, 999, (3, 5000), np.int32)

    def adder(addend):
        g = tosaic.Graph()
        g.output("y", g.add(g.input("x", a.shape, np.int32), addend))
        return g

    g = tosaic.Graph()
    operands = g.input("c", (), bool), g.add(g.input("x", a.shape, np.int32), a)
    branches = {"then_graph": adder(b), "else_graph": adder(c)}
    g.output("y", g.cond_if(*operands, results=[(a.shape, np.int32)], **branches))
    model = tosaic.compile(g)
    assert_array_equal(model(True, a), 2 * a + b)
    assert_array_equal(model(False, a), 2 * a + c)


def test_a_refused_operator_leaves_the_graph_valid():
    g = tosaic.Graph()
    x = g.input("x", (1, 2, 2, 1), np.int8)
    with pytest.raises(tosaic.GraphError) as caught:
        g.max_pool2d(x, kernel=[0, 2], stride=[1, 1], pad=[0, 0, 0, 0])
    assert caught.value.rule == "KernelSmallerOne"
    g.output("y", g.max_pool2d(x, kernel=[2, 2], stride=[1, 1], pad=[0, 0, 0, 0]))
    assert tosaic.compile(g)(np.int8([1, 7, 3, 2]).reshape(x.shape)).item() == 7


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda g, x: g.relu(x), AttributeError, "no operator 'relu'"),
        (lambda g, x: g.abs(x, axis=0), TypeError, "no attribute axis"),
        (lambda g, x: g.cast(x), TypeError, "dtype"),
        (lambda g, x: g.add(x), tosaic.Error, "operand"),
        (lambda g, x: g.reduce_sum(x), tosaic.Error, "axis"),
        (lambda g, x: g.reduce_sum(x, axis=[0]), tosaic.Error, "axis"),
        (lambda g, x: g.maximum(x, x, nan_mode="BILINEAR"), ValueError, "nan_mode"),
        (lambda g, x: tosaic.Graph().abs(x), ValueError, "another graph"),
        (lambda g, x: g.const([8], "i4"), ValueError, "8 does not fit i4"),
        (lambda g, x: g.const(np.int32([1, 300]), np.int8), ValueError, "300 does not"),
        (lambda g, x: g.const(1.5, np.int32), ValueError, "1.5 does not fit i32"),
        (lambda g, x: g.input("x", (2,), np.int8), ValueError, "has an input 'x'"),
        (lambda g, x: [g.output("y", x) for _ in "12"], ValueError, "an output 'y'"),
        (lambda g, x: g.input("z", (-1,), np.int8), ValueError, r"shape is \(-1,\)"),
        (lambda g, x: g.input("z", (2,), np.complex64), TypeError, "complex64"),
    ],
)
def test_mistakes(build, error, message):
    g = tosaic.Graph()
    with pytest.raises(error, match=message):
        build(g, g.input("x", (2,), np.float32))
