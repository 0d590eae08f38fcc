"""A model as the user gave it."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from . import _tflite
from .graph import Graph

ModelLike = str | os.PathLike[str] | bytes | bytearray | memoryview | Graph


def identify_file(path: str) -> str:
    """Returns text that changes when the file is replaced."""
    status = os.stat(path)
    return f"{path} {status.st_size} {status.st_mtime_ns}"


def is_text(model: str) -> bool:
    """Tells a graph's text from a path."""
    return ("{" in model or "\n" in model) and not os.path.exists(model)


@dataclass(frozen=True)
class Importable:
    """A model in a format that the compiler reads."""

    data: bytes
    name: bytes
    quantizations: dict[bytes, tuple[float, int]] = field(default_factory=dict)
    """Scales and zero points of inputs and outputs that `data` lacks, by name."""


@dataclass(frozen=True)
class Source:
    """A model's bytes. They are read once, so its file may change or go."""

    data: bytes
    name: str
    """Names the model in errors, and is where its external data is looked for."""

    @staticmethod
    def read(model: "ModelLike | Source") -> "Source":
        if isinstance(model, Source):
            return model
        if isinstance(model, Graph):
            return Source(str(model).encode(), "<graph>")
        if isinstance(model, bytes | bytearray | memoryview):
            return Source(bytes(model), "<bytes>")
        if isinstance(model, str) and is_text(model):
            return Source(model.encode(), "<text>")
        return Source(Path(model).read_bytes(), os.path.abspath(model))

    @cached_property
    def identity(self) -> str:
        """Text that differs wherever the imported graph could."""
        identity = f"{hashlib.sha256(self.data).hexdigest()} {Path(self.name).suffix}"
        if _tflite.is_tflite(self.data):
            identity += f" {identify_file(_tflite.find_converter(self.name))}"
        return identity

    @cached_property
    def importable(self) -> Importable:
        name = os.fsencode(self.name)
        if not _tflite.is_tflite(self.data):
            return Importable(self.data, name)
        converted = _tflite.convert(self.data, self.name)
        return Importable(converted, name, _tflite.read_quantizations(self.data))
