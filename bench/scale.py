"""Measures time and memory at a job's usual size and at a much larger one."""

import functools
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .workloads import BUILD

EXAMPLES = Path(__file__).parents[1] / "examples"
TOSA_RUN = BUILD / "bin/tosa-run"
TOSAIC_COMPILE = BUILD / "bin/tosaic-compile"
TOSAIC_TRANSLATE = BUILD / "bin/tosaic-translate"
PYTHON = Path(sys.executable)
WEIGHTS_UNIT = "MiB"
FORMATS = {"ONNX": "", "TOSA": "tosa", "MLIR": "tosa-mlir"}

# A process inherits the peak memory of its parent, so this small one stands between.
# Linux keeps no peak of the memory that is not a file's, so that is sampled.
LAUNCHER = """
import re, resource, subprocess, sys, time
job, anonymous = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL), 0
while job.poll() is None:
    with open(f"/proc/{job.pid}/status") as status:
        sizes = re.findall(r"Rss(?:Anon|Shmem):[ \\t]*([0-9]+)", status.read())
    anonymous = max(anonymous, sum(map(int, sizes)))
    time.sleep(0.005)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, anonymous * 1024])
sys.exit(job.returncode)
"""

RUN_IN_PYTHON = """
import sys, numpy as np, tosaic
model = tosaic.compile(sys.argv[1], cache=False)
model(*(np.ones(tensor.shape, tensor.dtype) for tensor in model.inputs))
"""

COMPILE_AND_DROP = """
import os, sys, numpy as np, tosaic
os.environ["TOSAIC_CACHE_DIR"] = sys.argv[2]
for index in range(int(sys.argv[1])):
    g = tosaic.Graph()
    x = g.input("x", (index + 1, 8), np.float32)
    g.output("y", g.add(x, np.full((index + 1, 8), np.arange(8), np.float32)))
    tosaic.compile(g)(np.zeros((index + 1, 8), np.float32))
"""

Command = list[str | Path]


@dataclass(frozen=True)
class Job:
    name: str
    unit: str
    sizes: tuple[int, int]
    prepare: Callable[[int, Path], Command]
    """Writes the files for a size into a folder, and returns what to measure."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    """The CPU time of the job's processes."""
    peak_bytes: int
    """The most that one of them had resident, mapped files included."""
    anonymous_bytes: int
    """The most that the first had resident outside mapped files."""


