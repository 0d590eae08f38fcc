"""Small ONNX models for the tests."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def node(op, inputs="x", outputs="y", **attributes):
    return helper.make_node(op, inputs.split(","), outputs.split(","), **attributes)


def describe(name, array):
    code = helper.np_dtype_to_tensor_dtype(array.dtype)
    return helper.make_tensor_value_info(name, code, array.shape)


def make_graph(nodes, inputs, constants=None, outputs="y"):
    return helper.make_graph(
        nodes if isinstance(nodes, list) else [nodes],
        "test",
        [describe(name, array) for name, array in inputs.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs.split(",")],
        [
            numpy_helper.from_array(np.asarray(value), name)
            for name, value in (constants or {}).items()
        ],
    )


def make_model(*arguments, opset=21, **keywords) -> onnx.ModelProto:
    """Takes nodes, example inputs by name, constants by name, and output names."""
    return helper.make_model(
        make_graph(*arguments, **keywords),
        opset_imports=[
            helper.make_opsetid("com.microsoft", 1),
            helper.make_opsetid("", opset),
        ],
        ir_version=10,
    )
