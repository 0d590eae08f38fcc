"""What is timed, in the form that each runtime reads.

Files are made when they are first asked for, and kept for later runs.
"""

import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_static
from safetensors.numpy import load_file
from tosa_converter_for_tflite import (
    TosaConverterDebugInfo,
    TosaConverterOutputFormat,
    tflite_flatbuffer_to_tosa_mlir,
)

from . import layers, tflite
from .resnet import ResNetBuilder
from .tflite import Array, schema
from .to_onnx import Converter

BUILD = Path(os.environ.get("TOSAIC_BUILD", Path(__file__).parents[1] / "build"))
CACHE = Path(os.environ.get("TOSAIC_BENCH_CACHE", BUILD / "bench"))
MINILM_TOKENS = 128


class UnavailableError(Exception):
    """A runtime cannot run a workload. The message says why."""


@dataclass(frozen=True)
class Workload:
    """A model that starts as exactly one of TFLite and ONNX."""

    name: str
    group: str
    make_tflite: Callable[[], schema.ModelT] | None = None
    make_onnx: Callable[[], onnx.ModelProto] | None = None
    make_tosa_source: Callable[[], schema.ModelT] | None = None
    """What to convert to TOSA, where that is not the graph that LiteRT runs."""
    origin: Path | None = None
    """The user's file, which may change from one run to the next."""

    @cached_property
    def folder(self) -> Path:
        digest = zlib.crc32(self.origin.read_bytes()) if self.origin else 0
        return CACHE / f"{self.name}-{digest:x}"

    def file(self, name: str, make: Callable[[Path], object]) -> Path:
        """Returns a file of this workload, which `make` writes if it is new."""
        path = self.folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_stem("draft-" + path.stem)
            make(draft)
            draft.rename(path)
        return path

    def tflite(self) -> Path:
        if not (make := self.make_tflite):
            raise UnavailableError("the model has no .tflite form")
        return self.file("model.tflite", lambda path: tflite.write(make(), path))

    def tosa(self) -> Path:
        """Returns bytecode of upstream's `tosa` dialect, from Arm's converter."""
        source = self.tflite()
        if make := self.make_tosa_source:
            source = self.file("tosa.tflite", lambda path: tflite.write(make(), path))
        return self.file(
            "model.mlirbc",
            lambda path: tflite_flatbuffer_to_tosa_mlir(
                str(source),
                str(path),
                TosaConverterOutputFormat.Bytecode,
                TosaConverterDebugInfo.Enable,
            ),
        )

    def onnx(self, activations: type[np.integer] = np.uint8) -> Path:
        if make := self.make_onnx:
            return self.file("model.onnx", lambda path: onnx.save(make(), path))
        return self.file(
            f"{np.dtype(activations)}.onnx",
            lambda path: onnx.save(
                Converter(tflite.read(self.tflite()), activations).convert(), path
            ),
        )

    def source(self) -> Path:
        """Returns the file that Tosaic compiles."""
        return self.onnx() if self.make_onnx else self.tosa()

    def _input_types(self) -> list[tuple[list[int], np.dtype]]:
        if self.make_onnx:
            types = [
                info.type.tensor_type for info in onnx.load(self.onnx()).graph.input
            ]
            return [
                (
                    [dim.dim_value for dim in t.shape.dim],
                    onnx.helper.tensor_dtype_to_np_dtype(t.elem_type),
                )
                for t in types
            ]
        graph = tflite.read(self.tflite()).subgraphs[0]
        tensors = [graph.tensors[index] for index in graph.inputs]
        return [(list(t.shape), tflite.DTYPES[t.type]) for t in tensors]

    def inputs(self) -> list[Array]:
        def write(path: Path) -> None:
            random = np.random.default_rng(0)
            np.savez(path, *(make_input(random, *spec) for spec in self._input_types()))

        return list(np.load(self.file("inputs.npz", write)).values())

    def is_quantized(self) -> bool:
        if self.make_onnx:
            nodes = onnx.load(self.onnx()).graph.node
            return any(node.op_type == "QuantizeLinear" for node in nodes)
        tensors = tflite.read(self.tflite()).subgraphs[0].tensors
        return any(t.type == schema.TensorType.INT8 for t in tensors)


def make_input(random: np.random.Generator, shape: list[int], dtype: np.dtype) -> Array:
    if dtype.kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    if dtype.itemsize == 1:
        return random.integers(0, 256, shape).astype(dtype)
    # These values are valid as a token, as a mask and as a segment.
    return random.integers(0, 2, shape).astype(dtype)


def read_onnx(path: Path, open_size: int = 1) -> onnx.ModelProto:
    """Reads a model, with a batch of 1 and other open dimensions of `open_size`."""
    model = onnx.load(path)
    constants = {tensor.name for tensor in model.graph.initializer}
    inputs = [info for info in model.graph.input if info.name not in constants]
    for info in inputs:
        for axis, dim in enumerate(info.type.tensor_type.shape.dim):
            dim.dim_value = dim.dim_value or (open_size if axis else 1)
    # Old files list their weights as inputs, which stops a runtime folding them.
    del model.graph.input[:]
    model.graph.input.extend(inputs)
    model.ir_version = max(model.ir_version, 4)
    return model


def make_resnet(name: str) -> schema.ModelT:
    path = hf_hub_download(f"timm/{name}.a1_in1k", "model.safetensors")
    return ResNetBuilder(load_file(path)).build()


def make_quantized_resnet() -> onnx.ModelProto:
    """Quantises ResNet-18 with ONNX Runtime, to QDQ with a scale for each channel."""
    source = Workload("resnet18_f32", "tuned", partial(make_resnet, "resnet18"))
    path = source.onnx()
    names = [info.name for info in read_onnx(path).graph.input]
    batches = iter([dict(zip(names, source.inputs(), strict=True))])
    reader = SimpleNamespace(get_next=lambda: next(batches, None))
    quantize = partial(
        quantize_static,
        path,
        calibration_data_reader=reader,
        per_channel=True,
        activation_type=QuantType.QUInt8,
    )
    return onnx.load(source.file("qdq.onnx", quantize))


def make_minilm() -> onnx.ModelProto:
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    return read_onnx(Path(path), MINILM_TOKENS)


def list_models(folder: Path) -> list[Workload]:
    """Lists the models. The .onnx files in `folder` are kept out of tuning."""
    return [
        *(
            Workload(path.stem, "tuned", partial(tflite.read, path), origin=path)
            for path in sorted(folder.glob("*.tflite"))
        ),
        *(
            Workload(f"{name}_f32", "tuned", partial(make_resnet, name))
            for name in ("resnet18", "resnet50")
        ),
        Workload("resnet18_i8", "tuned", make_onnx=make_quantized_resnet),
        Workload("minilm_l6_f32", "tuned", make_onnx=make_minilm),
        *(
            Workload(
                path.stem, "held out", make_onnx=partial(read_onnx, path), origin=path
            )
            for path in sorted(folder.glob("*.onnx"))
        ),
    ]


def list_layers() -> list[Workload]:
    workloads = []
    for group, quantized in (("int8", True), ("f32", False)):
        for layer in layers.LAYERS:
            name = f"{layer.name}_{group}"
            if layer.kind == "matmul":
                build = partial(layers.build_product, layer, quantized)
                workloads.append(
                    Workload(
                        name, group, partial(build, True), None, partial(build, False)
                    )
                )
            else:
                build = partial(layers.build_convolution, layer, quantized)
                workloads.append(Workload(name, group, build))
    return workloads


TRIVIAL = Workload("trivial", "", layers.build_trivial)
