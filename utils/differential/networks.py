"""Random graphs: chains of operators that share values, branch and loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import ml_dtypes
import numpy as np
from graph import DTYPES, Node, leaf, operators_of, region, walk
from layers import LayerGenerator
from tensors import FP8, apply, limit, unpack, with_axis

Step = Callable[[Node], Node | None]
MAX_OPERATORS = 30
# An inexact tensor beyond this is used no further: a later operator could make
# its values small and leave its errors large.
MAX_INEXACT_BOUND = 64
ELEMENTS = ["i8"] * 12 + ["f32"] * 8 + ["i16"] * 3 + ["i32", "f16", "bf16"] * 2
ELEMENTS += ["i1", "i48", *FP8]


class NetworkGenerator(LayerGenerator):
    def can_judge(self, y: Node) -> bool:
        # Only exact operators have one right answer for special values, and only
        # they keep numbers whole.
        if not y.is_float or self.is_special:
            return y.exact
        may_overflow = y.bound > float(ml_dtypes.finfo(DTYPES[y.element]).max) / 2
        return not may_overflow and (y.exact or not self.is_whole)

    def extend(self, x: Node, step: Step) -> Node | None:
        """Takes a step from `x`, if the reference model can judge the result."""
        if x.element == "i48" and step not in (self.rescale, self.unary):
            step = self.rescale
        if not x.shape and step in (*self.layouts(), self.reduce):
            step = self.reshape
        known = len(self.tensors)
        y = step(x)
        if y and y.size <= self.max_elements and self.can_judge(y):
            return y
        del self.tensors[known:]
        return None

    def can_use(self, y: Node) -> bool:
        return y.exact or (y.bound <= MAX_INEXACT_BOUND and not y.is_fp8)

    def same_types(self, arguments: Sequence[Node]) -> list[Node]:
        """A few operators that lead from `arguments` to tensors of their types."""
        outer = self.in_region, self.tensors
        steps: list[Step] = [self.clamp, self.table, self.bitwise, self.unary]
        steps += [self.residual, self.select, self.scatter, self.gather, self.reshape]
        steps += [self.convolve, self.matmul, self.pool, self.reduce] * 2
        steps += [*self.layouts(), *[self.control_flow] * (not self.in_region)]
        self.in_region, self.tensors = True, list(arguments)
        made = list(arguments)
        for _ in range(self.randint(0, 5)):
            x = self.choice([made[-1], made[-1], *arguments])
            y = self.extend(x, self.choice(steps))
            made += [y] if y and self.can_use(y) else []
            self.tensors = list(made)
        self.in_region, self.tensors = outer
        return [self.summarise(x, made) or self.choose_like(x, made) for x in arguments]

    def summarise(self, x: Node, tensors: Sequence[Node]) -> Node | None:
        """At times a reduction or product of one of `tensors`, with the type of `x`.

        Such a kernel reads elements other than the one that it writes.
        """
        outer = self.in_region, self.tensors
        found: list[Node] = []
        for _ in range(self.choice([0, 12])):
            self.in_region, self.tensors = True, []
            step = self.choice([self.reduce, self.reduce, self.matmul, self.convolve])
            y = self.extend(self.choice(tensors), step)
            # A product is noted before its activation.
            found += [*self.tensors[:1], y] if y else []
        self.in_region, self.tensors = outer
        found = [y for y in found if self.can_judge(y) and self.can_use(y)]
        return next((y for y in found if y.type == x.type), None)

    def choose_like(self, x: Node, tensors: Sequence[Node]) -> Node:
        """One of `tensors`, the later the likelier, in the shape of `x`."""
        alike = [y for y in tensors if (y.element, y.size) == (x.element, x.size)]
        y = self.choices(alike, [3**i for i in range(len(alike))])[0]
        reshaped = apply("reshape", [y], f"shape {list(x.shape)}", shape=x.shape)
        return y if y.shape == x.shape else reshaped

    def control_flow(self, x: Node) -> Node | None:
        if x.is_float and x.bound > 8:
            return None
        others = [y for y in self.tensors if y.element == x.element]
        others = [y for y in others if y.bound <= x.bound]
        # These have room for a tensor like `x`, and for a reduction of one.
        shapes = [x.shape, *(with_axis(x.shape, i, 1) for i in range(len(x.shape)))]
        others += [
            self.tensor(x.element, shape, 0.3, self.filler(x))
            for shape in (x.shape, self.choice(shapes))
        ]
        operands = [x, *self.choices(others, k=self.randint(0, 2))]
        # A loop's results come round again.
        bound = 8 if x.is_float else limit(x.element)
        exact = all(y.exact for y in operands)
        is_loop = self.chance(0.5)
        argument = Node("input", x.element, x.shape, bound=bound, exact=exact)
        if x.is_float and is_loop and not (self.is_whole or self.is_special):
            argument = replace(argument, exact=False)
        arguments = [replace(argument, shape=y.shape) for y in operands]
        bodies = [self.same_types(arguments) for _ in range(1 if is_loop else 2)]
        if x.is_float:
            if x.is_fp8 and any(y.bound > 8 for body in bodies for y in body):
                return None
            bodies = [
                [self.clamp_to(y, -8.0, 8.0) if y.bound > 8 else y for y in body]
                for body in bodies
            ]
        exact &= all(y.exact for body in bodies for y in body)
        results = [replace(y, exact=exact) for y in arguments]

        if is_loop:
            count = leaf(self.source(0.3), "i32", self.randint(0, 3))
            counter = replace(count, op="input")
            more = apply("greater", [counter, leaf("const", "i32", 0)], element="i1")
            fewer = apply("sub", [counter, leaf("const", "i32", 1)])
            arguments.insert(0, counter)
            body = region(arguments, [fewer, *bodies[0]])
            regions = f"cond {region(arguments, [more])} body {body}"
            loop = apply("while_loop", [count, *operands], regions=regions)
            results = unpack(loop, [count, *results])[1:]
        else:
            then, otherwise = (region(arguments, body) for body in bodies)
            condition = leaf(self.source(0.1), "i1", self.chance(0.5))
            regions = f"then {then} else {otherwise}"
            branch = apply("cond_if", [condition, *operands], regions=regions)
            results = unpack(branch, results)
        self.tensors += results
        return self.choice(results)

    def variable(self, x: Node) -> Node | None:
        """Reads a variable, and again after a write that depends on that."""
        if x.element not in ("i8", "f16", "f32"):
            return None
        initial = self.tensor(x.element, x.shape, 1, self.filler(x))
        name = f"@state{self.getrandbits(32)}"
        before = replace(initial, op="variable_read", attributes=name)
        bound = max(x.bound, before.bound)
        operands = [self.tensor("i1", x.shape, 0.5), x, before]
        mixed = apply("select", operands, element=x.element, bound=bound)
        self.tensors.append(before)
        return apply("variable_write", [mixed], name, data=initial.data)

    def layouts(self) -> list[Step]:
        return [
            self.pad,
            self.concat,
            self.slice,
            self.transpose,
            self.reverse,
            self.tile,
        ]

    def choose_steps(self) -> list[Step]:
        """What one graph is made of, each as often as it should occur."""
        layouts: list[Step] = [*self.layouts()[:4], self.reshape]
        steps: list[Step] = [self.convolve] * (40 if self.is_large else 16)
        steps += [self.matmul, self.residual, self.pool, *layouts] * 2
        steps += [
            self.cast,
            self.function,
            self.activation,
            self.unary,
            self.reduce,
        ] * 2
        steps += [self.rescale, self.clamp, self.table, self.arithmetic, self.multiply]
        steps += [self.bitwise, self.shift, self.divide, self.compare, self.select]
        steps += [self.resize, self.reverse, self.tile, self.gather, self.scatter]
        steps += [self.fourier, self.control_flow, self.control_flow, self.variable]
        if not self.is_large and self.chance(0.12):
            # Loops and branches decide where the tensors around them lie.
            return [self.control_flow] * 6 + [*layouts, self.concat, self.variable]
        if self.chance(0.5):
            # Few kinds of operator make the patterns that rewrites look for common.
            return [*self.sample(steps, self.randint(2, 6)), self.choice(layouts)]
        return steps

    @np.errstate(all="ignore")
    def network(self) -> list[Node]:
        """The outputs of a random graph."""
        steps = self.choose_steps()
        element = self.choice(ELEMENTS + ["i8", "f32", "f32"] * 10 * self.is_large)
        bound = self.choice([0, 1 << 20]) if element == "i32" else 0
        x = self.tensor(element, self.first_shape(), 0, bound)
        self.tensors.append(x)
        results: list[Node] = []
        length = round(self.triangular(0.5, MAX_OPERATORS + 0.5, 2))
        length = MAX_OPERATORS if self.chance(0.02) else length
        for _ in range(200):
            if len(operators_of(results)) >= length:
                break
            known = len(self.tensors)
            source = x if self.chance(0.85) else self.choice(self.tensors)
            y = self.extend(source, self.choice(steps))
            if not y or len(operators_of([*results, y])) > MAX_OPERATORS:
                del self.tensors[known:]
                continue
            results.append(y)
            self.tensors = list(filter(self.can_use, [*self.tensors, y]))
            x = y if self.can_use(y) else x
        used = {operand for node in walk(results) for operand in node.operands}
        outputs = [y for y in results if y not in used or self.chance(0.1)]
        # An output may also be an input, or the same as another.
        if outputs and self.chance(0.05):
            outputs.append(self.choice([self.tensors[0], *outputs]))
        return outputs or [apply("identity", [x])]
