"""The language of Android's `.mod.py` test specs, whose names it keeps."""

from __future__ import annotations

import itertools
import runpy
import types
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tosaic.nnapi import variations
from tosaic.nnapi.graph import ChannelScales, Graph, Operation, Role, Tensor
from tosaic.nnapi.variations import AxisConverter, Variation, make_variation


@dataclass(frozen=True)
class Case:
    """A model with the values of its inputs and its expected outputs."""

    name: str
    graph: Graph
    must_fail: bool


@dataclass
class _Spec:
    """What a spec has declared so far."""

    names: Counter[str] = field(default_factory=Counter)
    models: list[Model] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)

    def make_unique(self, name: str) -> str:
        self.names[name] += 1
        return name if self.names[name] == 1 else f"{name}#{self.names[name]}"


_spec: ContextVar[_Spec] = ContextVar("spec")


def _parse_type(name: str, text: str) -> Tensor:
    """Read `{1, 2}`, or with a scale and a zero point, `{1, 2}, 0.5f, 128`."""
    sizes, _, rest = text.replace("{", "").partition("}")
    shape = [int(size) for size in sizes.split(",") if size.strip()]
    numbers = [float(n.strip(" f")) for n in rest.split(",") if n.strip()] + [0, 0]
    return Tensor(name, shape, numbers[0], int(numbers[1]))


class Operand:
    """Its type is a tuple, or else two arguments: a name and a text."""

    role = Role.INTERNAL

    def __init__(
        self,
        name: str,
        opType: Any,
        value: Any = None,
        backward: Any = None,
        extraParams: ChannelScales | None = None,
    ) -> None:
        if isinstance(opType, str):
            tensor, value = _parse_type(opType, value), backward
        else:
            tensor = Tensor(*opType)
        self.tensor = replace(
            tensor,
            name=_spec.get().make_unique(name),
            role=self.role,
            values=value,
            channels=extraParams or tensor.channels,
        )

    def __deepcopy__(self, memo: object) -> Operand:
        """Specs copy dictionaries of values, whose keys must stay the same."""
        return self

    def ShouldNeverBeInternal(self) -> Operand:
        return self


class Input(Operand):
    role = Role.INPUT


class Output(Operand):
    role = Role.OUTPUT


class IgnoredOutput(Operand):
    role = Role.IGNORED_OUTPUT


class Parameter(Operand):
    role = Role.PARAMETER


class SubgraphReference(Parameter):
    def __init__(self, name: str, model: Model) -> None:
        super().__init__(name, ("SUBGRAPH", []))
        self.tensor = replace(self.tensor, graph=model.graph)


def _constant_of(type_name: str) -> Any:
    def make(name: str, value: Any) -> Parameter:
        return Parameter(name, (type_name, np.shape(value)), value)

    return make


def _make_operand(given: Any) -> Operand:
    """Read an operation's input, which may be a plain value or a model."""
    if isinstance(given, Operand):
        return given
    if isinstance(given, Model):
        return SubgraphReference("param", given)
    name = {"b": "BOOL", "i": "INT32", "f": "FLOAT32"}[np.asarray(given).dtype.kind]
    return _constant_of("TENSOR_" + name if np.ndim(given) else name)("param", given)


class Model:
    def __init__(self, name: str | None = None) -> None:
        self.name = name
        self.graph = Graph()
        _spec.get().models.append(self)

    def _add(self, *operands: Operand) -> Model:
        self.graph.tensors |= {operand: operand.tensor for operand in operands}
        return self

    IdentifyInputs = IdentifyOutputs = _add

    def Operation(self, name: str, *inputs: Any) -> Model:
        operands = [_make_operand(given) for given in inputs]
        self.graph.operations.append(Operation(name, operands, []))
        return self._add(*operands)

    def To(self, *outputs: Any) -> Model:
        operands = outputs[0] if isinstance(outputs[0], Sequence) else outputs
        self.graph.operations[-1] = replace(self.graph.operations[-1], outputs=operands)
        return self._add(*operands)

    def RelaxedExecution(self, isRelaxed: bool) -> Model:
        self.graph.relaxed = isRelaxed
        return self

    def IntroducedIn(self, version: str | None) -> Model:
        return self


