"""Compiles TOSA graphs for the CPU, and runs them on NumPy arrays.

>>> model = tosaic.compile("kws.tosa")
>>> scores = model(audio)
"""

from . import _native
from .errors import (
    Error,
    GraphError,
    NonConstantError,
    OpenShapeError,
    UnpredictableError,
)
from .graph import Graph, Value
from .model import KernelProfile, Model, compile, emit, save
from .options import Options
from .tensors import TensorInfo

__version__: str = _native.VERSION
__all__ = [
    "Error",
    "Graph",
    "GraphError",
    "KernelProfile",
    "Model",
    "NonConstantError",
    "OpenShapeError",
    "Options",
    "TensorInfo",
    "UnpredictableError",
    "Value",
    "compile",
    "emit",
    "run_passes",
    "save",
]


def run_passes(ir: str, pipeline: str) -> str:
    """Runs a pass pipeline on MLIR text, and returns the result.

    `pipeline` is written as for `mlir-opt`, such as `"tosaic-simplify,cse"`,
    with or without `builtin.module(...)` around it.
    """
    return _native.run_passes(ir, pipeline)
