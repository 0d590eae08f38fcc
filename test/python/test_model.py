import ctypes
import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import tosaic
from numpy.testing import assert_array_equal

A = np.arange(6, dtype=np.int32).reshape(2, 3)
B = np.array([[5, 1, 4], [1, 9, 2]], np.int32)

OPEN = """
func.func @main(%x: tensor<?x3xi32> {tosaic.name = "x"}) -> tensor<?x3xi32> {
  %y = tosa.abs %x : (tensor<?x3xi32>) -> tensor<?x3xi32>
  return %y : tensor<?x3xi32>
}"""

COUNTER = """
tosaic.variable @total : tensor<1xf32> = dense<10.0> : tensor<1xf32>
func.func @main(%x: tensor<1xf32>) -> tensor<1xf32> {
  %old = tosaic.variable_read @total : tensor<1xf32>
  %new = tosaic.add %old, %x : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  tosaic.variable_write @total, %new : tensor<1xf32>
  return %new : tensor<1xf32>
}"""


def binary(operator="sub", shape=(2, 3)):
    g = tosaic.Graph()
    a, b = g.input("a", shape, np.int32), g.input("b", shape, np.int32)
    g.output("result", g.operator(operator, a, b))
    return g


def custom(function):
    g = tosaic.Graph()
    x = g.input("x", (3,), np.int32)
    names = {"domain_name": "acme", "operator_name": "f", "implementation_attrs": ""}
    g.output("y", g.custom(x, dtype=np.int32, **names))
    pointer = ctypes.POINTER(ctypes.c_int32)
    callback = ctypes.CFUNCTYPE(None, pointer, pointer)(function)
    return g, {("acme", "f"): callback}


def test_inputs_by_position_and_name():
    model = tosaic.compile(binary())
    assert_array_equal(model(A, B), A - B, strict=True)
    assert_array_equal(model(b=B, a=A), A - B)
    assert_array_equal(model(A, b=B), A - B)
    assert_array_equal(model.run({"b": B, 0: A})["result"], A - B)
    assert model.inputs[1] == tosaic.TensorInfo("b", (2, 3), "i32")
    assert model.outputs[0].dtype == np.int32


def test_several_outputs_are_a_tuple():
    g = tosaic.Graph()
    a = g.input("a", (2, 3), np.int32)
    g.output("same", a)
    g.output("sum", g.reduce_sum(a, axis=1))
    same, total = tosaic.compile(g)(A)
    assert_array_equal(same, A)
    assert not np.shares_memory(same, A)
    assert_array_equal(total, [[3], [12]])


def test_path_bytes_and_text(tmp_path):
    text = str(binary())
    path = tmp_path / "a {model}.mlir"
    path.write_text(text)
    for source in (path, str(path), text, text.encode()):
        assert_array_equal(tosaic.compile(source)(A, B), A - B)
    with pytest.raises(FileNotFoundError):
        tosaic.compile(str(tmp_path / "missing.tosa"))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda m: m(A, B.astype(np.int64)),
            TypeError,
            "'b' is int64 .* must be int32",
        ),
        (lambda m: m(A, B.astype(">i4")), TypeError, "'b' is >i4 .* must be int32"),
        (lambda m: m(A, B.T), ValueError, r"shape \(3, 2\), must be .* \(2, 3\)"),
        (lambda m: m(A), TypeError, "2 inputs, but 1"),
        (lambda m: m(a=A), TypeError, r"missing inputs: \['b'\]"),
        (lambda m: m(A, a=A), TypeError, "'a' is given twice"),
        (lambda m: m(A, c=B), TypeError, "no input 'c'"),
        (lambda m: m.run([A, B]), TypeError, "is a list, must be a dict"),
    ],
)
def test_wrong_inputs_are_never_cast(call, error, message):
    with pytest.raises(error, match=message):
        call(tosaic.compile(binary()))


def test_any_layout_gives_the_same_result():
    model = tosaic.compile(binary())
    unaligned = np.frombuffer(b"\0" + A.tobytes(), np.int32, offset=1).reshape(2, 3)
    strided = np.repeat(A, 2, axis=1)[:, ::2]
    for a in (np.asfortranarray(A), strided, unaligned, A[::-1].copy()[::-1]):
        assert_array_equal(model(a, B), A - B)
    assert_array_equal(model(A, np.broadcast_to(np.int32(1), (2, 3))), A - 1)