class Builder:
    """Builds an ONNX graph of floats, whose input is `x`."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._random = np.random.default_rng(0)

    def _draw(self, shape: tuple[int, ...]) -> np.ndarray:
        return (self._random.random(shape, np.float32) - 0.5) / shape[-1]

    def constant(self, *shape: int) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(self._draw(shape), name))
        return name

    def external(self, path: Path, *shape: int) -> str:
        """Returns a constant whose elements it appends to the file at `path`."""
        tensor = onnx.TensorProto(
            name=f"c{len(self._constants)}",
            dims=shape,
            data_type=onnx.TensorProto.FLOAT,
            data_location=onnx.TensorProto.EXTERNAL,
        )
        with path.open("ab") as file:
            tensor.external_data.add(key="location", value=path.name)
            tensor.external_data.add(key="offset", value=str(file.tell()))
            self._draw(shape).tofile(file)
        self._constants.append(tensor)
        return tensor.name

    def add(self, operator: str, *inputs: str, **attributes: object) -> str:
        name = f"v{len(self._nodes)}"
        node = helper.make_node(operator, inputs, [name])
        node.attribute.extend(helper.make_attribute(*a) for a in attributes.items())
        self._nodes.append(node)
        return name

    def save(self, path: Path) -> None:
        """Writes the graph, whose output is the last result."""
        kind = onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            self._nodes,
            "main",
            [helper.make_tensor_value_info("x", kind, self._shape)],
            [helper.make_tensor_value_info(self._nodes[-1].output[0], kind, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17)]
        onnx.save(helper.make_model(graph, opset_imports=opsets), path)


def write_chain(operators: int, path: Path) -> None:
    """Layers in a row, which share their weights."""
    b, x = Builder((1, 4, 32)), "x"
    weights = b.constant(1, 32, 32)
    for _ in range(operators // 2):
        x = b.add("Relu", b.add("MatMul", x, weights))
    b.save(path)


def write_wide(operators: int, path: Path) -> None:
    """A chain whose every result stays alive, until a second chain takes them."""
    b, values = Builder((1, 16, 16)), ["x"]
    for _ in range(operators // 2):
        values.append(b.add("MatMul", values[-1], "x"))
    functools.reduce(lambda x, y: b.add("Max", x, y), reversed(values))
    b.save(path)


def write_constants(operators: int, path: Path) -> None:
    """Layers in a row, each with weights and a bias of its own."""
    b, x = Builder((1, 4, 32)), "x"
    for _ in range(operators // 2):
        x = b.add("MatMul", x, b.constant(1, 32, 32))
        x = b.add("Add", x, b.constant(1, 1, 32))
    b.save(path)


def write_weights(mebibytes: int, path: Path) -> None:
    """Dense layers of 16 MiB each."""
    b, x = Builder((1, 2048)), "x"
    for _ in range(mebibytes // 16):
        x = b.add("MatMul", x, b.external(path.with_suffix(".data"), 2048, 2048))
    b.save(path)


def write_batch(batch: int, path: Path) -> None:
    """A small convolutional network."""
    b, x, channels = Builder((batch, 3, 224, 224)), "x", 3
    for filters in (32, 64, 128, 256):
        x = b.add("Conv", x, b.constant(filters, channels, 3, 3), pads=[1] * 4)
        x = b.add("MaxPool", b.add("Relu", x), kernel_shape=[2, 2], strides=[2, 2])
        channels = filters
    b.add("GlobalAveragePool", x)
    b.save(path)


def prepare_model(
    write: Callable[[int, Path], None], to: str, tool: Path, size: int, folder: Path
) -> Command:
    model = folder / "model.onnx"
    write(size, model)
    if to:
        source, model = model, folder / f"model.{to}"
        flags = ["--constants-after"] if to == "tosa" else []
        command: Command = [TOSAIC_TRANSLATE, source, "--to", to, "-o", model]
        subprocess.run([*command, *flags], check=True)
        source.with_suffix(".data").unlink(missing_ok=True)
    if tool == TOSA_RUN:
        return [tool, model, "--random-inputs"]
    if tool == PYTHON:
        return [tool, "-c", RUN_IN_PYTHON, model]
    return [tool, model, "-o", folder / "model"]


def prepare_suite(cases: int, folder: Path) -> Command:
    """Of each ten cases one runs, and the others are refused, which is quicker."""
    for index in range(cases):
        example = "refused-pool" if index % 10 else "gcd-loop"
        shutil.copytree(EXAMPLES / example, folder / str(index))
    return [TOSA_RUN, folder, "--junit", folder / "report.xml"]


def prepare_process(models: int, folder: Path) -> Command:
    return [PYTHON, "-c", COMPILE_AND_DROP, str(models), folder]


def list_jobs() -> Iterator[Job]:
    def model(write: Callable[[int, Path], None], form: str, tool: Path) -> Callable:
        return functools.partial(prepare_model, write, FORMATS[form], tool)

    for write in (write_chain, write_wide, write_constants):
        name = write.__name__.removeprefix("write_")
        for form in FORMATS:
            prepare = model(write, form, TOSA_RUN)
            yield Job(f"{name}, {form}", "operators", (1_000, 10_000), prepare)
    for form in ("ONNX", "TOSA"):
        for tool in (TOSA_RUN, TOSAIC_COMPILE, PYTHON):
            prepare = model(write_weights, form, tool)
            yield Job(
                f"weights, {form}, {tool.name}", WEIGHTS_UNIT, (224, 2240), prepare
            )
    yield Job("batch", "images", (1, 64), model(write_batch, "ONNX", TOSA_RUN))
    yield Job("suite", "cases", (1_500, 15_000), prepare_suite)
    yield Job("compile and drop", "models", (100, 1_000), prepare_process)


def measure(job: Job, size: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        command = job.prepare(size, Path(folder))
        launch: Command = [PYTHON, "-S", "-c", LAUNCHER, *command]
        return Usage(*json.loads(subprocess.check_output(launch)))


def report_scale(jobs: list[Job]) -> str:
    lines = [
        "| Job | Sizes | CPU seconds | Growth of time | Peak MiB "
        "| Beyond mapped files, over the weights |",
        "|---|---|---:|---:|---:|---:|",
    ]
    for job in jobs:
        small, large = (measure(job, size) for size in job.sizes)
        share = large.anonymous_bytes / (job.sizes[1] << 20)
        cells = [
            job.name,
            f"{job.sizes[0]:,} and {job.sizes[1]:,} {job.unit}",
            f"{small.seconds:.2f}, {large.seconds:.2f}",
            f"{large.seconds / small.seconds:.1f}x",
            f"{small.peak_bytes >> 20:,}, {large.peak_bytes >> 20:,}",
            f"{share:.2f}x" if job.unit == WEIGHTS_UNIT else "",
        ]
        lines.append(f"| {' | '.join(cells)} |")
        print(lines[-1], file=sys.stderr)
    return "\n".join(lines) + "\n"
