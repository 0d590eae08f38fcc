"""Random networks: layers as converters write them, among other operators."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from generator import Generator, apply, limit, with_axis
from graph import Node, Shape, leaf, region, walk

Step = Callable[[Node], Node | None]
# The products in one layer that the reference model computes in about a second.
MAX_WORK = 40_000_000
SUMS = {"i8": "i32", "i16": "i48", "f16": "f16", "f32": "f32"}


class NetworkGenerator(Generator):
    def rescale(self, x: Node, element: str = "", typical: float = 0) -> Node | None:
        """Scales a magnitude of `typical` to about the range of `element`."""
        if x.is_float or x.element == "i1":
            return None
        element = element or self.choice(["i8", "i8", "i8", "i16", "i32"])
        scale32 = x.element != "i48" and self.chance(0.9)
        bits = 30 if scale32 else 14
        target = 1 << 20 if element == "i32" else limit(element)
        shift = bits + round(math.log2(max(typical or x.bound, 1) / target))
        if self.chance(0.15):
            shift += self.randint(-16, 12)  # Most results saturate, or vanish.
        largest = 2 * (limit("i16") if x.element == "i16" else x.bound) + 256
        least = (
            int(largest).bit_length() + 1 if scale32 else int(largest).bit_length() - 14
        )
        per_channel = self.chance(0.5)
        count = x.shape[-1] if per_channel else 1
        shifts = [
            min(max(shift + self.randint(0, 2), least, 2), 62) for _ in range(count)
        ]
        multipliers = [
            self.choice(
                [
                    1 << bits,
                    (2 << bits) - 1,
                    *[self.randrange(1 << bits, 2 << bits)] * 4,
                ]
            )
            for _ in range(count)
        ]
        if self.chance(0.1):
            multipliers = [m >> self.randint(0, bits + 1) for m in multipliers]
        mode = "DOUBLE_ROUND" if scale32 and self.chance(0.5) else "SINGLE_ROUND"
        attributes = (
            f"{'scale32 ' * scale32}rounding_mode {mode}{' per_channel' * per_channel}"
        )
        if {x.element, element} <= {"i8", "i16"} and self.chance(0.2):
            attributes += self.choice([" input_unsigned", " output_unsigned"])
        kind = "const" if self.in_region or self.chance(0.95) else "input"
        operands = [
            x,
            leaf(kind, "i32" if scale32 else "i16", multipliers),
            leaf(kind, "i8", shifts),
            self.zero_point(x.element),
            self.zero_point(element),
        ]
        bound = min(largest * 2.0 ** (bits + 1 - min(shifts)) + 256, limit(element))
        bound = limit(element) if "unsigned" in attributes else bound
        return apply("rescale", operands, attributes, element=element, bound=bound)

    def weights(
        self, x: Node, element: str, shape: Shape, terms: int, constant: float
    ) -> Node:
        bound = 2 / math.sqrt(terms) / max(x.bound, 1) if x.is_float else 0
        return self.tensor(element, shape, constant, bound)

    def finish(self, sums: Node, x: Node, terms: int) -> Node:
        """Narrows `sums` of products with `x` again, and adds an activation."""
        if x.is_float:
            y = replace(sums, exact=False, bound=4)
        else:
            sums = replace(sums, bound=4 * x.bound * 256 * terms + (1 << 16))
            if sums.element == "i32" and self.chance(0.1):
                return sums
            y = self.rescale(sums, x.element, x.bound * 100 * math.sqrt(terms)) or sums
        self.tensors.append(y)
        activation = self.choice([self.clamp, self.clamp, self.table, self.residual])
        return (activation(y) if self.chance(0.8) else None) or y

    def window(
        self, size: int, kernel: int, dilation: int, most: int
    ) -> tuple[list[int], int, int]:
        """The padding, stride and output size along one axis."""
        extent = (kernel - 1) * dilation + 1
        padding = self.choice(
            [[extent // 2] * 2, [0, 0], [self.randint(0, most) for _ in "ab"]]
        )
        padding[1] += max(extent - size - sum(padding), 0)
        room = size + sum(padding) - extent
        stride = self.choice([s for s in (1, 1, 2, 2, 3) if room % s == 0])
        return padding, stride, room // stride + 1

    def convolve(self, x: Node, op: str = "") -> Node | None:
        if x.element not in SUMS:
            return None
        op = op or self.choice(
            ["conv2d"] * 6 + ["depthwise_conv2d"] * 4 + ["transpose_conv2d", "conv3d"]
        )
        x = self.with_rank(x, 5 if op == "conv3d" else 4)
        batch, *sizes, channels = x.shape
        square = self.choice([1, 1, 3, 3, 3, 0, 0])
        kernel = [square or self.randint(1, 5) for _ in sizes]
        if op == "transpose_conv2d":
            strides = [self.randint(1, 3) for _ in sizes]
            pads = [self.randint(max(1 - k, -1), 2) for k in kernel for _ in "ab"]
            out = [
                (n - 1) * s + k + pads[2 * i] + pads[2 * i + 1]
                for i, (n, s, k) in enumerate(zip(sizes, strides, kernel, strict=True))
            ]
            attributes = f"out_pad {pads} stride {strides}"
        else:
            dilation = [self.choice([1, 1, 1, 1, 2, 3]) for _ in sizes]
            axes = [
                self.window(*axis, 2)
                for axis in zip(sizes, kernel, dilation, strict=True)
            ]
            pads = [amount for axis in axes for amount in axis[0]]
            out = [axis[2] for axis in axes]
            attributes = (
                f"pad {pads} stride {[axis[1] for axis in axes]} dilation {dilation}"
            )

        if op == "depthwise_conv2d":
            multiplier = self.choice([1, 1, 1, 2, 3])
            outputs, shape = channels * multiplier, (*kernel, channels, multiplier)
        else:
            outputs = self.choice([channels, self.choice(self.channels)])
            shape = (outputs, *kernel, channels)
        terms = math.prod(shape) // outputs
        work = batch * math.prod(out) * math.prod(shape)
        if min(out) < 1 or math.prod(shape) > 2 * self.max_elements or work > MAX_WORK:
            return None
        element = x.element if x.is_float else "i8"
        if x.element == "i8" and self.chance(0.1):
            element = "i4"
        sums = SUMS[x.element]
        operands = [
            x,
            self.weights(x, element, shape, terms, 0.85),
            self.tensor(
                sums,
                self.choice([(outputs,)] * 5 + [(1,)]),
                0.9,
                1 if x.is_float else 9999,
            ),
            self.zero_point(x.element),
            self.zero_point(element) if self.chance(0.4) else self.scalar(element, 0),
        ]
        attributes += f" acc_type {'f32' if x.is_float else sums}"
        y = apply(op, operands, attributes, element=sums, shape=(batch, *out, outputs))
        return self.finish(y, x, terms)

    def matmul(self, x: Node) -> Node | None:
        if x.element not in SUMS:
            return None
        x = self.with_rank(x, 3)
        batch, rows, terms = x.shape
        columns = self.choice(self.channels)
        if batch * terms * columns > 2 * self.max_elements:
            return None
        other = self.weights(x, x.element, (batch, terms, columns), terms, 0.5)
        points = [self.zero_point(x.element) for _ in "ab"]
        element = "f32" if x.is_float else SUMS[x.element]
        if x.element == "f16" and not x.exact:
            return None
        y = apply(
            "matmul", [x, other, *points], element=element, shape=(batch, rows, columns)
        )
        return self.finish(y, x, terms * (1 << 16 if x.element == "i16" else 1))

    def residual(self, x: Node) -> Node | None:
        if x.element != "i8":
            return self.arithmetic(x)
        terms = [self.rescale(term, "i32") or term for term in (x, self.partner(x))]
        return self.rescale(
            apply("add", terms, bound=sum(t.bound for t in terms)), "i8", 1 << 20
        )

    def pool(self, x: Node) -> Node | None:
        if x.element not in SUMS:
            return None
        x = self.with_rank(x, 4)
        batch, *sizes, channels = x.shape
        is_global = self.chance(0.2)
        kernel = [n if is_global else self.randint(1, min(n, 4)) for n in sizes]
        axes = [self.window(n, k, 1, k - 1) for n, k in zip(sizes, kernel, strict=True)]
        pads = [amount for axis in axes for amount in axis[0]]
        attributes = f"kernel {kernel} stride {[axis[1] for axis in axes]} pad {pads}"
        shape = (batch, *(axis[2] for axis in axes), channels)
        if self.chance(0.5):
            return apply(
                "max_pool2d", [x], f"{attributes} {self.nan_mode()}", shape=shape
            )
        operands = [x, self.zero_point(x.element), self.zero_point(x.element)]
        attributes += f" acc_type {'f32' if x.is_float else 'i32'}"
        y = apply("avg_pool2d", operands, attributes, shape=shape)
        return (
            replace(y, exact=False)
            if x.is_float
            else replace(y, bound=limit(x.element))
        )

    def reduce(self, x: Node) -> Node | None:
        axis = self.randrange(len(x.shape))
        shape, attributes = with_axis(x.shape, axis, 1), f"axis {axis}"
        if x.element == "i1":
            return apply(
                self.choice(["reduce_all", "reduce_any"]), [x], attributes, shape=shape
            )
        if x.element in ("i32", "f32") and self.chance(0.5):
            bound = x.bound * x.shape[axis]
            return apply(
                "reduce_sum",
                [x],
                attributes,
                shape=shape,
                bound=bound,
                exact=not x.is_float,
            )
        attributes += f" {self.nan_mode()}"
        if x.exact and x.element != "i32" and len(shape) > 1 and self.chance(0.4):
            shape = shape[:axis] + shape[axis + 1 :]
            return apply(
                "argmax",
                [x],
                attributes,
                element="i32",
                shape=shape,
                bound=x.shape[axis],
            )
        return apply(
            self.choice(["reduce_max", "reduce_min"]), [x], attributes, shape=shape
        )

    def resize(self, x: Node) -> Node | None:
        if x.element not in ("i8", "i16", "f32"):
            return None
        x = self.with_rank(x, 4)
        scale, offsets, borders, out = [], [], [], []
        for size in x.shape[1:3]:
            n, d = self.choice([(2, 1), (4, 2), (3, 2), (1, 2), (6, 2), (5, 3), (1, 1)])
            offset, border = self.randint(-n, 0), self.randrange(n)
            border -= ((size - 1) * n - offset + border) % d
            scale += [n, d]
            offsets.append(offset)
            borders.append(border)
            out.append(((size - 1) * n - offset + border) // d + 1)
        mode = self.choice(["NEAREST_NEIGHBOR", "BILINEAR"])
        attributes = f"scale {scale} offset {offsets} border {borders} mode {mode}"
        y = apply("resize", [x], attributes, shape=(x.shape[0], *out, x.shape[3]))
        if mode == "NEAREST_NEIGHBOR":
            return y
        if x.is_float:
            return replace(y, exact=False)
        y = replace(y, element=SUMS[x.element], bound=x.bound * scale[0] * scale[2])
        return self.rescale(y, x.element)

    def same_type(self, x: Node) -> Node:
        """A few operators that lead from `x` to a tensor of its type."""
        outer, self.in_region = (self.in_region, self.tensors), True
        self.tensors = []
        steps: list[Step] = [
            self.clamp,
            self.table,
            self.bitwise,
            self.reverse,
            self.transpose,
        ]
        steps += [self.residual, lambda y: self.convolve(y, "depthwise_conv2d")]
        y = x
        for _ in range(self.randint(0, 5)):
            z = self.choice(steps)(y)
            y = z if z and z.type == x.type else y
        self.in_region, self.tensors = outer
        return y

    def control_flow(self, x: Node) -> Node | None:
        if x.element not in ("i8", "i16", "f32"):
            return None
        argument = replace(x, op="input", operands=())
        bodies = [self.same_type(argument) for _ in "ab"]
        bound = (
            max(8, *(4 * y.bound for y in bodies)) if x.is_float else limit(x.element)
        )
        like = replace(x, attributes="", data=None, bound=bound, exact=not x.is_float)
        if self.chance(0.5):
            then, otherwise = (region([argument], [y]) for y in bodies)
            operands = (self.tensor("i1", (), 0.1), x)
            return replace(
                like,
                op="cond_if",
                operands=operands,
                regions=f"then {then} else {otherwise}",
            )
        count = leaf("input", "i32", self.randint(0, 3))
        more = apply("greater", [count, leaf("const", "i32", 0)], element="i1")
        fewer = apply("sub", [count, leaf("const", "i32", 1)])
        arguments = [count, argument]
        body = region(arguments, [fewer, bodies[0]])
        regions = f"cond {region(arguments, [more])} body {body}"
        return replace(like, op="while_loop", operands=(count, x), regions=regions)

    def choose_steps(self) -> list[Step]:
        """What one graph is made of, each as often as it should occur."""
        layouts: list[Step] = [self.pad, self.concat, self.slice]
        layouts += [self.transpose, self.reshape]
        steps: list[Step] = [self.convolve] * 8
        steps += [self.matmul, self.residual, self.pool, self.reduce, *layouts] * 2
        steps += [self.rescale, self.clamp, self.table, self.arithmetic, self.multiply]
        steps += [self.bitwise, self.unary, self.compare, self.select, self.cast]
        steps += [self.resize, self.reverse, self.tile, self.gather, self.control_flow]
        if self.chance(0.5):
            # Few kinds of operator make the patterns that rewrites look for common.
            return [*self.sample(steps, self.randint(2, 6)), self.choice(layouts)]
        return steps

    def network(self) -> list[Node]:
        """The outputs of a random graph."""
        steps = self.choose_steps()
        element = self.choice(["i8"] * 6 + ["f32"] * 4 + ["i16", "i32", "f16"])
        most = 30 if self.is_large else 13
        sizes = (self.choice([1, 1, 2]), self.randint(1, most), self.randint(1, most))
        x = self.tensor(element, (*sizes, self.choice(self.channels)), 0)
        # Only exact operators have one right answer for NaN and the infinities.
        is_special = x.is_float and self.chance(0.25)
        if is_special:
            x = self.with_special_values(x)
        self.tensors.append(x)
        results: list[Node] = []
        length = self.randint(2, 9)
        for _ in range(200):
            if len(results) == length:
                break
            source = x if self.chance(0.85) else self.choice(self.tensors)
            known = len(self.tensors)
            y = self.choice(steps)(source)
            if is_special and y and (not y.exact or y.op == "cast"):
                y = None
            if y is None or y.size > self.max_elements:
                del self.tensors[known:]
                continue
            x = y
            self.tensors.append(y)
            results.append(y)
        used = {operand for node in walk(results) for operand in node.operands}
        outputs = [y for y in results if y not in used or self.chance(0.1)]
        return outputs or [self.reshape(x)]
