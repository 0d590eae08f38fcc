"""The runtimes that Tosaic is compared with, each in the settings worth trying.

A loader runs in a process of its own, and imports its runtime there.
"""

import ctypes
import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .tflite import DTYPES, Array, read
from .workloads import UnavailableError, Workload

COMPILE_SECONDS = 300


@dataclass
class Loaded:
    invoke: Callable[[], object]
    """Runs the model on inputs that are already in place."""
    outputs: Callable[[], list[Array]]
    compile_seconds: float = 0
    """The time taken before loading, by a compiler."""


Loader = Callable[[Workload, int], Callable[[], Loaded]]
"""Prepares a workload's files, and returns the function that loads them."""


def compile_once(
    workload: Workload, name: str, commands: Callable[[Path], list[list[str | Path]]]
) -> tuple[Path, float]:
    """Returns the file that `commands` write, and the time that they took."""
    output = workload.folder / name

    def record(path: Path) -> None:
        steps, error = commands(output), ""
        start = time.perf_counter()
        for command in steps:
            try:
                subprocess.run(
                    command,
                    check=True,
                    capture_output=True,
                    text=True,
                    timeout=COMPILE_SECONDS,
                )
            except subprocess.TimeoutExpired:
                error = f"compiling takes over {COMPILE_SECONDS} s"
            except subprocess.CalledProcessError as failure:
                last_line = failure.stderr.strip().rpartition("\n")[2]
                cause = failure.stderr.partition("error: ")[2] or last_line
                error = f"{Path(command[0]).name}: {cause.partition(chr(10))[0][:100]}"
            if error:
                break
        path.write_text(json.dumps([time.perf_counter() - start, error]))

    seconds, error = json.loads(workload.file(f"{name}.json", record).read_text())
    if error:
        raise UnavailableError(error)
    return output, seconds


def litert(workload: Workload, threads: int) -> Callable[[], Loaded]:
    from ai_edge_litert.interpreter import Interpreter

    path, inputs = workload.tflite(), workload.inputs()

    def load() -> Loaded:
        # XNNPACK is the default delegate, and has KleidiAI's kernels on AArch64.
        model = Interpreter(str(path), num_threads=threads)
        model.allocate_tensors()
        for details, values in zip(model.get_input_details(), inputs, strict=True):
            model.set_tensor(details["index"], values)
        return Loaded(
            model.invoke,
            lambda: [model.get_tensor(d["index"]) for d in model.get_output_details()],
        )

    return load


def onnxruntime(
    activations: type[np.integer], workload: Workload, threads: int, exact: bool = False
) -> Callable[[], Loaded]:
    import onnxruntime as ort

    path, inputs = workload.onnx(activations), workload.inputs()
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry(
        "session.qdqisint8allowed", str(int(activations is np.int8))
    )

    # Without VNNI, its fastest int8 kernels saturate sums of two products.
    options.add_session_config_entry("session.x64quantprecision", str(int(exact)))

    def load() -> Loaded:
        session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        binding = session.io_binding()
        for info, values in zip(session.get_inputs(), inputs, strict=True):
            binding.bind_cpu_input(info.name, values)
        for info in session.get_outputs():
            binding.bind_output(info.name)
        return Loaded(
            partial(session.run_with_iobinding, binding), binding.copy_outputs_to_cpu
        )

    return load


def load_reference(workload: Workload, threads: int) -> Callable[[], Loaded]:
    """Loads the model's own runtime, whose outputs the others are compared with."""
    if workload.make_tflite:
        return litert(workload, threads)
    return onnxruntime(np.uint8, workload, threads, exact=True)