class Foreign:
    """An array that only speaks DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def test_contiguous_inputs_are_not_copied():
    g = tosaic.Graph()
    g.output("y", g.reduce_max(g.input("x", (1 << 20,), np.int32), axis=0))
    model = tosaic.compile(g)
    x = np.arange(1 << 20, dtype=np.int32)
    tracemalloc.start()
    results = model(x), model(Foreign(x))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [int(y[0]) for y in results] == [x[-1]] * 2
    assert peak < x.nbytes / 10


@pytest.mark.parametrize(
    "dtype",
    [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2],
)
def test_small_floats(dtype):
    g = tosaic.Graph()
    g.output("wide", g.cast(g.input("x", (4,), dtype), dtype=np.float32))
    g.output("narrow", g.cast(g.input("y", (4,), np.float32), dtype=dtype))
    values = np.array([-1.5, 0.1, 3.3, 100], np.float32)
    wide, narrow = tosaic.compile(g)(values.astype(dtype), values)
    assert_array_equal(wide, values.astype(dtype).astype(np.float32))
    assert narrow.dtype == dtype
    assert narrow.tobytes() == values.astype(dtype).tobytes()


def test_open_dimensions_are_specialised():
    model = tosaic.compile(OPEN)
    assert_array_equal(model(-A), A)
    assert_array_equal(model(x=-A[:1]), A[:1])
    # Both shapes are known by now.
    assert_array_equal(model(-B), B)
    assert_array_equal(model(-B[:1]), B[:1])
    with pytest.raises(TypeError, match="is int8 of shape"):
        model(A.astype(np.int8))
    assert model.specialize({"x": (2, 3)}) is model.specialize({0: (2, 3)})
    with pytest.raises(tosaic.OpenShapeError):
        _ = model.inputs
    with pytest.raises(tosaic.Error, match=r"cannot have the shape \[3, 2\]"):
        model(A.T)
    with pytest.raises(TypeError, match=r"missing from \['z'\]: .* input 'x'"):
        model(z=A)
    assert tosaic.compile(OPEN, input_shapes={"x": [5, 3]}).outputs[0].shape == (5, 3)


def test_names_of_digits_and_equal_names_hide_nothing():
    model = tosaic.compile("""
        func.func @main(%a: tensor<?xi32> {tosaic.name = "1"},
                        %b: tensor<?xi32> {tosaic.name = "2"})
            -> (tensor<?xi32> {tosaic.name = "y"}, tensor<?xi32> {tosaic.name = "y"}) {
          %0 = tosa.abs %a : (tensor<?xi32>) -> tensor<?xi32>
          return %0, %b : tensor<?xi32>, tensor<?xi32>
        }""")
    outputs = model.run({0: np.int32([-1]), 1: np.int32([2, 3])})
    assert {k: v.tolist() for k, v in outputs.items()} == {"y": [1], "y_1": [2, 3]}


def test_a_broken_rule_has_its_name():
    text = str(binary()).replace("i32", "i8")
    with pytest.raises(tosaic.GraphError, match="SUB") as caught:
        tosaic.compile(text)
    assert caught.value.rule == "WrongInputType"
    assert pickle.loads(pickle.dumps(caught.value)).rule == "WrongInputType"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"cpu": "pentium9"}, tosaic.Error, "unknown CPU 'pentium9'"),
        ({"threads": 0}, ValueError, "threads is 0"),
        ({"threads": 1025}, ValueError, "must be from 1 to 1024"),
        ({"lowering": "fast"}, ValueError, "lowering is 'fast'"),
        ({"thread": 2}, TypeError, "thread"),
        ({"threads": 2**40}, ValueError, "from 1 to 1024"),
        ({"fold": "no"}, TypeError, "fold is 'no'"),
        ({"profiles": [1]}, TypeError, r"profiles is \[1\]"),
        ({"input_shapes": {"a": 3}}, TypeError, "input_shapes is {'a': 3}"),
        ({"input_shapes": {"a": [7]}}, ValueError, "'a' is 2x3xi32, and cannot be 7x"),
        ({"input_shapes": {"z": [7]}}, ValueError, "no input 'z', only 'a', 'b'"),
        ({"custom": {"f": None}}, TypeError, r"must be \(domain, name\)"),
        ({"custom": {("acme", "f"): print}}, TypeError, "must be a ctypes function"),
    ],
)
def test_wrong_options(options, error, message):
    with pytest.raises(error, match=message):
        tosaic.compile(binary(), **options)


def test_checked():
    model = tosaic.compile(binary("intdiv"), checked=True)
    assert_array_equal(model(A, B), A // B)
    with pytest.raises(tosaic.UnpredictableError, match="INTDIV"):
        model(B, A)


@pytest.mark.parametrize("target", ["aarch64", "x86_64"])
def test_variables_last_until_reset(target):
    model = tosaic.compile(COUNTER, target=target)
    two = np.float32([2])
    assert [model(two)[0], model(two)[0]] == [12, 14]
    model.reset()
    assert model(two)[0] == 12


def test_variables_are_updated_in_turn():
    model = tosaic.compile(COUNTER)
    with ThreadPoolExecutor(4) as pool:
        totals = pool.map(lambda _: model(np.float32([1]))[0], range(400))
    assert sorted(totals) == list(range(11, 411))


@pytest.mark.parametrize("threads", [1, 2])
def test_one_model_serves_several_threads(threads):
    g = tosaic.Graph()
    x = g.input("x", (256, 512), np.int32)
    g.output("y", g.sub(x, g.reduce_max(x, axis=0)))
    model = tosaic.compile(g, threads=threads)

    def agrees(seed):
        x = np.random.default_rng(seed).integers(-999, 999, (256, 512), np.int32)
        return (model(x) == x - x.max(axis=0)).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(agrees, range(32)))


def test_custom_operator():
    def reverse(x, y):
        y[0], y[1], y[2] = x[2], x[1], x[0]

    graph, functions = custom(reverse)
    assert_array_equal(tosaic.compile(graph, custom=functions)(A[1]), [5, 4, 3])
    with pytest.raises(tosaic.Error, match="tosa_custom_acme_f"):
        tosaic.compile(graph)


def test_runs_overlap():
    """Neither call can finish until both have started."""
    barrier = threading.Barrier(2, timeout=60)

    def meet(x, y):
        y[0] = barrier.wait()

    graph, functions = custom(meet)
    model = tosaic.compile(graph, custom=functions)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(y[0] for y in pool.map(model, A)) == [0, 1]


def test_profile_names_the_operators():
    text = str(binary()).replace(
        "-> tensor<2x3xi32>\n", '-> tensor<2x3xi32> loc("d")\n'
    )
    (kernel,) = tosaic.compile(text).profile(A, B)
    assert kernel.operators == ("d",)


@pytest.mark.parametrize(
    ("stage", "text"),
    [
        ("tosaic", "tosaic.sub"),
        ("linalg", "linalg.generic"),
        ("vector", "memref<2x3xi32>"),
        ("llvm", "llvm.func"),
        ("llvm-ir", "define "),
        ("asm", "ret"),
    ],
)
def test_emit(stage, text):
    assert text in tosaic.compile(binary()).emit(stage)


def test_saved_library_runs(tmp_path):
    tosaic.compile(binary()).save(tmp_path / "minus", shared=True)
    assert "int minus_run(" in (tmp_path / "minus.h").read_text()
    result = np.empty_like(A)
    pointers = [x.ctypes.data_as(ctypes.c_void_p) for x in (A, B, result)]
    assert ctypes.CDLL(str(tmp_path / "minus.so")).minus_run(*pointers, None) == 0
    assert_array_equal(result, A - B)


def test_run_passes():
    assert "linalg.generic" in tosaic.run_passes(str(binary()), "tosaic-to-linalg,cse")
    with pytest.raises(tosaic.Error, match="no-such-pass"):
        tosaic.run_passes(str(binary()), "no-such-pass")


@pytest.mark.parametrize(
    "pipeline", ["builtin.module(tosaic-to-linalg)", " any (\ntosaic-to-linalg )\n"]
)
def test_run_passes_takes_what_mlir_opt_does(pipeline):
    assert "linalg.generic" in tosaic.run_passes("\ufeff" + str(binary()), pipeline)
