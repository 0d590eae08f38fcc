"""Element types, and the description of a tensor."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

DTYPES: dict[str, np.dtype[Any]] = {
    "i1": np.dtype(np.bool_),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8E5M2": np.dtype(ml_dtypes.float8_e5m2),
    # NumPy has no such integers, so they are stored sign-extended.
    "i4": np.dtype(np.int8),
    "i48": np.dtype(np.int64),
}
"""The NumPy type that stores each element type, by its name in MLIR."""


def element_type(dtype: DTypeLike) -> str:
    """Returns MLIR's name for a NumPy type. Such a name stands for itself."""
    if isinstance(dtype, str) and dtype in DTYPES:
        return dtype
    for name, storage in DTYPES.items():
        if storage == np.dtype(dtype):
            return name
    raise TypeError(f"TOSA has no element type for {np.dtype(dtype)}")


@dataclass(frozen=True)
class TensorInfo:
    """An input or an output of a model."""

    name: str
    shape: tuple[int, ...]
    element_type: str
    """MLIR's name for the type, such as `i8` or `bf16`."""
    scale: float | None = None
    """If the tensor is quantised, `q` stands for `scale * (q - zero_point)`."""
    zero_point: int | None = None

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type that an array for this tensor has."""
        return DTYPES[self.element_type]
