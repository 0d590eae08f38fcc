"""Random tensors, and the traits that all those of one graph share."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np
from graph import DTYPES, Array, Node, Shape, leaf

# Sizes on both sides of every vector width.
CHANNELS = [*range(1, 10), 12, 15, 16, 17, 24, 31, 32, 33, 40, 48, 63, 64, 65, 70]
MANY_CHANNELS = [3, 16, 32, 50, 64, 64, 96, 100, 128, 131, 144, 200, 256]
LENGTHS = [127, 128, 129, 255, 256, 257, 1000, 1023, 4097, 32768, 33026, 65537]

INTEGERS = ("i8", "i16", "i32")
FLOATS = ("f16", "bf16", "f32")
FP8 = ("f8E4M3FN", "f8E5M2")


def limit(element: str) -> int:
    """The magnitude up to which a type holds every integer."""
    if "f" in element:
        return 2 << int(ml_dtypes.finfo(DTYPES[element]).nmant)
    return 1 << (int(element[1:]) - 1)


def apply(
    op: str, operands: Sequence[Node], attributes: str = "", **changes: Any
) -> Node:
    """An operator whose result is like its first operand, but for `changes`."""
    x = operands[0]
    exact = all(operand.exact for operand in operands)
    y = Node(op, x.element, x.shape, tuple(operands), attributes)
    return replace(y, **{"bound": x.bound, "exact": exact, **changes})


def unpack(operator: Node, results: Sequence[Node]) -> list[Node]:
    """The results of `operator`, each like one of `results`."""
    operator = replace(operator, results=tuple(results))
    return [
        Node(
            "result",
            y.element,
            y.shape,
            (operator,),
            str(i),
            bound=y.bound,
            exact=y.exact,
        )
        for i, y in enumerate(results)
    ]


def with_axis(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


class TensorGenerator(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.numpy = np.random.default_rng(seed)
        # What later operators may use again.
        self.tensors: list[Node] = []
        # A region can use only its arguments and its own constants.
        self.in_region = False
        # Some graphs are large enough for blocking and fast algorithms.
        self.is_large = self.chance(0.16)
        self.channels = MANY_CHANNELS if self.is_large else CHANNELS
        self.max_elements = 200_000 if self.is_large else 20_000
        self.usual_zero_point = self.randint(-128, 127)
        # Floats that are small whole numbers have the same sum in any order.
        self.is_whole = self.chance(0.1 if self.is_large else 0.35)
        # Floats include NaN, the infinities and, unless whole, every magnitude.
        self.is_special = self.chance(0.1 if self.is_large else 0.25)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def amount(self, usual: Sequence[int], most: int) -> int:
        """One of `usual`, or now and then anything up to `most`."""
        is_rare = self.chance(0.06)
        return self.randint(min(usual), most) if is_rare else self.choice(usual)

    def first_shape(self) -> Shape:
        if self.is_large:
            sizes = (self.randint(2, 20), self.randint(2, 20))
            return (self.amount([1], 3), *sizes, self.choice(self.channels))
        rank = self.choice([4] * 12 + [0, 1, 1, 2, 2, 3, 3, 5, 6])
        if rank == 4 and self.chance(0.85):
            sizes = (self.randint(1, 13), self.randint(1, 13))
            return (self.amount([1, 1, 2], 5), *sizes, self.choice(self.channels))
        shape = tuple(self.choice([1, 1, 2, 3]) for _ in range(rank))
        if not shape or self.chance(0.3):
            return shape
        shape = with_axis(shape, axis := self.randrange(rank), 1)
        lengths = [n for n in LENGTHS if n * np.prod(shape) <= 80_000]
        shape = with_axis(shape, axis, self.choice(lengths))
        self.max_elements = max(self.max_elements, 2 * int(np.prod(shape)))
        return shape

    def mix(self, usual: Array, rare: Array, shares: Sequence[float]) -> Array:
        chosen = self.numpy.random(usual.shape) < self.choice(shares)
        return np.where(chosen, rare, usual)

    def integers(self, element: str, shape: Shape, bound: float) -> Array:
        high = min(int(bound), limit(element)) or limit(element)
        low = -7 if element == "i4" else -high  # TOSA's i4 has no -8.
        extremes = self.choice([[low, high - 1]] * 3 + [[low], [high - 1], [-1, 0]])
        return self.mix(
            self.numpy.integers(low, high, shape),
            self.numpy.choice(extremes, shape),
            [0, 0, 0.1, 0.1, 1],
        )

    def floats(self, shape: Shape, bound: float) -> Array:
        if not bound and self.chance(0.1):
            return np.full(shape, self.choice([0.0, -0.0, 1.0, -1.0, 2.0]))
        values = self.numpy.uniform(-1, 1, shape) * (bound or 2)
        return np.asarray(np.round(values) if self.is_whole else values)

    def with_special_values(self, x: Node) -> Node:
        assert x.data is not None
        data, dtype = x.data, x.data.dtype
        special = [np.inf, -np.inf, -0.0, *[np.nan] * self.chance(0.6)]
        if not self.is_whole:
            info = ml_dtypes.finfo(dtype)
            special += [info.max, info.min, info.smallest_subnormal]
            # Ties, and the ends of each integer type.
            special += [0.5, -1.5, 2.5, 127.5, -128.5, 32767.5, 2.0**31, -(2.0**31)]
            bits = self.numpy.bytes(data.nbytes)
            wild = np.frombuffer(bits, dtype).reshape(x.shape)
            data = self.mix(data, np.where(np.isnan(wild), data, wild), [0, 0.3, 1])
            x = replace(x, bound=float(info.max))
        rare = self.numpy.choice(np.array(special, float), x.shape).astype(dtype)
        shares = [0.001, 0.02] if self.is_whole else [0.02, 0.3, 0.9]
        return replace(x, data=self.mix(data, rare, shares))

    def source(self, constant: float) -> str:
        return "const" if self.in_region or self.chance(constant) else "input"

    def tensor(
        self, element: str, shape: Shape, constant: float, bound: float = 0
    ) -> Node:
        """A new tensor, which is constant with that probability."""
        op = self.source(constant)
        if element == "i1":
            share = self.choice([0.05, 0.5, 0.95])
            return leaf(op, element, self.numpy.random(shape) < share)
        if "f" not in element:
            return leaf(op, element, self.integers(element, shape, bound))
        x = leaf(op, element, self.floats(shape, bound))
        return self.with_special_values(x) if self.is_special and not bound else x

    def scalar(self, element: str, value: float) -> Node:
        """A parameter, which EXT-DYNAMIC now and then lets vary."""
        return leaf(self.source(0.96), element, [value])

    def zero_point(self, element: str) -> Node:
        points = [0, -128, 127, self.randint(-128, 127), *[self.usual_zero_point] * 2]
        return self.scalar(element, self.choice(points) if element == "i8" else 0)

    def partner(self, x: Node, bound: float = 0) -> Node:
        """A tensor that broadcasts with `x`: an earlier one if possible."""
        earlier = [
            y
            for y in self.tensors
            if (y.element, len(y.shape)) == (x.element, len(x.shape))
            and all(m in (1, n) for m, n in zip(y.shape, x.shape, strict=True))
            and (not bound or y.bound <= bound)
        ]
        if earlier and self.chance(0.7):
            return self.choice(earlier)
        shape = tuple(self.amount([1], 9) if size == 1 else size for size in x.shape)
        shape = tuple(1 if self.chance(0.3) else size for size in shape)
        return self.tensor(x.element, shape, 0.5, bound)

    def nan_mode(self) -> str:
        return self.choice(["", "nan_mode IGNORE"])
