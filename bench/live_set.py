"""The most memory that a model's own tensors need at once, with nothing fused.

Operators run in the file's order. Constants, inputs and outputs do not count, since
they are not in Tosaic's arena either.
"""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

import onnx

from . import tflite
from .workloads import Workload

Key = TypeVar("Key")
Operator = tuple[Sequence[Key], Sequence[Key]]
"""The tensors that an operator reads, and those that it writes."""


def find_peak(
    operators: Sequence[Operator[Key]], inputs: set[Key], sizes: Mapping[Key, int]
) -> int:
    """Returns the most bytes alive at once, of the tensors that have `sizes`."""
    last_reads = {key: i for i, (reads, _) in enumerate(operators) for key in reads}
    varying, alive, peak = set(inputs), set[Key](), 0
    for i, (reads, writes) in enumerate(operators):
        if varying.intersection(reads):
            varying.update(writes)
            alive.update(writes)
        peak = max(peak, sum(sizes.get(key, 0) for key in alive))
        alive = {key for key in alive if last_reads.get(key, i) > i}
    return peak


def measure_tflite(workload: Workload) -> int:
    graph = tflite.read(workload.tflite()).subgraphs[0]
    sizes = {
        index: math.prod(map(int, tensor.shape)) * tflite.DTYPES[tensor.type].itemsize
        for op in graph.operators
        for index in op.outputs
        for tensor in [graph.tensors[index]]
        if index not in graph.outputs
    }
    operators = [(op.inputs, op.outputs) for op in graph.operators]
    return find_peak(operators, set(graph.inputs), sizes)


def measure_onnx(workload: Workload) -> int:
    model = onnx.load(workload.onnx())
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    # Between a dequantisation and a quantisation, floats stand for bytes.
    widest = 1 if workload.is_quantized() else 8
    sizes = {
        info.name: math.prod(dim.dim_value for dim in tensor.shape.dim)
        * min(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).itemsize, widest)
        for info in graph.value_info
        for tensor in [info.type.tensor_type]
    }
    operators = [(list(node.input), list(node.output)) for node in graph.node]
    return find_peak(operators, {info.name for info in graph.input}, sizes)


def measure_live_set(workload: Workload) -> int:
    return measure_onnx(workload) if workload.make_onnx else measure_tflite(workload)
