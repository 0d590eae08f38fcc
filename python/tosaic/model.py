"""Compiling a model, and calling it."""

import ctypes
import dataclasses
import os
import threading
import time
from _ctypes import CFuncPtr
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from . import _native
from .cache import Cache
from .errors import OpenShapeError
from .options import Options, format_key
from .source import ModelLike, Source, identify_file
from .tensors import Array, TensorInfo

Stage = Literal["tosaic", "linalg", "vector", "llvm", "llvm-ir", "asm"]
CustomFunctions = Mapping[tuple[str, str], Any]
Inputs = Mapping[str, Any] | Mapping[int, Any] | Mapping[str | int, Any]

BUILD = identify_file(_native.__file__)

# In the cache, this and an error's message stand for a model with open dimensions.
OPEN_SHAPE = b"open shape:"


@dataclasses.dataclass(frozen=True)
class KernelProfile:
    """The time that one kernel takes in a run."""

    name: str
    operators: tuple[str, ...]
    """The result names of the operators that were fused into it."""
    macs: int
    seconds: float


def compile_program(
    source: Source, options: Options, profile: bool, use_cache: bool
) -> _native.Program:
    """Returns machine code and weights, from the cache if they are there."""
    cache = Cache.open() if use_cache else None
    if not cache:
        return _native.compile(source.importable, options, profile)[0]

    key = repr(
        (BUILD, _native.describe_target(options), options, profile, source.identity)
    )
    if entry := cache.get(key):
        if entry.startswith(OPEN_SHAPE):
            raise OpenShapeError(entry.removeprefix(OPEN_SHAPE).decode())
        return _native.Program(entry)
    try:
        program, is_whole = _native.compile(source.importable, options, profile)
    except OpenShapeError as error:
        cache.put(key, OPEN_SHAPE + str(error).encode())
        raise
    # Serialising copies the weights.
    if is_whole and cache.can_hold(program.weight_bytes()):
        cache.put(key, program.serialize())
    return program


def find_addresses(custom: CustomFunctions) -> dict[str, int]:
    """Returns the address of each CUSTOM operator's function, by its symbol."""
    addresses = {}
    for key, function in custom.items():
        if not isinstance(key, tuple) or len(key) != 2:
            raise TypeError(f"a key of custom is {key!r}, must be (domain, name)")
        if not isinstance(function, CFuncPtr):
            raise TypeError(f"custom[{key}] is {function!r}, must be a ctypes function")
        address = ctypes.cast(function, ctypes.c_void_p).value
        addresses[_native.custom_symbol(*key)] = address or 0
    return addresses


def order_inputs(
    infos: Sequence[TensorInfo], inputs: Sequence[tuple[str | int, Any]]
) -> tuple[Any, ...]:
    """Puts inputs that are given by name or position in the model's order."""
    names = [info.name for info in infos]
    positions: dict[str | int, int] = {}
    for index in range(len(names)):
        positions[index] = positions[str(index)] = index
    positions.update({name: index for index, name in enumerate(names)})

    values = {}
    for key, value in inputs:
        if key not in positions:
            raise TypeError(f"the model has no input {key!r}; its inputs are {names}")
        if positions[key] in values:
            raise TypeError(f"input {names[positions[key]]!r} is given twice")
        values[positions[key]] = value
    if missing := [name for index, name in enumerate(names) if index not in values]:
        raise TypeError(f"missing inputs: {missing}")
    return tuple(values[index] for index in range(len(names)))


