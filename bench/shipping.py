"""What it costs to ship a model as an object or to call it from Python."""

import ctypes
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import tosaic

from . import tflite
from .measure import Settings
from .report import format_number, format_table
from .runners import TosaicRunner, time_calls
from .workloads import Workload

HEADER = [
    "Model",
    "tosa-run, µs",
    "Object, µs",
    "Python, µs",
    "Load from cache, ms",
    "Weights, KB",
    "Object, KB",
    "Compact, KB",
    "Compact, µs",
]


def load_object(path: Path, arrays: list[tflite.Array]) -> Callable[[], object]:
    """Returns a call of a shared library's model on `arrays`."""
    header = path.with_suffix(".h").read_text()
    size, alignment = map(int, re.findall(r"_ARENA_\w+ (\d+)", header))
    memory = np.empty(size + alignment, np.uint8)
    arena = memory[-memory.ctypes.data % alignment :]
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in [*arrays, arena]]
    return partial(ctypes.CDLL(str(path.with_suffix(".so"))).model_run, *pointers)


def time_cached_load(source: Path) -> float:
    start = time.perf_counter()
    tosaic.compile(source)
    return (time.perf_counter() - start) * 1e3


def measure_row(workload: Workload, settings: Settings) -> list[str]:
    source, inputs = workload.source(), workload.inputs()
    model = tosaic.compile(source)
    outputs = list(model.run(dict(enumerate(inputs))).values())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        model.save(path)
        object_bytes = path.with_suffix(".o").stat().st_size
        tosaic.save(source, path, lowering="compact")
        compact_bytes = path.with_suffix(".o").stat().st_size
        model.save(path, shared=True)
        timers: list[Callable[[float], float]] = [
            TosaicRunner(workload, 1, []).time,
            partial(time_calls, load_object(path, inputs + outputs)),
            partial(time_calls, partial(model, *inputs)),
        ]
    rounds = [[t(settings.seconds) for t in timers] for _ in range(settings.rounds)]
    buffers = tflite.read(workload.tflite()).buffers
    figures = [
        *map(statistics.median, zip(*rounds, strict=True)),
        statistics.median(time_cached_load(source) for _ in range(settings.rounds)),
        sum(len(buffer.data) for buffer in buffers if buffer.data is not None) / 1e3,
        object_bytes / 1e3,
        compact_bytes / 1e3,
        TosaicRunner(workload, 1, ["--lowering=compact"]).time(settings.seconds),
    ]
    return [workload.name, *map(format_number, figures)]


def measure_shipping(workloads: list[Workload], settings: Settings) -> str:
    rows = (measure_row(w, settings) for w in workloads if w.make_tflite)
    return format_table(HEADER, rows)
