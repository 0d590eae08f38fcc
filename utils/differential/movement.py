"""Random operators that only move elements."""

from __future__ import annotations

import math

from graph import Node, leaf
from tensors import TensorGenerator, apply, with_axis


class MovementGenerator(TensorGenerator):
    """Each operator method extends a tensor of at least one axis, but not of i48."""

    def filler(self, x: Node) -> float:
        """A bound for new elements that will lie among those of `x`."""
        return min(math.ceil(x.bound), 8) if x.is_float else math.ceil(x.bound)

    def pad(self, x: Node) -> Node:
        amounts = [self.amount([0, 0, 0, 1, 2], 20) for _ in range(2 * len(x.shape))]
        if len(x.shape) > 3 and self.chance(0.5):
            amounts[:2] = amounts[-2:] = [0, 0]
        shape = tuple(
            n + amounts[2 * i] + amounts[2 * i + 1] for i, n in enumerate(x.shape)
        )
        value = self.tensor(x.element, (1,), 0.9, self.filler(x))
        if self.chance(0.5):
            value = self.zero_point(x.element)
        bound = max(x.bound, value.bound)
        return apply("pad", [x, value], f"padding {amounts}", shape=shape, bound=bound)

    def slice(self, x: Node) -> Node:
        size = [n if self.chance(0.5) else self.randint(1, n) for n in x.shape]
        start = [self.randint(0, n - m) for n, m in zip(x.shape, size, strict=True)]
        return apply("slice", [x], f"start {start} size {size}", shape=tuple(size))

    def concat(self, x: Node) -> Node:
        axis = self.randrange(len(x.shape))
        others = with_axis(x.shape, axis, 0)
        earlier = [
            y
            for y in [x, *self.tensors]
            if (y.element, len(y.shape)) == (x.element, len(x.shape))
            and with_axis(y.shape, axis, 0) == others
        ]
        shape = with_axis(x.shape, axis, self.randint(1, 9))
        new = self.tensor(x.element, shape, 0.3, self.filler(x))
        parts = [
            x,
            *self.choices([*earlier, new], k=self.amount([0, 1, 1, 1, 2, 2], 12)),
        ]
        self.shuffle(parts)
        shape = with_axis(x.shape, axis, sum(part.shape[axis] for part in parts))
        bound = max(part.bound for part in parts)
        return apply("concat", parts, f"axis {axis}", shape=shape, bound=bound)

    def transpose(self, x: Node) -> Node:
        perms = self.sample(range(len(x.shape)), len(x.shape))
        shape = tuple(x.shape[i] for i in perms)
        return apply("transpose", [x], f"perms {perms}", shape=shape)

    def reverse(self, x: Node) -> Node:
        return apply("reverse", [x], f"axis {self.randrange(len(x.shape))}")

    def tile(self, x: Node) -> Node:
        multiples = [self.amount([1, 1, 2, 3], 40) for _ in x.shape]
        shape = tuple(n * m for n, m in zip(x.shape, multiples, strict=True))
        return apply("tile", [x], f"multiples {multiples}", shape=shape)

    def with_rank(self, x: Node, rank: int) -> Node:
        return x if len(x.shape) == rank else self.reshape(x, rank)

    def reshape(self, x: Node, rank: int = 0) -> Node:
        if not rank and x.size == 1 and self.chance(0.5):
            return apply("reshape", [x], "shape []", shape=())
        shape, rest = [], x.size
        for _ in range((rank or self.randint(1, 6)) - 1):
            most = min(rest, self.amount([20], 5000))
            shape.append(self.choice([d for d in range(1, most + 1) if rest % d == 0]))
            rest //= shape[-1]
        return apply("reshape", [x], f"shape {[*shape, rest]}", shape=(*shape, rest))

    def gather(self, x: Node) -> Node | None:
        if x.element == "i1":
            return None
        x = self.with_rank(x, 3)
        batch, rows, channels = x.shape
        count = self.amount(range(1, 13), 300)
        indices = self.numpy.integers(0, rows, (batch, count))
        where = leaf(self.source(0.5), "i32", indices)
        return apply("gather", [x, where], shape=(batch, count, channels))

    def scatter(self, x: Node) -> Node | None:
        if x.element == "i1":
            return None
        x = self.with_rank(x, 3)
        batch, rows, channels = x.shape
        count = min(rows, self.amount(range(1, 13), 300))
        indices = [self.sample(range(rows), count) for _ in range(batch)]
        where = leaf(self.source(0.5), "i32", indices)
        update = self.tensor(x.element, (batch, count, channels), 0.3, self.filler(x))
        return apply("scatter", [x, where, update], bound=max(x.bound, update.bound))
