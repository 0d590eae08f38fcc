"""Random elementwise operators."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from graph import Node, leaf
from tensors import FLOATS, FP8, INTEGERS, TensorGenerator, apply, limit

CASTS = {
    "i1": INTEGERS,
    **dict.fromkeys(INTEGERS, ("i1", *INTEGERS, *FLOATS)),
    **dict.fromkeys(FP8, FLOATS),
    "f16": (*INTEGERS, *FP8, "f32"),
    "bf16": (*INTEGERS, *FP8, "f32"),
    "f32": (*INTEGERS, *FP8, *FLOATS),
}


def combine(
    op: str, operands: Sequence[Node], attributes: str = "", **changes: Any
) -> Node:
    """As `apply`, for an operator that broadcasts."""
    shape = np.broadcast_shapes(*(x.shape for x in operands))
    return apply(op, operands, attributes, shape=shape, **changes)


class ElementwiseGenerator(TensorGenerator):
    """Each operator method extends a tensor, or returns None if it does not apply."""

    def clamp_to(self, x: Node, low: float, high: float, nan_mode: str = "") -> Node:
        bounds = f"min_val({low} : {x.element}) max_val({high} : {x.element})"
        bound = max(-low, high)
        if not (x.is_float and self.is_special):
            bound = max(min(x.bound, bound), low, -high)
        return apply("clamp", [x], f"{bounds} {nan_mode}", bound=bound)

    def clamp(self, x: Node) -> Node | None:
        if x.element in FLOATS:
            ranges = [(0.0, 6.0), (-1.0, 1.0), (0.0, 49152.0), (-4.0, 3.0)]
            ranges += [] if self.is_whole else [(-0.5, 0.25), (0.125, 2.0)]
            return self.clamp_to(x, *self.choice(ranges), self.nan_mode())
        if x.element not in ("i8", "i16"):
            return None
        most = limit(x.element)
        low = self.choice(
            [-most, self.randrange(-most, 0), self.randrange(-most, most)]
        )
        return self.clamp_to(x, low, self.choice([most - 1, self.randrange(low, most)]))

    def table(self, x: Node) -> Node | None:
        if x.element == "i8":
            return apply("table", [x, self.tensor("i8", (256,), 0.9)], bound=128)
        if x.element != "i16":
            return None
        table = self.tensor("i16", (513,), 0.9, 1 << 14)
        if self.chance(0.3):
            steps = np.sort(self.numpy.integers(-(1 << 15), 1 << 15, 513))
            table = leaf(table.op, "i16", steps[:: self.choice([1, -1])])
        return apply("table", [x, table], element="i32", bound=table.bound * 128)

    def activation(self, x: Node) -> Node | None:
        """A function of one tensor that takes several operators."""
        if x.element != "i8":
            return self.function(x)
        for step in self.sample([self.table, self.choice([self.clamp, self.unary])], 2):
            x = step(x) or x
        return x

    def arithmetic(self, x: Node) -> Node | None:
        if x.element not in ("i32", *FLOATS):
            return None
        op = self.choice(["add", "add", "sub", "maximum", "minimum"])
        if op.endswith("mum"):
            y = self.partner(x)
            operands = self.sample([x, y], 2)
            return combine(op, operands, self.nan_mode(), bound=max(x.bound, y.bound))
        y = self.partner(x, 0 if x.is_float else 1 << 20)
        bound = x.bound + y.bound
        if not x.is_float and bound >= limit("i32") and self.chance(0.9):
            return None
        return combine(op, self.sample([x, y], 2), bound=bound)

    def multiply(self, x: Node) -> Node | None:
        if x.element not in (*INTEGERS, *FLOATS):
            return None
        y = self.partner(x, 0 if x.exact else 2)
        if x.is_float and not (x.exact and y.exact) and x.bound > 16:
            return None
        bound, shift = x.bound * y.bound, 0
        if x.element == "i32" and self.chance(0.8):
            # At 63, rounding the greatest product overflows the pseudocode's int64_t.
            shift = min(max(int(bound).bit_length() - self.randint(0, 30), 1), 62)
        element = x.element if x.is_float else "i32"
        bound = min(bound / 2**shift + 1, 1e39 if x.is_float else limit("i32"))
        y = combine("mul", [x, y], element=element, bound=bound)
        return replace(y, operands=(*y.operands, self.scalar("i8", shift)))

    def bitwise(self, x: Node) -> Node | None:
        if x.element not in ("i1", *INTEGERS):
            return None
        family = "logical" if x.element == "i1" else "bitwise"
        op = self.choice(["and", "or", "xor", "not"])
        operands = [x] if op == "not" else [x, self.partner(x)]
        return combine(f"{family}_{op}", operands, bound=limit(x.element))

    def shift(self, x: Node) -> Node | None:
        if x.element not in INTEGERS:
            return None
        shape = self.choice([x.shape, (1,) * len(x.shape)])
        amounts = self.numpy.integers(0, int(x.element[1:]), shape)
        op = self.choice(["logical_left", "logical_right", "arithmetic_right"])
        return apply(
            f"{op}_shift",
            [x, leaf(self.source(0.6), x.element, amounts)],
            "round" if op == "arithmetic_right" and self.chance(0.7) else "",
            bound=limit(x.element),
        )

    def divide(self, x: Node) -> Node | None:
        if x.element != "i32":
            return None
        shape = tuple(1 if self.chance(0.5) else size for size in x.shape)
        divisors = self.integers("i32", shape, self.choice([4, 1000, 0]))
        if self.chance(0.95):
            divisors = np.where(np.isin(divisors, [0, -1]), 1, divisors)
        return apply("intdiv", [x, leaf(self.source(0.5), "i32", divisors)])

    def unary(self, x: Node) -> Node | None:
        ops = ["identity"]
        if x.element in (*INTEGERS, *FLOATS):
            ops += ["negate"] * 3
        if x.element == "i32":
            ops += ["abs", "clz"] * 2
        if x.element in FLOATS:
            ops += ["abs", *["floor", "ceil"] * x.exact] * 2
        op = self.choice(ops)
        if op == "negate":
            points = [self.zero_point(x.element) for _ in "ab"]
            return apply(op, [x, *points], bound=128 if x.element == "i8" else x.bound)
        return apply(op, [x], bound=32 if op == "clz" else math.ceil(x.bound))

    def function(self, x: Node) -> Node | None:
        if x.element not in FLOATS or x.bound > 8:
            return None
        op = self.choice(
            ["tanh", "sigmoid", "erf", "sin", "cos", "exp"]
            + ["log", "reciprocal", "rsqrt", "pow"]
        )
        if op in ("tanh", "sigmoid", "erf", "sin", "cos"):
            return apply(op, [x], exact=False, bound=1)
        # The others are kept where they do not magnify an earlier error much.
        operands = [self.clamp_to(x, -8.0 if op == "exp" else 0.5, 2.0)]
        if op == "pow":
            shape = self.choice([x.shape, (1,) * len(x.shape)])
            exponents = self.choice([2.0, 3.0, 0.5, self.floats(shape, 2)])
            operands.append(
                leaf(self.source(0.7), x.element, np.full(shape, exponents))
            )
        return apply(op, operands, exact=False, bound=8)

    def compare(self, x: Node) -> Node | None:
        if x.element not in ("i32", *FLOATS):
            return None
        op = self.choice(["equal", "greater", "greater_equal"])
        y = combine(op, self.sample([x, self.partner(x)], 2), element="i1", bound=1)
        return y if y.exact else None

    def select(self, x: Node) -> Node | None:
        if x.element not in ("i1", *INTEGERS, *FLOATS):
            return None
        y = self.partner(x)
        like = combine("select", [x, y], element="i1")
        operands = [self.partner(like), *self.sample([x, y], 2)]
        return combine(
            "select", operands, element=x.element, bound=max(x.bound, y.bound)
        )

    def cast(self, x: Node) -> Node | None:
        choices = [
            element
            for element in CASTS.get(x.element, ())
            if element != x.element and (x.exact or element in FLOATS)
        ]
        if not choices:
            return None
        element = self.choice(choices)
        if (x.element, element) == ("i32", "bf16") and x.bound > 2**24:
            # The reference model rounds to f32 first, which can pass half an ULP.
            high_bits = leaf("const", "i32", np.full((1,) * len(x.shape), -128))
            x = apply("bitwise_and", [x, high_bits], bound=x.bound + 128)
        if "f" in element:
            return apply("cast", [x], element=element, bound=x.bound * 1.25)
        if x.is_float and self.is_special:
            # NaN would be unpredictable, which the reference model does not report.
            least = leaf("const", x.element, np.full((1,) * len(x.shape), -np.inf))
            x = apply("maximum", [x, least], "nan_mode IGNORE", bound=limit(element))
        return apply(
            "cast", [x], element=element, bound=min(x.bound + 1, limit(element))
        )

    def rescale(self, x: Node, element: str = "", typical: float = 0) -> Node | None:
        """Scales a magnitude of `typical` to about the range of `element`."""
        if x.element not in (*INTEGERS, "i48"):
            return None
        element = element or self.choice(["i8", "i8", "i8", "i16", "i32"])
        scale32 = x.element != "i48" and self.chance(0.9)
        bits = 30 if scale32 else 14
        target = 1 << 20 if element == "i32" else limit(element)
        shift = bits + round(math.log2(max(typical or x.bound, 1) / target))
        if self.chance(0.15):
            shift += self.randint(-30, 30)  # Most results saturate, or vanish.
        largest = 2 * (limit("i16") if x.element == "i16" else x.bound) + 256
        least = int(largest).bit_length() + (1 if scale32 else -14)
        per_channel = bool(x.shape) and self.chance(0.5)
        count = x.shape[-1] if per_channel else 1
        shifts = np.clip(shift + self.numpy.integers(0, 3, count), max(least, 2), 62)
        multipliers = self.mix(
            self.numpy.integers(1 << bits, 2 << bits, count),
            self.numpy.choice([1 << bits, (2 << bits) - 1], count),
            [0.3],
        )
        if self.chance(0.1):
            multipliers >>= self.numpy.integers(0, bits + 2, count)
        mode = "DOUBLE_ROUND" if scale32 and self.chance(0.5) else "SINGLE_ROUND"
        attributes = (
            f"{'scale32 ' * scale32}rounding_mode {mode}{' per_channel' * per_channel}"
        )
        bound = min(largest * 2.0 ** (bits + 1 - shifts.min()) + 256, limit(element))
        points = [self.zero_point(x.element), self.zero_point(element)]
        if {x.element, element} <= {"i8", "i16"} and self.chance(0.2):
            side = self.randrange(2)
            attributes += [" input_unsigned", " output_unsigned"][side]
            bound = limit(element)
            if points[side].element == "i16":
                points[side] = self.scalar("i16", self.choice([0, -32768]))
        kind = self.source(0.95)
        operands = [
            x,
            leaf(kind, "i32" if scale32 else "i16", multipliers),
            leaf(kind, "i8", shifts),
            *points,
        ]
        return apply("rescale", operands, attributes, element=element, bound=bound)

    def residual(self, x: Node) -> Node | None:
        if x.element != "i8":
            return self.arithmetic(x)
        terms = [self.rescale(term, "i32") or term for term in (x, self.partner(x))]
        total = combine("add", terms, bound=sum(term.bound for term in terms))
        return self.rescale(total, "i8", 1 << 20)
