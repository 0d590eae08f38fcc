"""A model as the user gave it."""

import hashlib
import importlib.util
import io
import os
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .errors import Error
from .graph import Graph

ModelLike = str | os.PathLike[str] | bytes | bytearray | memoryview | Graph

CONVERTER = "tosa_converter_for_tflite"


def identify_file(path: str) -> str:
    """Returns text that changes when the file is replaced."""
    status = os.stat(path)
    return f"{path} {status.st_size} {status.st_mtime_ns}"


def is_text(model: str) -> bool:
    """Tells a graph's text from a path."""
    return ("{" in model or "\n" in model) and not os.path.exists(model)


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

    @property
    def _is_tflite(self) -> bool:
        return self.data[4:8] == b"TFL3"

    def _find_converter(self) -> str:
        spec = importlib.util.find_spec(CONVERTER)
        if not spec or not spec.origin:
            raise Error(
                f"{self.name}: reading TFLite needs `pip install tosaic[tflite]`"
            )
        return spec.origin

    @cached_property
    def identity(self) -> str:
        """Text that differs wherever the imported graph could."""
        converter = identify_file(self._find_converter()) if self._is_tflite else ""
        digest = hashlib.sha256(self.data).hexdigest()
        return f"{digest} {Path(self.name).suffix} {converter}"

    @cached_property
    def importable(self) -> tuple[bytes, bytes]:
        """The bytes in a format that Tosaic reads, and their name."""
        return self._convert() if self._is_tflite else self.data, os.fsencode(self.name)

    def _convert(self) -> bytes:
        self._find_converter()
        converter = importlib.import_module(CONVERTER)
        result = io.BytesIO()
        with tempfile.NamedTemporaryFile(suffix=".tflite") as file:
            file.write(self.data)
            file.flush()
            try:
                converter.tflite_flatbuffer_to_tosa_mlir(
                    file.name,
                    result,
                    converter.TosaConverterOutputFormat.Bytecode,
                    converter.TosaConverterDebugInfo.Enable,
                )
            except (RuntimeError, ValueError) as error:
                raise Error(f"{self.name}: cannot convert to TOSA: {error}") from error
        return result.getvalue()
