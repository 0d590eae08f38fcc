#!/usr/bin/env python3
"""Exports pretrained PyTorch models to TOSA with ExecuTorch.

    pip install 'executorch[ethos-u]' timm transformers
    examples/executorch/export.py OUT resnet18_f32 resnet18_i8 minilm_f32
    tosa-run OUT/resnet18_f32/model.tosa --input 0=OUT/resnet18_f32/input_0.npy --print

Each model gets a folder with `model.tosa`, its inputs as `input_N.npy`, and what
PyTorch computes from them as `expected.npy`. For an int8 model these are the
quantised tensors, as PyTorch's own quantised graph has them.
"""

import argparse
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from executorch.backends.arm.quantizer import (
    TOSAQuantizer,
    get_symmetric_quantization_config,
)
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from executorch.exir.lowered_backend_module import get_lowered_submodules
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

Inputs = tuple[torch.Tensor, ...]
Example = tuple[torch.nn.Module, Inputs]


def image_classifier(name: str) -> Example:
    """A timm model, and a smooth random image."""
    image = torch.nn.functional.interpolate(
        torch.randn(1, 3, 14, 14), size=224, mode="bilinear"
    )
    return timm.create_model(name, pretrained=True), (image,)


class SentenceEncoder(torch.nn.Module):
    """BERT from token numbers to hidden states, in the 32-bit integers of TOSA."""

    def __init__(self, name: str, tokens: int) -> None:
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained(
            name, attn_implementation="eager"
        )
        self.register_buffer("positions", torch.arange(tokens, dtype=torch.int32)[None])
        self.register_buffer("segments", torch.zeros(1, tokens, dtype=torch.int32))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        embedded = self.bert.embeddings(
            input_ids=tokens, token_type_ids=self.segments, position_ids=self.positions
        )
        hidden: torch.Tensor = self.bert.encoder(embedded)[0]
        return hidden


def sentence_encoder(name: str, tokens: int) -> Example:
    """A BERT model, and a sentence of random tokens."""
    sentence = torch.randint(1000, 30000, (1, tokens), dtype=torch.int32)
    return SentenceEncoder(name, tokens), (sentence,)


RESNET18 = partial(image_classifier, "resnet18.a1_in1k")
RESNET50 = partial(image_classifier, "resnet50.a1_in1k")
MODELS: dict[str, Callable[[], Example]] = {
    "resnet18_f32": RESNET18,
    "resnet18_i8": RESNET18,
    "resnet50_f32": RESNET50,
    "resnet50_i8": RESNET50,
    "minilm_f32": partial(
        sentence_encoder, "sentence-transformers/all-MiniLM-L6-v2", 128
    ),
}


def quantize(
    model: torch.nn.Module, inputs: Inputs, spec: TosaCompileSpec
) -> torch.fx.GraphModule:
    """Quantises to int8, calibrating on the one example."""
    quantizer = TOSAQuantizer(spec)
    quantizer.set_global(get_symmetric_quantization_config())
    observed = prepare_pt2e(torch.export.export(model, inputs).module(), quantizer)
    observed(*inputs)
    quantized: torch.fx.GraphModule = convert_pt2e(observed)
    return quantized


def to_int8(values: torch.Tensor, node: torch.fx.Node) -> torch.Tensor:
    """Applies the parameters of a quantise or dequantise node to `values`."""
    result: torch.Tensor = torch.ops.quantized_decomposed.quantize_per_tensor(
        values, *node.args[1:]
    )
    return result


def lower(model: torch.nn.Module, inputs: Inputs, spec: TosaCompileSpec) -> bytes:
    """Returns the TOSA flatbuffer, which must hold the whole model."""
    program = to_edge_transform_and_lower(
        torch.export.export(model, inputs),
        partitioner=[TOSAPartitioner(spec)],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    ).exported_program()
    parts = get_lowered_submodules(program.graph_module)
    if len(parts) != 1:
        raise SystemExit(f"ExecuTorch made {len(parts)} TOSA graphs, expected 1")
    return bytes(parts[0][1].processed_bytes)


@torch.no_grad()
def export(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    model, inputs = MODELS[name]()
    model.eval()
    if name.endswith("_i8"):
        spec = TosaCompileSpec("TOSA-1.0+INT")
        quantized = quantize(model, inputs, spec)
        graph = lower(quantized, inputs, spec)
        # The first quantisation and the last dequantisation stay in PyTorch.
        (image,) = quantized.graph.find_nodes(op="placeholder")
        first = next(user for user in image.users if user.op == "call_function")
        (last,) = quantized.graph.output_node().all_input_nodes
        expected = to_int8(quantized(*inputs), last)
        inputs = (to_int8(inputs[0], first),)
    else:
        graph = lower(model, inputs, TosaCompileSpec("TOSA-1.0+FP"))
        expected = model(*inputs)

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tosa").write_bytes(graph)
    for index, tensor in enumerate(inputs):
        np.save(folder / f"input_{index}.npy", tensor.contiguous().numpy())
    np.save(folder / "expected.npy", expected.contiguous().numpy())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("output", type=Path, help="the folder to write into")
    parser.add_argument("models", nargs="+", choices=MODELS)
    arguments = parser.parse_args()
    logging.disable(logging.INFO)
    for name in arguments.models:
        export(name, arguments.output / name)
        print(arguments.output / name)


if __name__ == "__main__":
    main()
