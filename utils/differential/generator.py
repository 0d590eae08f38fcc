"""Random tensors, and the operators that only move or combine their elements."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from graph import Node, Shape, leaf

# Sizes on both sides of every vector width.
CHANNELS = [*range(1, 10), 12, 15, 16, 17, 24, 31, 32, 33, 40, 48, 63, 64, 65, 70]
MANY_CHANNELS = [3, 16, 32, 50, 64, 64, 96, 100, 128, 131, 144, 200, 256]


def limit(element: str) -> int:
    """The magnitude of the least integer of a type."""
    return 1 << (int(element[1:]) - 1)


def apply(
    op: str, operands: Sequence[Node], attributes: str = "", **changes: Any
) -> Node:
    """An operator whose result is like its first operand, but for `changes`."""
    exact = all(operand.exact for operand in operands)
    like = replace(operands[0], data=None, regions="", exact=exact)
    return replace(
        like, op=op, operands=tuple(operands), attributes=attributes, **changes
    )


def with_axis(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


class Generator(random.Random):
    """Each operator method extends a tensor, or returns None if it does not apply."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.numpy = np.random.default_rng(seed)
        # What later operators may use again.
        self.tensors: list[Node] = []
        # A region can use only its arguments and its own constants.
        self.in_region = False
        # Some graphs are large enough for threads, blocking and fast algorithms.
        self.is_large = self.chance(0.15)
        self.max_elements = 200_000 if self.is_large else 20_000
        self.usual_zero_point = self.randint(-128, 127)
        self.channels = MANY_CHANNELS if self.is_large else CHANNELS

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def tensor(
        self, element: str, shape: Shape, constant: float, bound: float = 0
    ) -> Node:
        """A new tensor, which is constant with that probability."""
        op = "const" if self.in_region or self.chance(constant) else "input"
        if element == "i1":
            return leaf(
                op, element, self.numpy.random(shape) < self.choice([0.05, 0.5, 0.95])
            )
        if element.startswith("f"):
            floats = self.numpy.uniform(-1, 1, shape) * (bound or 2)
            if not bound and op == "const" and self.chance(0.3):
                floats = np.full(shape, self.choice([0.0, -0.0, 1.0, -1.0, 0.5]))
            return leaf(op, element, floats)
        high = int(bound) or limit(element)
        low = -7 if element == "i4" else -high  # TOSA's i4 has no -8.
        values = self.numpy.integers(low, high, shape)
        extremes = self.numpy.choice([low, high - 1], shape)
        share = self.choice([0, 0, 0.1, 1])
        return leaf(
            op, element, np.where(self.numpy.random(shape) < share, extremes, values)
        )

    def with_special_values(self, x: Node) -> Node:
        assert x.data is not None
        special = self.numpy.choice([np.nan, np.inf, -np.inf, -0.0], x.shape)
        chosen = self.numpy.random(x.shape) < self.choice([0.02, 0.3, 0.9])
        return replace(x, data=np.where(chosen, special, x.data).astype(x.data.dtype))

    def scalar(self, element: str, value: float) -> Node:
        """A parameter, which EXT-DYNAMIC now and then lets vary."""
        varies = not self.in_region and self.chance(0.04)
        return leaf("input" if varies else "const", element, [value])

    def zero_point(self, element: str) -> Node:
        points = [0, -128, 127, self.randint(-128, 127), *[self.usual_zero_point] * 2]
        return self.scalar(element, self.choice(points) if element == "i8" else 0)

    def partner(self, x: Node, bound: float = 0) -> Node:
        """A tensor that broadcasts to `x`: an earlier one if possible."""
        earlier = [
            y
            for y in self.tensors
            if (y.element, len(y.shape)) == (x.element, len(x.shape))
            and all(m in (1, n) for m, n in zip(y.shape, x.shape, strict=True))
            and (not bound or y.bound <= bound)
        ]
        if earlier and not self.in_region and self.chance(0.7):
            return self.choice(earlier)
        shape = tuple(1 if self.chance(0.3) else size for size in x.shape)
        return self.tensor(x.element, shape, 0.5, bound)

    def nan_mode(self) -> str:
        return self.choice(["", "nan_mode IGNORE"])

    # Elementwise operators

    def clamp(self, x: Node) -> Node | None:
        if x.is_float:
            low, high = self.choice(
                [(0.0, 6.0), (-1.0, 1.0), (0.0, 60000.0), (-0.5, 0.25)]
            )
        elif x.element in ("i8", "i16"):
            most = limit(x.element)
            low, high = sorted(
                [self.randrange(-most, 0), self.choice([most - 1, most // 3])]
            )
        else:
            return None
        bounds = f"min_val({low} : {x.element}) max_val({high} : {x.element})"
        bound = max(min(x.bound, max(-low, high)), abs(min(high, 0)))
        return apply("clamp", [x], f"{bounds} {self.nan_mode()}", bound=bound)

    def table(self, x: Node) -> Node | None:
        if x.element == "i8":
            return apply("table", [x, self.tensor("i8", (256,), 0.9)], bound=128)
        if x.element == "i16":
            table = self.tensor("i16", (513,), 0.9, 1 << 14)
            return apply("table", [x, table], element="i32", bound=1 << 21)
        return None

    def arithmetic(self, x: Node) -> Node | None:
        if x.element != "i32" and not x.is_float:
            return None
        op = self.choice(["add", "add", "sub", "maximum", "minimum"])
        y = self.partner(x, 0 if x.is_float else 1 << 20)
        attributes = self.nan_mode() if op.endswith("mum") else ""
        return apply(
            op,
            self.sample([x, y], 2),
            attributes,
            shape=x.shape,
            bound=x.bound + y.bound,
        )

    def multiply(self, x: Node) -> Node | None:
        if x.element in ("i1", "i48") or (x.is_float and x.bound > 16):
            return None
        y = self.partner(x, 2 if x.is_float else 0)
        bound, shift = x.bound * y.bound, 0
        if x.element == "i32" and self.chance(0.8):
            shift = max(int(bound).bit_length() - self.randint(8, 30), 1)
        element = x.element if x.is_float else "i32"
        operands = [x, y, self.scalar("i8", shift)]
        return apply(
            "mul", operands, element=element, bound=min(bound / 2**shift + 1, 2**31)
        )

    def bitwise(self, x: Node) -> Node | None:
        if x.element == "i1":
            op = self.choice(
                ["logical_and", "logical_or", "logical_xor", "logical_not"]
            )
            return apply(op, [x] if op.endswith("not") else [x, self.partner(x)])
        if x.is_float or x.element == "i48":
            return None
        bound = limit(x.element)
        if self.chance(0.5):
            op = self.choice(
                ["bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not"]
            )
            return apply(
                op, [x] if op.endswith("not") else [x, self.partner(x)], bound=bound
            )
        shape = self.choice([x.shape, (1,) * len(x.shape)])
        amounts = leaf(
            "const", x.element, self.numpy.integers(0, int(x.element[1:]), shape)
        )
        op = self.choice(
            ["logical_left_shift", "logical_right_shift", "arithmetic_right_shift"]
        )
        rounds = op.startswith("arithmetic") and self.chance(0.7)
        return apply(op, [x, amounts], "round" if rounds else "", bound=bound)

    def unary(self, x: Node) -> Node | None:
        if x.element in ("i1", "i48"):
            return None
        if self.chance(0.3) or x.element in ("i8", "i16"):
            points = [self.zero_point(x.element) for _ in range(2)]
            return apply(
                "negate", [x, *points], bound=128 if x.element == "i8" else x.bound
            )
        if x.element == "i32":
            op = self.choice(["abs", "clz", "intdiv"])
            divisors = [self.partner(x, 1000)] if op == "intdiv" else []
            return apply(op, [x, *divisors], bound=max(x.bound, 32))
        if x.exact and self.chance(0.3):
            return apply(self.choice(["abs", "floor", "ceil"]), [x], bound=x.bound + 1)
        if x.bound > 8:
            return None
        op = self.choice(
            ["tanh", "sigmoid", "erf", "sin", "cos", *["exp"] * (x.bound <= 2)]
        )
        return apply(op, [x], exact=False, bound=8 if op == "exp" else 1)

    def compare(self, x: Node) -> Node | None:
        y = self.partner(x)
        if (x.element != "i32" and not x.is_float) or not (x.exact and y.exact):
            return None
        op = self.choice(["equal", "greater", "greater_equal"])
        return apply(op, [x, y], element="i1", bound=1)

    def select(self, x: Node) -> Node | None:
        if x.element == "i48":
            return None
        condition, y = self.partner(replace(x, element="i1")), self.partner(x)
        bound = max(x.bound, y.bound)
        return apply(
            "select", [condition, x, y], element=x.element, shape=x.shape, bound=bound
        )

    def cast(self, x: Node) -> Node | None:
        choices = {"i8", "i16", "i32"} if x.exact else set()
        if x.is_float:
            choices |= {"f32"}
        elif x.element != "i1":
            choices |= {"i1", "f32", *["f16"] * (x.bound <= 128)}
        if x.element == "i48" or not choices - {x.element}:
            return None
        element = self.choice(sorted(choices - {x.element}))
        if x.element == "f16" and element == "f32" and not x.exact:
            return None
        bound = (
            x.bound + 1 if element.startswith("f") else min(x.bound + 1, limit(element))
        )
        return apply("cast", [x], element=element, bound=bound)

    # Data movement

    def pad(self, x: Node) -> Node | None:
        amounts = [self.choice([0, 0, 0, 1, 2]) for _ in range(2 * len(x.shape))]
        shape = tuple(
            n + amounts[2 * i] + amounts[2 * i + 1] for i, n in enumerate(x.shape)
        )
        value = self.tensor(x.element, (1,), 0.9, math.ceil(x.bound))
        if self.chance(0.5):
            value = self.zero_point(x.element)
        return apply(
            "pad",
            [x, value],
            f"padding {amounts}",
            shape=shape,
            bound=max(x.bound, value.bound),
        )

    def slice(self, x: Node) -> Node | None:
        size = [n if self.chance(0.5) else self.randint(1, n) for n in x.shape]
        start = [self.randint(0, n - m) for n, m in zip(x.shape, size, strict=True)]
        return apply("slice", [x], f"start {start} size {size}", shape=tuple(size))

    def concat(self, x: Node) -> Node | None:
        axis = self.randrange(len(x.shape))
        others = with_axis(x.shape, axis, 0)
        earlier = [
            y
            for y in [x, *self.tensors * (not self.in_region)]
            if (y.element, len(y.shape)) == (x.element, len(x.shape))
            and with_axis(y.shape, axis, 0) == others
        ]
        new = self.tensor(
            x.element, with_axis(x.shape, axis, self.randint(1, 9)), 0.3, 2
        )
        parts = [x, *self.choices([*earlier, new], k=self.randint(1, 2))]
        self.shuffle(parts)
        shape = with_axis(x.shape, axis, sum(part.shape[axis] for part in parts))
        return apply(
            "concat",
            parts,
            f"axis {axis}",
            shape=shape,
            bound=max(p.bound for p in parts),
        )

    def transpose(self, x: Node) -> Node | None:
        perms = self.sample(range(len(x.shape)), len(x.shape))
        return apply(
            "transpose", [x], f"perms {perms}", shape=tuple(x.shape[i] for i in perms)
        )

    def reverse(self, x: Node) -> Node | None:
        return apply("reverse", [x], f"axis {self.randrange(len(x.shape))}")

    def tile(self, x: Node) -> Node | None:
        multiples = [self.choice([1, 1, 2, 3]) for _ in x.shape]
        shape = tuple(n * m for n, m in zip(x.shape, multiples, strict=True))
        return apply("tile", [x], f"multiples {multiples}", shape=shape)

    def with_rank(self, x: Node, rank: int) -> Node:
        return x if len(x.shape) == rank else self.reshape(x, rank)

    def reshape(self, x: Node, rank: int = 0) -> Node:
        shape, rest = [], x.size
        for _ in range((rank or self.randint(1, 5)) - 1):
            divisors = [d for d in range(1, min(rest, 20) + 1) if rest % d == 0]
            shape.append(self.choice(divisors))
            rest //= shape[-1]
        return apply("reshape", [x], f"shape {[*shape, rest]}", shape=(*shape, rest))

    def gather(self, x: Node) -> Node | None:
        if x.element == "i1":
            return None
        x = self.with_rank(x, 3)
        batch, rows, channels = x.shape
        count = self.randint(1, min(rows, 12))
        indices = [self.sample(range(rows), count) for _ in range(batch)]
        where = leaf(self.choice(["const", "input"]), "i32", indices)
        if self.chance(0.5):
            return apply("gather", [x, where], shape=(batch, count, channels))
        update = self.tensor(
            x.element, (batch, count, channels), 0.3, math.ceil(x.bound)
        )
        return apply("scatter", [x, where, update])
