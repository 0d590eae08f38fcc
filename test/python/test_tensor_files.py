"""Tensors are read as NumPy and Python write them, and never change a value."""

import io
import json

import ml_dtypes
import numpy as np
import pytest
from tosa_files import run

ARRAY = np.arange(-12, 12, dtype=np.int32).reshape(2, 3, 4)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asarray(array), version)
    return file.getvalue()


def as_json(dtype, data):
    return json.dumps({"type": dtype, "data": data}).encode()


@pytest.fixture
def echo(tmp_path):
    """Passes a file through a graph that takes `mlir_type`."""

    def echo(mlir_type, contents, status=0):
        model = tmp_path / "echo.mlir"
        model.write_text(
            f"func.func @main(%x: tensor<{mlir_type}>) -> tensor<{mlir_type}> {{\n"
            f"  return %x : tensor<{mlir_type}>\n}}"
        )
        file = tmp_path / ("x.json" if contents.startswith(b"{") else "x.npy")
        file.write_bytes(contents)
        flags = [f"--input=0={file}", "--print", "--output-dir", tmp_path]
        return run("tosa-run", model, *flags, status=status).splitlines()[-1]

    return echo


@pytest.mark.parametrize(
    "contents",
    [
        npy(ARRAY),
        npy(ARRAY, (2, 0)),
        npy(ARRAY, (3, 0)),
        npy(np.asfortranarray(ARRAY)),
        npy(np.asfortranarray(ARRAY.astype(">i4"))),
        npy(ARRAY.astype(np.int64)),
        npy(ARRAY).replace(
            b"'descr': '<i4', 'fortran_order': False, 'shape': (2, 3, 4), }",
            b'"shape": (2L,3L,4L), "fortran_order": False, "descr": "<i4" }',
        ),
        as_json("int32", ARRAY.tolist()),
    ],
    ids=["plain", "2.0", "3.0", "fortran", "big-endian", "wider", "header", "json"],
)
def test_forms_of_one_tensor(echo, tmp_path, contents):
    assert echo("2x3x4xi32", contents) == " ".join(map(str, ARRAY.ravel()))
    assert (tmp_path / "output0.npy").read_bytes()[128:] == ARRAY.tobytes()
    assert np.load(tmp_path / "output0.npy").shape == ARRAY.shape


@pytest.mark.parametrize(
    ("mlir_type", "contents", "printed"),
    [
        ("2xi1", npy([True, False]), "1 0"),
        ("2xi4", npy(np.int32([-8, 7])), "-8 7"),
        ("1xi48", npy([-(2**47)]), "-140737488355328"),
        ("i32", npy(np.int32([5])), "5"),
        ("2xf16", npy(np.float16([0.1, -0.0])), "0.099975586 -0"),
        ("1xbf16", npy(np.array([1.5], ml_dtypes.bfloat16)), "1.5"),
        ("1xbf16", npy(np.float32([1.5])), "1.5"),
        ("1xf8E4M3FN", npy(np.array([448], ml_dtypes.float8_e4m3fn)), "448"),
        ("1xf8E5M2", npy(np.array([-3], ml_dtypes.float8_e5m2)), "-3"),
        ("1xf8E5M2", npy(np.uint8([0x7C])), "inf"),
        ("3xf32", as_json("float32", [np.nan, -np.inf, 1e-45]), "nan -inf 1e-45"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_element_types(echo, mlir_type, contents, printed):
    assert echo(mlir_type, contents) == printed


@pytest.mark.parametrize(
    ("mlir_type", "contents", "message"),
    [
        ("2xi8", npy(np.int32([1, 128])), "element 1 is 128"),
        ("1xi4", npy(np.int8([8])), "element 0 is 8"),
        ("1xi8", npy(np.uint8([200])), "element 0 is 200"),
        ("1xbf16", npy(np.float32([1.001])), "element 0 is 1.001"),
        ("1xi8", npy(np.float32([1])), "the tensor is 1xf32"),
        ("1xf32", npy(np.float64([1])), "the tensor is 1xf64"),
        ("2x3x4xi32", npy(ARRAY)[:-1], "takes 96 bytes, but the file holds 95"),
        ("2x3x4xi32", npy(ARRAY)[:40], "the header is cut short"),
        ("1xf32", npy(np.complex64([1])), "the element type '<c8' is not supported"),
        ("1xf32", b"PK\3\4", "not a .npy file"),
        ("2x1xi8", as_json("int8", [[1], [2, 3]]), "the lists are ragged"),
        ("1xi8", as_json("int8", [1.5]), "element 0 is 1.5, which is no value of int8"),
        ("1xf32", as_json("float32", [1e39]), "which is no value of float32"),
        ("1xf8E4M3FN", as_json("float8_e4m3fn", [np.inf]), "which is no value of"),
        ("1xi48", as_json("int64", [-(2**63) - 1]), "which is no value of int64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused(echo, mlir_type, contents, message):
    assert message in echo(mlir_type, contents, status=3)


def test_a_huge_shape_is_refused_before_allocating(echo):
    header = npy(ARRAY).replace(
        b"(2, 3, 4), }" + b" " * 18, b"(4294967296, 4294967296, 4), }"
    )
    assert "past the limit" in echo("2x3x4xi32", header, status=3)
