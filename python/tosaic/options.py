"""The options of a compilation."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from . import _native


def format_key(key: str | int) -> str:
    """Names an input so that a position cannot be taken for a name of digits."""
    return key if isinstance(key, str) else f"#{key}"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords that `compile`, `emit` and `save` take.

    They mean what the tools' options of the same names do.
    """

    target: Literal["host", "aarch64", "x86_64"] = "host"
    cpu: str = ""
    """An LLVM CPU name. The default is the host's, or a named target's baseline."""
    triple: str = ""
    features: str = ""
    threads: int = 1
    """The threads that share one call."""
    lowering: Literal["tuned", "compact", "loops"] = "tuned"
    fold: bool = True
    checked: bool = False
    """Raises `UnpredictableError` when a REQUIRE of the specification fails."""
    level: Literal["none", "8k"] = "none"
    profiles: Sequence[str] = ()
    extensions: Sequence[str] = ()
    entry: str = ""
    """The function to take from a file that has several."""
    input_shapes: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """Shapes that fix open dimensions, by an input's name or position."""

    def __post_init__(self) -> None:
        if self.lowering not in ("tuned", "compact", "loops"):
            raise ValueError(
                f"lowering is {self.lowering!r}, must be 'tuned', 'compact' or 'loops'"
            )
        _native.check_threads(operator.index(self.threads))
        for name in ("fold", "checked"):
            if (value := getattr(self, name)) not in (False, True):
                raise TypeError(f"{name} is {value!r}, must be True or False")
        for name in ("target", "cpu", "triple", "features", "level", "entry"):
            if not isinstance(value := getattr(self, name), str):
                raise TypeError(f"{name} is {value!r}, must be a string")
        for name in ("profiles", "extensions"):
            value = getattr(self, name)
            if not isinstance(value, list | tuple) or not all(
                isinstance(element, str) for element in value
            ):
                raise TypeError(f"{name} is {value!r}, must be a list of names")
        try:
            shapes = {
                format_key(name): tuple(map(operator.index, shape))
                for name, shape in self.input_shapes.items()
            }
        except (AttributeError, TypeError):
            raise TypeError(
                f"input_shapes is {self.input_shapes!r}, must be like {{'x': (1, 3)}}"
            ) from None
        object.__setattr__(self, "input_shapes", shapes)
