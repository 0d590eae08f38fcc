"""Reads TensorFlow Lite models, through Arm's converter."""

import importlib.util
import io
import tempfile
from pathlib import Path
from typing import Any

from .errors import Error

CONVERTER = "tosa_converter_for_tflite"

# Where the tables of TensorFlow Lite's schema list these fields: 4 + 2 * position.
MODEL_SUBGRAPHS = 8
SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS = 4, 6, 8
TENSOR_NAME, TENSOR_QUANTIZATION = 10, 12
QUANTIZATION_SCALE, QUANTIZATION_ZERO_POINT = 8, 10


def is_tflite(data: bytes) -> bool:
    return data[4:8] == b"TFL3"


def find_converter(name: str) -> str:
    """Returns the converter's path. `name` is that of the model that needs it."""
    spec = importlib.util.find_spec(CONVERTER)
    if not spec or not spec.origin:
        raise Error(f"{name}: reading TFLite needs `pip install tosaic[tflite]`")
    return spec.origin


def convert(data: bytes, name: str) -> bytes:
    """Returns the model as bytecode of MLIR's `tosa` dialect."""
    find_converter(name)
    converter = importlib.import_module(CONVERTER)
    result = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        # The converter takes only a path, which then shows in errors. So it gets
        # the user's file, unless that has changed or gone.
        path = Path(name)
        if not path.is_file() or path.read_bytes() != data:
            path = Path(folder, path.name)
            path.write_bytes(data)
        try:
            converter.tflite_flatbuffer_to_tosa_mlir(
                str(path),
                result,
                converter.TosaConverterOutputFormat.Bytecode,
                converter.TosaConverterDebugInfo.Enable,
            )
        except (RuntimeError, ValueError) as error:
            raise Error(f"{name}: cannot convert to TOSA: {error}") from error
    return result.getvalue()


def read_quantizations(data: bytes) -> dict[bytes, tuple[float, int]]:
    """Returns the scale and zero point of each quantised input and output, by name.

    The converter drops these. It must have accepted `data`, which is not verified.
    """
    from flatbuffers import Table, number_types

    def follow(position: int) -> Table:
        return Table(data, Table(data, 0).Indirect(position))

    def element(table: Table, field: int, index: int) -> Table:
        return follow(table.Vector(table.Offset(field)) + 4 * index)

    def numbers(table: Table, field: int, flags: type) -> list[Any]:
        offset = table.Offset(field)
        return table.GetVectorAsNumpy(flags, offset).tolist() if offset else []

    graph = element(follow(0), MODEL_SUBGRAPHS, 0)
    quantizations = {}
    for field in (SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS):
        for index in numbers(graph, field, number_types.Int32Flags):
            tensor = element(graph, SUBGRAPH_TENSORS, index)
            name, offset = map(tensor.Offset, (TENSOR_NAME, TENSOR_QUANTIZATION))
            if not name or not offset:
                continue
            table = follow(tensor.Pos + offset)
            scales = numbers(table, QUANTIZATION_SCALE, number_types.Float32Flags)
            points = numbers(table, QUANTIZATION_ZERO_POINT, number_types.Int64Flags)
            if len(scales) == len(points) == 1:
                quantizations[tensor.String(tensor.Pos + name)] = scales[0], points[0]
    return quantizations