def iree(
    flags: tuple[str, ...], workload: Workload, threads: int
) -> Callable[[], Loaded]:
    import iree.runtime as runtime

    tools = Path(sys.executable).parent

    def commands(output: Path) -> list[list[str | Path]]:
        source = workload.source()
        steps: list[list[str | Path]] = []
        if workload.make_onnx:
            imported = output.with_name("onnx.mlir")
            steps.append(
                [
                    tools / "iree-import-onnx",
                    source,
                    "--opset-version=17",
                    "-o",
                    imported,
                ]
            )
            source = imported
        target = [
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
            "--iree-llvmcpu-target-cpu=host",
            "--iree-llvmcpu-stack-allocation-limit=1048576",
            "--iree-opt-level=O3",
        ]
        return [*steps, [tools / "iree-compile", source, *target, *flags, "-o", output]]

    path, seconds = compile_once(workload, f"iree{len(flags)}.vmfb", commands)
    inputs = workload.inputs()

    def load() -> Loaded:
        if threads > 1:
            runtime.flags.parse_flags(f"--task_topology_group_count={threads}")
        config = runtime.Config("local-task" if threads > 1 else "local-sync")
        code = runtime.VmModule.mmap(config.vm_instance, str(path))
        name = next(n for n in code.function_names if "$" not in n and n[0] != "_")
        arrays = [runtime.asdevicearray(config.device, values) for values in inputs]
        invoke = partial(runtime.load_vm_module(code, config)[name], *arrays)

        def outputs() -> list[Array]:
            result = invoke()
            return [
                r.to_host() for r in (result if isinstance(result, tuple) else [result])
            ]

        return Loaded(invoke, outputs, seconds)

    return load


UPSTREAM_PIPELINE = """builtin.module(
  strip-func-quant-types,
  func.func(tosa-convert-integer-type-to-signless, canonicalize),
  func.func(tosa-optional-decompositions, canonicalize, tosa-infer-shapes,
    tosa-make-broadcastable, tosa-to-linalg-named, canonicalize,
    tosa-layerwise-constant-fold, tosa-make-broadcastable, tosa-to-linalg,
    tosa-to-arith{include-apply-rescale}, tosa-to-tensor, tosa-to-scf),
  canonicalize, linalg-fuse-elementwise-ops, canonicalize, cse,
  one-shot-bufferize{bufferize-function-boundaries
    function-boundary-type-conversion=identity-layout-map},
  buffer-results-to-out-params{hoist-static-allocs modify-public-functions},
  buffer-deallocation-pipeline, convert-bufferization-to-memref,
  convert-linalg-to-loops, expand-strided-metadata, lower-affine, convert-scf-to-cf,
  convert-func-to-llvm{use-bare-ptr-memref-call-conv}, convert-to-llvm,
  reconcile-unrealized-casts)"""


def upstream_mlir(workload: Workload, threads: int) -> Callable[[], Loaded]:
    if threads > 1:
        raise UnavailableError("its code has one thread")
    graph = read(workload.tflite()).subgraphs[0]

    def commands(output: Path) -> list[list[str | Path]]:
        lowered, ir = output.with_suffix(".mlirbc"), output.with_suffix(".ll")
        pipeline = f"--pass-pipeline={UPSTREAM_PIPELINE}"
        return [
            [
                "mlir-opt-22",
                workload.tosa(),
                pipeline,
                "--emit-bytecode",
                "-o",
                lowered,
            ],
            ["mlir-translate-22", "--mlir-to-llvmir", lowered, "-o", ir],
            [
                "clang-22",
                "-O3",
                "-march=native",
                "-shared",
                "-fPIC",
                ir,
                "-o",
                output,
                "-Wl,--as-needed",
                "-lm",
                "-L/usr/lib/llvm-22/lib",
                "-Wl,-rpath,/usr/lib/llvm-22/lib",
                "-lmlir_c_runner_utils",
            ],
        ]

    path, seconds = compile_once(workload, "upstream.so", commands)
    inputs = workload.inputs()
    results = [graph.tensors[index] for index in graph.outputs]
    outputs = [np.empty(tensor.shape, DTYPES[tensor.type]) for tensor in results]

    def load() -> Loaded:
        pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in inputs + outputs]
        return Loaded(
            partial(ctypes.CDLL(str(path)).main, *pointers), lambda: outputs, seconds
        )

    return load


TILING = ("--iree-opt-data-tiling", "--iree-llvmcpu-enable-ukernels=all")
IM2COL = "--iree-global-opt-use-im2col-for-convs"

PEERS: dict[str, dict[str, Loader]] = {
    "LiteRT": {"XNNPACK": litert},
    "ONNX Runtime": {
        "uint8 activations": partial(onnxruntime, np.uint8),
        "int8 activations": partial(onnxruntime, np.int8),
    },
    "IREE": {
        "O3": partial(iree, ()),
        "data tiling": partial(iree, TILING),
        "data tiling and im2col": partial(iree, (*TILING, IM2COL)),
    },
    "Upstream MLIR": {"loops, clang -O3": upstream_mlir},
}
"""Each peer's settings. The fastest for a model is the one that counts."""
