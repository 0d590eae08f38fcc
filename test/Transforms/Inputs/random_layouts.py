"""Checks random graphs that change layout often. The argument is their number."""

import random
import sys

import numpy as np
from tosa_graph import Graph

LONGEST_AXIS = 12


class Builder(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.graph = Graph()
        self.seen = []

    def fresh(self, shape):
        data = np.array(
            [self.randint(-99, 99) for _ in range(np.prod(shape))], np.int32
        )
        make = self.choice([self.graph.input, self.graph.const])
        return make(data.reshape(shape))

    def transpose(self, x):
        perms = self.sample(range(x.data.ndim), x.data.ndim)
        text = f"array<i32: {', '.join(map(str, perms))}>"
        return self.graph.op("transpose", [x], x.data.transpose(perms), perms=text)

    def reshape(self, x):
        shape, rest = [], x.data.size
        for _ in range(self.randint(1, 3)):
            shape.append(self.choice([n for n in range(1, 7) if rest % n == 0]))
            rest //= shape[-1]
        shape.insert(self.randint(0, len(shape)), rest)
        operands = [x, self.graph.shape(shape)]
        return self.graph.op("reshape", operands, x.data.reshape(shape))

    def combine(self, x):
        earlier = [
            y
            for y in self.seen
            if y is not x
            and y.data.ndim == x.data.ndim
            and all(
                m in (1, n) or n == 1
                for m, n in zip(y.data.shape, x.data.shape, strict=True)
            )
        ]
        if earlier and self.random() < 0.7:
            y = self.choice(earlier)
        else:
            y = self.fresh([self.choice([1, size]) for size in x.data.shape])
        a, b = self.sample([x, y], 2)
        return self.graph.op("sub", [a, b], a.data - b.data)

    def center(self, x):
        axis = self.randrange(x.data.ndim)
        most = x.data.max(axis, keepdims=True)
        y = self.graph.op("reduce_max", [x], most, axis=f"{axis} : i32")
        return self.graph.op("sub", [x, y], x.data - most)

    def reverse(self, x):
        axis = self.randrange(x.data.ndim)
        return self.graph.op(
            "reverse", [x], np.flip(x.data, axis), axis=f"{axis} : i32"
        )

    def concat(self, x):
        axis = int(np.argmin(x.data.shape))
        y = self.reverse(x)
        joined = np.concatenate([x.data, y.data], axis)
        return self.graph.op("concat", [x, y], joined, axis=f"{axis} : i32")

    def pad(self, x):
        amounts = [[self.choice([0, 0, 0, 1]) for _ in "ab"] for _ in x.data.shape]
        operands = [
            x,
            self.graph.shape(np.ravel(amounts)),
            self.graph.const([7], np.int32),
        ]
        return self.graph.op(
            "pad", operands, np.pad(x.data, amounts, constant_values=7)
        )

    def slice(self, x):
        size = [min(max(n - self.randint(0, 1), 1), LONGEST_AXIS) for n in x.data.shape]
        start = [
            self.randint(0, n - m) for n, m in zip(x.data.shape, size, strict=True)
        ]
        box = tuple(slice(a, a + n) for a, n in zip(start, size, strict=True))
        operands = [x, self.graph.shape(start), self.graph.shape(size)]
        return self.graph.op("slice", operands, x.data[box])

    def build(self):
        steps = [self.transpose, self.reshape, self.combine] * 3
        steps += [self.center, self.reverse, self.concat, self.pad, self.slice]
        start = self.graph.input(np.arange(72, dtype=np.int32).reshape(2, 3, 3, 4))
        for _ in range(3):
            x = start
            for step in self.choices(steps, k=10):
                x = step(x)
                self.seen.append(x)
            self.graph.outputs.append(x)
        return self.graph


for seed in range(int(sys.argv[1])):
    print("seed", seed, flush=True)
    Builder(seed).build().check()