class Model:
    """A compiled graph. Make one with `tosaic.compile`.

    Several threads may call a model at once. One with open dimensions is compiled
    on its first call with each shape, and each shape has its own variables.
    """

    def __init__(
        self, source: Source, options: Options, custom: CustomFunctions, cache: bool
    ) -> None:
        self._source = source
        self._options = options
        # This also keeps the callbacks alive.
        self._custom = dict(custom)
        self._cache = cache
        self._lock = threading.Lock()
        self._specialized: dict[object, Model] = {}
        self._executable: _native.Executable | None = None
        try:
            self._executable = self._load(profile=False)
        except OpenShapeError as error:
            self._open_shape = str(error)
            return
        self._inputs = tuple(self._executable.inputs())
        self._outputs = tuple(self._executable.outputs())

    def _load(self, profile: bool) -> _native.Executable:
        addresses = find_addresses(self._custom)
        program = compile_program(self._source, self._options, profile, self._cache)
        return _native.Executable(program, self._options.threads, addresses)

    def _require_executable(self) -> _native.Executable:
        if self._executable is None:
            raise OpenShapeError(self._open_shape)
        return self._executable

    def _bind(
        self, inputs: Sequence[tuple[str | int, Any]]
    ) -> tuple["Model", tuple[Any, ...]]:
        """Returns the model for the shapes of `inputs`, and them in its order."""
        model = self
        if self._executable is None:
            inputs = [(key, _native.as_array(value)) for key, value in inputs]
            try:
                model = self.specialize({key: array.shape for key, array in inputs})
            except OpenShapeError as error:
                given = [key for key, _ in inputs]
                raise TypeError(f"an input is missing from {given}: {error}") from None
        return model, order_inputs(model.inputs, inputs)

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        """The inputs in order. With open dimensions, `specialize` the model first."""
        self._require_executable()
        return self._inputs

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        """The outputs in order. With open dimensions, `specialize` the model first."""
        self._require_executable()
        return self._outputs

    @property
    def arena_bytes(self) -> int:
        """The working memory of one call."""
        return self._require_executable().arena_bytes()

    def specialize(self, shapes: Inputs) -> "Model":
        """Returns the model for these input shapes, by name or position."""
        key = frozenset(
            (format_key(name), tuple(shape)) for name, shape in shapes.items()
        )
        if model := self._specialized.get(key):
            return model
        with self._lock:
            if key not in self._specialized:
                merged = {**self._options.input_shapes, **dict(sorted(key))}
                options = dataclasses.replace(self._options, input_shapes=merged)
                model = Model(self._source, options, self._custom, self._cache)
                # Shapes given by name and by position must find the same variables.
                resolved = tuple(info.shape for info in model.inputs)
                self._specialized[key] = self._specialized.setdefault(resolved, model)
            return self._specialized[key]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Runs the model, and returns its only output or else a tuple of them.

        Inputs are NumPy or DLPack arrays of exactly the model's types and shapes.
        Contiguous ones are not copied.
        """
        if not kwargs:
            if self._executable is not None:
                return self._executable.run(args)
            args = tuple(map(_native.as_array, args))
            if known := self._specialized.get(tuple([a.shape for a in args])):
                return known._require_executable().run(args)
        model, values = self._bind([*enumerate(args), *kwargs.items()])
        return model(*values)

    def run(self, inputs: Inputs) -> dict[str, Array]:
        """Runs the model on inputs by name or position, and returns outputs by name."""
        if not isinstance(inputs, Mapping):
            raise TypeError(f"inputs is a {type(inputs).__name__}, must be a dict")
        model, values = self._bind(list(inputs.items()))
        result = model(*values)
        arrays = result if isinstance(result, tuple) else (result,)
        return {info.name: a for info, a in zip(model.outputs, arrays, strict=True)}

    def reset(self) -> None:
        """Gives the graph's variables their initial values again."""
        if self._executable:
            self._executable.reset()
        for model in list(self._specialized.values()):
            model.reset()

    def profile(self, /, *args: Any, **kwargs: Any) -> list[KernelProfile]:
        """Times each kernel on these inputs, in a copy of the model that has timers."""
        model, values = self._bind([*enumerate(args), *kwargs.items()])
        executable = model._load(profile=True)
        executable.run(values)
        executable.take_profile()
        runs, end = 0, time.perf_counter() + 0.1
        while runs == 0 or time.perf_counter() < end:
            executable.run(values)
            runs += 1
        return [
            KernelProfile(name, operators, macs, seconds / runs)
            for name, operators, macs, seconds in executable.take_profile()
        ]

    def emit(self, stage: Stage) -> str:
        """Returns the model's text at `stage`, as `tosaic.emit` does."""
        return emit(self._source, stage, **vars(self._options))

    def save(self, path: str | os.PathLike[str], **keywords: Any) -> None:
        """Writes an object and a header as `tosaic.save` does, with its keywords.

        Options that are not given are this model's.
        """
        save(self._source, path, **{**vars(self._options), **keywords})


def compile(
    model: ModelLike,
    *,
    custom: CustomFunctions | None = None,
    cache: bool = True,
    **options: Any,
) -> Model:
    """Compiles a model: a path, a file's bytes, MLIR text or a `Graph`.

    `custom` maps a CUSTOM operator's `(domain, name)` to a ctypes function, which
    takes one pointer a tensor. `cache` keeps compiled code on disk. The other
    keywords are the fields of `Options`.
    """
    return Model(Source.read(model), Options(**options), custom or {}, cache)


def emit(model: ModelLike | Source, stage: Stage, **options: Any) -> str:
    """Returns the text of a model at `stage`, for any target."""
    if stage not in get_args(Stage):
        raise ValueError(f"stage is {stage!r}, must be one of {get_args(Stage)}")
    importable = Source.read(model).importable
    return _native.emit(importable, Options(**options), get_args(Stage).index(stage))


def save(
    model: ModelLike | Source,
    path: str | os.PathLike[str],
    *,
    cpu: str | Sequence[str] = "",
    shared: bool = False,
    linker: str = "",
    bti: bool = False,
    **options: Any,
) -> None:
    """Writes `path.o`, or `path.so` if `shared`, and `path.h`, as tosaic-compile does.

    With several CPUs, the code picks among them when it first runs.
    """
    cpus = [cpu] if isinstance(cpu, str) else cpu or [""]
    variants = [Options(cpu=name, **options) for name in cpus]
    importable = Source.read(model).importable
    _native.save(importable, variants, os.fsencode(path), bti, shared, linker)