class Example:
    """Values for a model, by default the latest. Its variations multiply."""

    def __init__(
        self, *feeds: Any, model: Model | None = None, name: str | None = None
    ) -> None:
        self.model = model or _spec.get().models[-1]
        self.name = name
        self.feeds = [f if isinstance(f, Mapping) else f[0] | f[1] for f in feeds]
        self.choices: list[list[Variation]] = []
        self.must_fail = False
        _spec.get().examples.append(self)

    def make_cases(self) -> Iterator[Case]:
        for feed, chosen in itertools.product(
            self.feeds, itertools.product(*self.choices)
        ):
            graph = self.model.graph.copy()
            for key, tensor in graph.find(Role.INPUT, Role.OUTPUT).items():
                if key not in feed:
                    raise ValueError(f"an example has no values for '{tensor.name}'")
                graph.update(key, values=feed[key])
            varied: Graph | None = graph
            for variation in chosen:
                varied = varied and variation.apply(varied)
            if varied:
                parts = [self.model.name, self.name, *(v.get_name() for v in chosen)]
                name = "_".join(filter(None, parts)) or "default"
                yield Case(_spec.get().make_unique(name), varied, self.must_fail)

    def ExpectFailure(self) -> Example:
        self.must_fail = True
        return self

    def AddVariations(
        self, *given: Any, includeDefault: bool = True, defaultName: str | None = None
    ) -> Example:
        default = [Variation(defaultName)] if includeDefault else []
        self.choices.append(default + [make_variation(each) for each in given])
        return self

    def AddNchw(self, *operands: Operand, **options: Any) -> Example:
        return self.AddVariations(("nchw", operands), **options)

    def AddRelaxed(self, isRelaxed: bool = True, **options: Any) -> Example:
        return self.AddVariations(variations.RelaxedModeConverter(isRelaxed), **options)

    def AddRelu(self, *operands: Operand, **options: Any) -> Example:
        return self.AddVariations(("relu", operands), **options)

    def AddAllActivations(self, *operands: Operand) -> Example:
        each = [(name, operands) for name in variations.ACTIVATIONS]
        return self.AddVariations(*each, includeDefault=False)

    def _add_moves(
        self,
        moves: Iterable[AxisConverter],
        operands: Sequence[Operand],
        **options: Any,
    ) -> Example:
        return self.AddVariations(*(m.Identify(operands) for m in moves), **options)

    def AddAxis(self, targets: Any, *operands: Operand, **options: Any) -> Example:
        axis, rank = _find_axis(operands)
        moves = (AxisConverter(axis, target, rank) for target in np.ravel(targets))
        return self._add_moves(moves, operands, **options)

    def AddAllPositiveAxis(self, *operands: Operand) -> Example:
        rank = _find_axis(operands)[1]
        return self.AddAxis(range(rank), *operands, includeDefault=False)

    def AddAllAxis(self, *operands: Operand) -> Example:
        rank = _find_axis(operands)[1]
        return self.AddAxis(range(-rank, rank), *operands, includeDefault=False)

    def AddDims(self, dims: Any, *operands: Operand, **options: Any) -> Example:
        axis, rank = _find_axis(operands)
        others = [other for other in range(rank) if other != axis]
        moves = (
            AxisConverter(axis, axis, rank, others[: rank - d]) for d in np.ravel(dims)
        )
        return self._add_moves(moves, operands, **options)

    def AddAllDims(self, *operands: Operand) -> Example:
        ranks = range(_find_axis(operands)[1], 0, -1)
        return self.AddDims(ranks, *operands, includeDefault=False)

    def _add_dims_and_axes(self, operands: Sequence[Operand], signs: int) -> Example:
        axis, rank = _find_axis(operands)
        moves = (
            AxisConverter(axis, target - wrap, rank, range(dropped))
            for dropped in range(rank)
            for target in range(dropped, rank)
            for wrap in (0, rank)[:signs]
        )
        return self._add_moves(moves, operands, includeDefault=False)

    def AddAllDimsAndPositiveAxis(self, *operands: Operand) -> Example:
        return self._add_dims_and_axes(operands, signs=1)

    def AddAllDimsAndAxis(self, *operands: Operand) -> Example:
        return self._add_dims_and_axes(operands, signs=2)

    def _ignore(self, *arguments: Any) -> Example:
        """Accept a setting that concerns only Android's own test generator."""
        return self

    DisableLifeTimeVariation = WithMultinomialDistributionTolerance = _ignore
    SetVersion = _ignore


def _find_axis(operands: Sequence[Operand]) -> tuple[int, int]:
    """Return the axis among `operands`, by default the last, and their rank."""
    tensors = [operand.tensor for operand in operands]
    rank = max(len(tensor.shape) for tensor in tensors)
    axis = next((int(t.get_array()) for t in tensors if t.type == "INT32"), -1)
    return axis % rank, rank


_CLASSES = (
    Example,
    IgnoredOutput,
    Input,
    Model,
    Operand,
    Output,
    Parameter,
    SubgraphReference,
    AxisConverter,
    variations.ActivationConverter,
    variations.AllInputsAsInternalCoverter,
    variations.AllOutputsAsInternalCoverter,
    variations.AllTensorsAsInputsConverter,
    variations.DataLayoutConverter,
    variations.DataTypeConverter,
    variations.RelaxedModeConverter,
)

_LANGUAGE = {each.__name__: each for each in _CLASSES} | {
    "BoolScalar": _constant_of("BOOL"),
    "Float16Scalar": _constant_of("FLOAT16"),
    "Float32Scalar": _constant_of("FLOAT32"),
    "Float32Vector": _constant_of("TENSOR_FLOAT32"),
    "Int32Scalar": _constant_of("INT32"),
    "Int32Vector": _constant_of("TENSOR_INT32"),
    "Internal": Operand,
    "SymmPerChannelQuantParams": ChannelScales,
    "Configuration": types.SimpleNamespace(),
}


def read_cases(path: Path) -> list[Case]:
    """Run the spec at `path`, which can do whatever Python can."""
    spec = _Spec()
    token = _spec.set(spec)
    try:
        runpy.run_path(str(path), _LANGUAGE)
        return [case for example in spec.examples for case in example.make_cases()]
    finally:
        _spec.reset(token)
